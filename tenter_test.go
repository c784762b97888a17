package tenter_test

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenter/tenter"
	"github.com/tenter/tenter/internal/home"
)

// TestMain keeps the tests and examples from the user's own installation.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tenter-home-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	_ = os.Setenv("TENTER_HOME", dir)
	m.Run()
}

var call = tenter.Event{Name: tenter.PreToolUse, Tool: "Bash", Input: json.RawMessage(`{"command":"ls"}`)}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func open(t *testing.T, options *tenter.Options) *tenter.Engine {
	t.Helper()
	engine, err := tenter.Open(options)
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	return engine
}

func withHooks(t *testing.T, hooks ...tenter.Hook) *tenter.Engine {
	t.Helper()
	return open(t, &tenter.Options{Home: t.TempDir(), Hooks: hooks})
}

// want fires an event that can be judged, and looks for text in the reason or the notification.
func want(t *testing.T, engine *tenter.Engine, event tenter.Event, verdict tenter.Verdict, text string) tenter.Decision {
	t.Helper()
	d, err := engine.Fire(t.Context(), event)
	must(t, err)
	if d.Verdict != verdict || !strings.Contains(d.Reason+d.Notification, text) {
		t.Errorf("got %+v; want %s with %q", d, verdict, text)
	}
	return d
}

func denying(reason string) string { return "hooks: {PreToolUse: [{deny: " + reason + "}]}" }

func TestByDefaultTheUsersFilesAndPauseSwitchHold(t *testing.T) {
	t.Setenv("TENTER_HOME", t.TempDir())
	dirs, err := home.Find(os.Getenv)
	must(t, err)
	write(t, dirs.Hooks(), "a.yaml", denying("First."))
	engine := open(t, nil)
	want(t, engine, call, tenter.Block, "First.")

	write(t, dirs.Hooks(), "a.yaml", denying("An edit."))
	want(t, engine, call, tenter.Block, "An edit.")
	write(t, dirs.Hooks(), "a.yaml", "hooks: [")
	want(t, engine, call, tenter.Block, "last good version")

	must(t, dirs.Pause(time.Time{}))
	want(t, engine, call, tenter.Allow, "paused")
}

func TestPathsReplaceTheHomesHooksAndNoRecordWritesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "hooks/a.yaml", "hooks: [")
	t.Chdir(filepath.Dir(write(t, t.TempDir(), "b.yaml", denying("Other."))))
	engine := open(t, &tenter.Options{Home: dir, Paths: []string{"b.yaml"}, NoRecord: true})
	t.Chdir(dir)
	if d := want(t, engine, call, tenter.Block, "Other."); d.Notification != "" {
		t.Errorf("the user is told %q", d.Notification)
	}
	if _, err := os.Stat(filepath.Join(dir, "data")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the data folder was made: %v", err)
	}
}

func TestOpenNamesWhatDoesNotLoad(t *testing.T) {
	dir := t.TempDir()
	bad := write(t, dir, "bad.yaml", "hooks:\n  Stop:\n    - deny: No.\n      timeout: 900\n")
	write(t, dir, "home/config.yaml", "\nmaxRejections: many")
	for text, options := range map[string]tenter.Options{
		"bad.yaml:4":    {Paths: []string{bad}},
		"config.yaml:2": {Home: filepath.Join(dir, "home")},
		"absent.yaml":   {Paths: []string{filepath.Join(dir, "absent.yaml")}},
		"is empty":      {Paths: []string{""}},
		"Options.Home":  {Home: filepath.Join(dir, "mistyped")},
	} {
		if _, err := tenter.Open(&options); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v; want an error with %q", err, text)
		}
	}
}

func TestAnEventThatCannotBeReadIsRefused(t *testing.T) {
	engine := withHooks(t)
	for text, event := range map[string]tenter.Event{
		"unknown event":                {Name: "Lunch"},
		"tool_name is missing":         {Name: tenter.PostToolUse},
		"tool_input must be an object": {Name: tenter.PreToolUse, Tool: "Bash", Input: json.RawMessage(`[]`)},
		"truncated":                    {Name: tenter.PreToolUse, Tool: "Bash", Input: json.RawMessage(`{"a":`)},
		"duplicate":                    {Name: tenter.PreToolUse, Tool: "Bash", Input: json.RawMessage(`{"a":1,"a":2}`)},
		"larger than 32 MiB":           {Name: tenter.UserPromptSubmit, Prompt: strings.Repeat("x", 33<<20)},
	} {
		d, err := engine.Fire(t.Context(), event)
		if err == nil || d.Verdict != tenter.Block || !strings.Contains(d.Reason, text) {
			t.Errorf("got %+v, %v; want a block and an error with %q", d, err, text)
		}
	}
	// A block of a stop would send the agent round for ever.
	d, err := engine.FireJSON(t.Context(), []byte(`{"hook_event_name":"Stop",`))
	if err == nil || d.Verdict != tenter.Allow || d.Notification == "" {
		t.Errorf("a broken stop got %+v, %v", d, err)
	}
}

func TestAnInterruptedEventIsRefusedWhateverItsFailMode(t *testing.T) {
	for _, cause := range []error{context.Canceled, tenter.ErrClosed} {
		started := make(chan struct{})
		engine := withHooks(t, tenter.Hook{
			Name: "lenient", Event: tenter.PreToolUse, FailMode: tenter.Allow,
			Handler: func(ctx context.Context, _ tenter.Event) (tenter.Answer, error) {
				close(started)
				<-ctx.Done()
				return tenter.Answer{}, ctx.Err()
			},
		})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-started
			if errors.Is(cause, tenter.ErrClosed) {
				_ = engine.Close()
			} else {
				cancel()
			}
		}()
		for _, when := range []string{"during", "after"} {
			if d, err := engine.Fire(ctx, call); !errors.Is(err, cause) || d.Verdict != tenter.Block {
				t.Errorf("%s %v: got %+v, %v", when, cause, d, err)
			}
		}
		cancel()
	}
}

func TestEventsCanArriveWhileTheEngineCloses(t *testing.T) {
	engine := withHooks(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for n := range 50 {
				if i == 0 && n == 25 {
					_ = engine.Close()
				}
				d, err := engine.Fire(t.Context(), call)
				if (d.Verdict == tenter.Block) != errors.Is(err, tenter.ErrClosed) {
					t.Errorf("got %+v, %v", d, err)
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkFireThroughAGoHook(b *testing.B) {
	engine, err := tenter.Open(&tenter.Options{Home: b.TempDir(), Hooks: []tenter.Hook{
		{Name: "quiet", Event: tenter.PreToolUse, Handler: answering(tenter.Answer{})},
	}})
	if err != nil {
		b.Fatal(err)
	}
	defer engine.Close()
	for _, size := range []int{100, 100e3, 10e6} {
		event := call
		event.Input = []byte(`{"command":"` + strings.Repeat("echo word;", size/10) + `"}`)
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				if _, err := engine.Fire(b.Context(), event); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
