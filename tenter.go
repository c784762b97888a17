// Package tenter runs hooks for an AI agent inside a Go program: the same hook
// files, sandbox and audit log as the tenter command, with no server.
//
// [Open] loads the hooks. Call [Engine.Fire] at each moment of the agent's work,
// and obey the [Decision]. [Options.Hooks] adds hooks that are Go functions.
//
// To confine a command hook, Tenter starts the importing program again, and takes
// that copy over while its packages are initialized. The copy never reaches package
// main, but may run the init code of packages that do not import this one.
package tenter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/config"
	"github.com/tenter/tenter/internal/home"
	"github.com/tenter/tenter/internal/hook"
)

// Options change what [Open] loads. The zero value is the user's own
// installation, which a running server can use at the same time.
type Options struct {
	// Home is an existing folder to use as TENTER_HOME: it holds hooks/,
	// config.yaml, the pause switch and the audit log.
	Home string
	// Paths are hook files, or folders of them, to load in place of the home's.
	Paths []string
	// Hooks run in this order, after the files' hooks for every agent.
	Hooks []Hook
	// NoRecord writes no audit log, and ignores `tenter pause`, as `tenter fire` does.
	NoRecord bool
}

// Engine judges events. It is safe for concurrent use. Make one with [Open].
type Engine app.Shared

// ErrClosed is the error of an event that is fired after or during [Engine.Close].
var ErrClosed = app.ErrClosed

// Open loads the hooks. options may be nil. A file that does not load is an error,
// which names its line. Later edits are in force at the next event, and a file
// that breaks then keeps its last good version.
func Open(options *Options) (*Engine, error) {
	if options == nil {
		options = &Options{}
	}
	extra, err := prepareHooks(options.Hooks)
	if err != nil {
		return nil, err
	}
	dirs, err := options.dirs()
	if err != nil {
		return nil, err
	}
	paths, err := options.paths()
	if err != nil {
		return nil, err
	}
	// With no folder of last good copies, a server's cannot hide a broken file from Open.
	watcher := config.NewWatcher(app.Sources(dirs, paths), "")
	if faults := watcher.Current().Faults; len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "\n"))
	}
	a, err := app.Embed(dirs, app.Embedding{Snapshot: watcher.Current, Extra: extra, Own: paths, Record: !options.NoRecord})
	if err != nil {
		return nil, err
	}
	return (*Engine)(app.Share(a)), nil
}

func (o *Options) dirs() (home.Dirs, error) {
	if o.Home == "" {
		return home.Find(os.Getenv)
	}
	// A mistyped home would otherwise be one with no hooks.
	if _, err := os.ReadDir(o.Home); err != nil {
		return home.Dirs{}, fmt.Errorf("cannot use Options.Home: %w", err)
	}
	return home.Find(func(name string) string {
		if name == "TENTER_HOME" {
			return o.Home
		}
		return os.Getenv(name)
	})
}

func (o *Options) paths() ([]string, error) {
	paths := make([]string, len(o.Paths))
	for i, path := range o.Paths {
		if path == "" {
			return nil, fmt.Errorf("cannot use Options.Paths: entry %d is empty", i)
		}
		// The program may change its working directory later.
		var err error
		if paths[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (g *Engine) shared() *app.Shared { return (*app.Shared)(g) }

// Fire judges an event and records it. The decision is always one to obey: a hook
// that fails is part of it, and is no error. An error means that the event could
// not be judged, because it is malformed, ctx ended or the engine is closed. The
// decision then blocks a prompt or a tool call, and withholds a tool's result.
func (g *Engine) Fire(ctx context.Context, event Event) (Decision, error) {
	e, err := event.internal()
	return g.judge(ctx, e, err)
}

// FireJSON is [Engine.Fire] for an event in the format that `tenter fire` reads.
// Fields that Tenter does not know reach scripts unchanged.
func (g *Engine) FireJSON(ctx context.Context, data []byte) (Decision, error) {
	e, err := app.ParseEvent(data)
	return g.judge(ctx, e, err)
}

func (g *Engine) judge(ctx context.Context, e *hook.Event, unreadable error) (Decision, error) {
	fillLocal(e)
	if unreadable != nil {
		return publicDecision(g.shared().Refuse(e, unreadable)), unreadable
	}
	d, err := g.shared().Judge(ctx, e, nil)
	return publicDecision(d), err
}

// Close refuses the events in progress, ends the sandbox's workers and closes the
// audit log. Sessions do not outlast it. Closing again does nothing.
func (g *Engine) Close() error { return g.shared().Close() }
