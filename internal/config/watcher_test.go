package config_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/tenter/tenter/internal/config"
)

const broken = "hooks: {PreToolUse: [\n"

// home is a folder of configuration with a watcher on it.
type home struct {
	*config.Watcher
	t       testing.TB
	dir     string
	sources config.Sources
}

// newHome starts with the hooks "a" and "b", each in its file.
func newHome(t testing.TB, hooksPath string) *home {
	h := &home{t: t, dir: t.TempDir()}
	h.sources = config.Sources{Hooks: []string{h.path(hooksPath)}, Settings: h.path("config.yaml"), Env: h.path("env")}
	h.write("hooks/a.yaml", rule("a"))
	h.write("hooks/b.yaml", rule("b"))
	h.restart()
	return h
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }
func (h *home) write(name, text string) { write(h.t, h.path(name), text) }

func (h *home) restart() *config.Snapshot {
	h.Watcher = config.NewWatcher(h.sources, h.path("keep"))
	return h.Current()
}

// settle waits until the files' times alone can vouch for them.
func (h *home) settle() *config.Snapshot {
	time.Sleep(100 * time.Millisecond)
	return h.Current()
}

func (h *home) keptModes() []fs.FileMode {
	paths, err := filepath.Glob(h.path("keep/*/*"))
	must(h.t, err)
	var modes []fs.FileMode
	for _, path := range paths {
		info, err := os.Stat(path)
		must(h.t, err)
		modes = append(modes, info.Mode())
	}
	return modes
}

func TestAnEditIsInForceForTheNextCall(t *testing.T) {
	h := newHome(t, "hooks")
	for i := 100; i < 150; i++ {
		name := fmt.Sprint("a", i)
		h.write("hooks/a.yaml", rule(name))
		expect(t, h.Current(), name+" b", 0, 0)
	}
}

func TestChangesToSettledFilesAreSeen(t *testing.T) {
	h := newHome(t, "hooks")
	h.settle()
	info, err := os.Stat(h.path("hooks/a.yaml"))
	must(t, err)
	h.write("hooks/a.yaml", rule("x"))
	must(t, os.Chtimes(h.path("hooks/a.yaml"), info.ModTime(), info.ModTime()))
	expect(t, h.Current(), "x b", 0, 0)

	h.settle()
	h.write("elsewhere", rule("c"))
	must(t, os.Symlink(h.path("elsewhere"), h.path("hooks/c.yaml")))
	expect(t, h.Current(), "x b c", 0, 0)

	h.settle()
	h.write("elsewhere", rule("d"))
	expect(t, h.Current(), "x b d", 0, 0)

	h.settle()
	h.write("env", "NEW=1")
	expectText(t, h.Current().Env, "NEW:1")
}

func TestWhatDidNotChangeKeepsItsPointers(t *testing.T) {
	h := newHome(t, "hooks")
	first := h.Current()
	h.write("hooks/a.yaml", rule("a"))
	h.write("hooks/notes.txt", "not a hook file")
	if h.Current() != first || h.settle() != first || h.Current() != first {
		t.Error("the snapshot changed, though no content did")
	}
	h.write("hooks/a.yaml", broken)
	if s := h.Current(); s == first || s != h.Current() || s.Hooks[0] != first.Hooks[0] {
		t.Error("a broken file must give one new snapshot, with the old hooks")
	}
	h.write("hooks/a.yaml", rule("new"))
	if s := h.Current(); s.Hooks[0] == first.Hooks[0] || s.Hooks[1] != first.Hooks[1] {
		t.Error("only the changed file must get new hooks")
	}
}

func TestABrokenFileKeepsItsLastGoodVersionAcrossRestarts(t *testing.T) {
	for want, breakIt := range map[string]func(*home){
		"YAML is malformed": func(h *home) { h.write("hooks/a.yaml", broken) },
		"unknown key":       func(h *home) { h.write("hooks/a.yaml", rule("new")+"      colour: red\n") },
		"the file is empty": func(h *home) { h.write("hooks/a.yaml", "") },
		"a link to nothing": func(h *home) {
			must(h.t, os.Remove(h.path("hooks/a.yaml")))
			must(h.t, os.Symlink("gone", h.path("hooks/a.yaml")))
		},
	} {
		t.Run(want, func(t *testing.T) {
			h := newHome(t, "hooks")
			breakIt(h)
			h.write("hooks/b.yaml", rule("b2"))
			for _, s := range []*config.Snapshot{h.Current(), h.restart(), config.Current(h.sources, h.path("keep"))} {
				expect(t, s, "a b2", 0, 1)
				expectText(t, s.Warnings, want)
			}
			h.write("hooks/a.yaml", rule("mended"))
			expect(t, h.Current(), "mended b2", 0, 0)
		})
	}
}

func TestAFileThatNeverLoadedIsAFaultUntilRemoved(t *testing.T) {
	h := newHome(t, "hooks")
	h.write("hooks/new.yaml", "")
	expect(t, h.Current(), "a b", 0, 0)
	h.write("hooks/new.yaml", broken)
	expect(t, h.Current(), "a b", 1, 0)
	expect(t, h.restart(), "a b", 1, 0)
	must(t, os.Remove(h.path("hooks/new.yaml")))
	expect(t, h.Current(), "a b", 0, 0)
}

func TestAFileCanSayThatItHasNoHooks(t *testing.T) {
	for _, text := range []string{"# off for now\n", "hooks: {}\n", "hooks:\n"} {
		h := newHome(t, "hooks")
		h.write("hooks/a.yaml", text)
		expect(t, h.Current(), "b", 0, 0)
	}
}

func TestRemovingAFileRemovesItsHooksAndItsCopy(t *testing.T) {
	h := newHome(t, "hooks")
	must(t, os.Remove(h.path("hooks/a.yaml")))
	expect(t, h.Current(), "b", 0, 0)
	if modes := h.keptModes(); len(modes) != 1 || modes[0] != 0o600 {
		t.Errorf("the copies have modes %v; want one, private", modes)
	}
	h.write("hooks/a.yaml", broken)
	expect(t, h.Current(), "b", 1, 0)
}

func TestAPathThatVanishesKeepsItsHooks(t *testing.T) {
	for path, names := range map[string]string{"hooks": "a b", "hooks/a.yaml": "a"} {
		h := newHome(t, path)
		must(t, os.Rename(h.path(path), h.path("away")))
		if first := h.Current(); first != h.Current() {
			t.Error("the snapshot changes while the path is away")
		}
		expect(t, h.Current(), names, 0, 1)
		expect(t, h.restart(), names, 0, 1)
		must(t, os.Rename(h.path("away"), h.path(path)))
		expect(t, h.Current(), names, 0, 0)
	}
}

func TestRemovingTheOptionalFolderRemovesItsHooks(t *testing.T) {
	h := newHome(t, "hooks")
	h.sources.Optional = true
	h.restart()
	must(t, os.RemoveAll(h.path("hooks")))
	expect(t, h.Current(), "", 0, 0)
}

func TestSettingsAndEnvKeepTheirLastGoodVersions(t *testing.T) {
	h := newHome(t, "hooks")
	h.write("config.yaml", "maxRejections: 7")
	h.write("env", "KEY=old")
	h.Current()
	h.write("config.yaml", "maxRejections: many")
	h.write("env", "")
	s := h.restart()
	expect(t, s, "a b", 0, 2)
	if s.Settings.MaxRejections != 7 || s.Env["KEY"] != "old" {
		t.Errorf("got %+v and %v", s.Settings, s.Env)
	}
	must(t, os.Remove(h.path("config.yaml")))
	must(t, os.Remove(h.path("env")))
	if s := h.Current(); !reflect.DeepEqual(s.Settings, config.DefaultSettings()) || len(s.Env) > 0 || len(h.keptModes()) != 2 {
		t.Errorf("after removal: %+v, %v and %d copies", s.Settings, s.Env, len(h.keptModes()))
	}
}

func TestLookingAndWatchingOtherPathsLeaveTheCopiesAlone(t *testing.T) {
	h := newHome(t, "hooks")
	must(t, os.Remove(h.path("hooks/a.yaml")))
	h.write("hooks/b.yaml", rule("unseen"))
	expect(t, config.Current(h.sources, h.path("keep")), "unseen", 0, 0)
	config.NewWatcher(config.Sources{Hooks: []string{t.TempDir()}}, h.path("keep")).Current()

	h.write("hooks/a.yaml", broken)
	h.write("hooks/b.yaml", broken)
	expect(t, h.restart(), "a b", 0, 2)
}

func TestCopiesThatCannotBeWrittenAreAWarning(t *testing.T) {
	h := newHome(t, "hooks")
	must(t, os.RemoveAll(h.path("keep")))
	h.write("keep", "a file where the folder belongs")
	expect(t, h.restart(), "a b", 0, 1)
	expectText(t, h.Current().Warnings, "cannot update its last good copies")
	h.write("hooks/a.yaml", broken)
	expect(t, h.Current(), "a b", 0, 2)
}

func TestReadersNeverMissAHookWhileItsFileIsSaved(t *testing.T) {
	h := newHome(t, "hooks")
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 200 {
				if s := h.Current(); len(s.Hooks) != 2 || len(s.Faults) > 0 {
					t.Errorf("got %d hooks and faults %q", len(s.Hooks), s.Faults)
					return
				}
			}
		})
	}
	for i := range 50 {
		h.write("hooks/a.yaml", rule(fmt.Sprint("a", i)))
	}
	readers.Wait()
	expect(t, h.Current(), "a49 b", 0, 0)
}

func BenchmarkCurrentUnchanged(b *testing.B) {
	h := newHome(b, "hooks")
	first := h.settle()
	for b.Loop() {
		if h.Current() != first {
			b.Fatal("the snapshot changed")
		}
	}
}
