package hosttest

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func forEachHost(t *testing.T, test func(t *testing.T, h Host)) {
	for _, h := range All {
		t.Run(h.Name, func(t *testing.T) { test(t, h) })
	}
}

func TestHostPlaysTheScript(t *testing.T) {
	forEachHost(t, func(t *testing.T, h Host) {
		dir := t.TempDir()
		file := filepath.Join(dir, "note.txt")
		var wasWritten atomic.Bool
		model := NewModel(t,
			Do(h.Write(file, "good morning\n")),
			Step{Calls: []Call{h.Edit(file, "morning", "night")}, Before: func() { wasWritten.Store(exists(file)) }},
			Do(h.Read(file), h.Bash("echo sum=$((40+2))")),
			Do(h.Subagent("Multiply.")),
			Say("main answer"),
		).WithSubagent(Do(h.Bash("echo product=$((6*7))")), Say("subagent answer"))

		output := h.Run(t, Options{Dir: dir, Model: model})

		if !strings.Contains(output, "main answer") {
			t.Errorf("the output lacks the final answer:\n%s", output)
		}
		if !wasWritten.Load() {
			t.Error("Before did not run after the previous step")
		}
		for _, text := range []string{"good night", "sum=42", "product=42", "subagent answer"} {
			if !model.Saw(text) {
				t.Errorf("the model never saw %q", text)
			}
		}
	})
}

func TestPermissionsStopACommand(t *testing.T) {
	for name, permissions := range map[string]Permissions{
		"nothing allowed": {AllowNothing: true},
		"deny rule":       {DenyShell: []string{"touch"}},
	} {
		t.Run(name, func(t *testing.T) {
			forEachHost(t, func(t *testing.T, h Host) {
				dir := t.TempDir()
				model := NewModel(t, Do(h.Bash("touch made")), Say("main answer"))
				output := h.Run(t, Options{Dir: dir, Model: model, Permissions: permissions})
				if exists(filepath.Join(dir, "made")) || !strings.Contains(output, "main answer") {
					t.Errorf("want the command refused and the run finished:\n%s", output)
				}
			})
		})
	}
}

func TestHostReportsAnErrorStatus(t *testing.T) {
	forEachHost(t, func(t *testing.T, h Host) {
		output := h.Run(t, Options{Model: NewModel(t, Step{Status: http.StatusBadRequest})})
		if !strings.Contains(output, "scripted failure") {
			t.Errorf("the output lacks the error:\n%s", output)
		}
	})
}

func TestCopilotAppliesAPatch(t *testing.T) {
	dir := t.TempDir()
	model := NewModel(t, Do(ApplyPatch("*** Begin Patch\n*** Add File: note.txt\n+hello\n*** End Patch\n")), Say("main answer"))
	output := Copilot.Run(t, Options{Dir: dir, Model: model})
	content, err := os.ReadFile(filepath.Join(dir, "note.txt"))
	if err != nil || string(content) != "hello\n" || !strings.Contains(output, "main answer") {
		t.Errorf("note.txt holds %q (%v) after:\n%s", content, err, output)
	}
}
