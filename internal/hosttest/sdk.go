package hosttest

import (
	"path/filepath"
	"testing"
)

// A Runtime is what Copilot's SDK needs to start the pinned program and reach a scripted model.
type Runtime struct {
	Program string
	// Env is the program's whole environment, and Dir its working directory.
	Env []string
	Dir string

	Model, BaseURL, WireAPI string
}

// CopilotRuntime reads the Home, Dir, Model and Env of the options.
func CopilotRuntime(t testing.TB, o Options) Runtime {
	t.Helper()
	o = o.withDefaults(t)
	// The SDK ends only the process that it started, so it must not be npm's launcher.
	programs, _ := filepath.Glob(filepath.Join(installDir(t), "@github", "copilot-*", "copilot"))
	if len(programs) == 0 {
		t.Fatal("copilot is not installed in test/hosts: run scripts/test")
	}
	r := Runtime{Program: programs[0], Env: Copilot.environment(t, o), Dir: o.Dir, BaseURL: o.Model.server.URL + "/v1"}
	r.Model, r.WireAPI = copilotModelFor(o.Model)
	return r
}
