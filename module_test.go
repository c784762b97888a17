package tenter_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/tenter/tenter"

const importer = `package main

import (
	"context"
	"fmt"
	"os"

	"` + module + `"
)

// A supervisor that came this far would spoil its answer to the sandbox.
func init() {
	if os.Getenv("TENTER_HOME") == "" {
		os.Exit(9)
	}
}

func main() {
	engine, err := tenter.Open(nil)
	if err != nil {
		panic(err)
	}
	defer engine.Close()
	d, err := engine.FireJSON(context.Background(), []byte(os.Args[1]))
	fmt.Println(d.Verdict, d.Reason, err)
}
`

const sandboxedHook = `
hooks:
  PreToolUse:
    - tools: [Bash]
      script: |
        grep -q 'a && b' && echo -n 'Read the event' >&2
        cat SECRET >/dev/null 2>&1 || echo -n ' and no more.' >&2
        exit 2`

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func TestAnotherModuleRunsSandboxedHooksAndSharesTheAuditLog(t *testing.T) {
	root, err := os.Getwd()
	must(t, err)
	dir, home := t.TempDir(), t.TempDir()
	t.Setenv("TENTER_HOME", home)
	// With Tenter's own requirements, the build needs no network.
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(name)
		must(t, err)
		write(t, dir, name, string(content))
	}
	run(t, dir, "go", "mod", "edit", "-module=example.com/agent", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	write(t, dir, "main.go", importer)
	run(t, dir, "go", "build", "-o", "agent", ".")
	write(t, home, "hooks/a.yaml", strings.Replace(sandboxedHook, "SECRET", write(t, dir, "secret", "x"), 1))

	// This engine holds the log open meanwhile, as a server would.
	engine := open(t, nil)
	const event = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"a && b"}}`
	if got, want := run(t, dir, filepath.Join(dir, "agent"), event), "block Read the event and no more. <nil>\n"; got != want {
		t.Errorf("the program printed %q, want %q", got, want)
	}
	_, err = engine.Fire(t.Context(), call)
	must(t, err)

	run(t, root, "go", "build", "-o", dir, "./cmd/tenter")
	run(t, dir, filepath.Join(dir, "tenter"), "log", "verify")
	if log := run(t, dir, filepath.Join(dir, "tenter"), "log", "--json"); strings.Count(log, `"host":"library"`) < 2 ||
		!strings.Contains(log, "a && b") || !strings.Contains(log, `"command":"ls"`) {
		t.Errorf("the log lacks one of the two events:\n%s", log)
	}
}

func TestTheLibraryDoesNotImportTheCopilotSDK(t *testing.T) {
	if imports := run(t, ".", "go", "list", "-deps", "."); strings.Contains(imports, "copilot-sdk") {
		t.Errorf("its imports are:\n%s", imports)
	}
}
