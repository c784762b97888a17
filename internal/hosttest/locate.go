package hosttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// installDir returns the folder of the pinned hosts, in the module that holds
// the working directory.
func installDir(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(dir, "go.mod")) {
		if filepath.Dir(dir) == dir {
			t.Fatal("cannot find the pinned hosts: the working directory is outside the module")
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, "test", "hosts", "node_modules")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// searchPath returns a PATH of the system's folders and those of go and node.
func searchPath() string {
	var dirs []string
	for _, name := range []string{"go", "node"} {
		if path, err := exec.LookPath(name); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	dirs = append(dirs, "/usr/local/bin", "/usr/bin", "/bin")
	return strings.Join(dirs, string(os.PathListSeparator))
}
