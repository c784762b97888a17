package host_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
	"github.com/tenter/tenter/internal/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestChangeKeepsTheMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	adaptertest.WriteFile(t, path, "old")
	must(t, os.Chmod(path, 0o666))
	must(t, host.Change{Path: path, Before: []byte("old"), After: []byte("new")}.Apply())
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode() != 0o666 || read(t, path) != "new" {
		t.Errorf("the file has mode %v and holds %q", info.Mode(), read(t, path))
	}
}

func TestChangeGoesThroughLinksAndLeavesThem(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "dotfiles", "claude"), 0o700))
	must(t, os.Symlink("dotfiles/claude", filepath.Join(dir, "folder")))
	link, target := filepath.Join(dir, "folder", "link"), filepath.Join(dir, "dotfiles", "new", "file")
	must(t, os.Symlink("../new/file", link))

	for _, c := range []host.Change{
		{Path: link, After: []byte("one")},
		{Path: link, Before: []byte("one"), After: []byte("two")},
		{Path: link, Before: []byte("two")},
	} {
		must(t, c.Apply())
		got, err := os.ReadFile(target)
		if string(got) != string(c.After) || (err != nil) != (c.After == nil) {
			t.Errorf("the target holds %q (%v), want %q", got, err, c.After)
		}
		if _, err := os.Readlink(link); err != nil {
			t.Fatalf("the link is gone: %v", err)
		}
	}
}

func TestChangeRefusesALoopOfLinks(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink("link", link))
	testenv.WantError(t, host.Change{Path: link, After: []byte("x")}.Apply(), link, "loop")
}

func TestChangeRefusesAFileThatChangedSinceItWasRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	testenv.WantError(t, host.Change{Path: path, Before: []byte{}, After: []byte("new")}.Apply(), "has changed")
	adaptertest.WriteFile(t, path, "")
	for _, before := range [][]byte{nil, []byte("old")} {
		testenv.WantError(t, host.Change{Path: path, Before: before, After: []byte("new")}.Apply(), path, "has changed")
	}
	if got := read(t, path); got != "" {
		t.Errorf("the file holds %q", got)
	}
}
