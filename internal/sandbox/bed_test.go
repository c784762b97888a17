//go:build linux

package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox/jail"
	"github.com/tenter/tenter/internal/testenv"
)

// bed is a pool in one tier, with a home folder that holds Tenter's files and a project.
type bed struct {
	*testing.T
	tier                        jail.Tier
	pool                        *Pool
	home, config, data, project string
	transcript                  string
}

func inEachTier(t *testing.T, test func(b *bed)) {
	for _, tier := range jail.Tiers {
		t.Run(string(tier), func(t *testing.T) { test(newBed(t, tier)) })
	}
}

func newBed(t *testing.T, tier jail.Tier) *bed {
	b := &bed{T: t, tier: tier, home: t.TempDir()}
	b.config, b.data, b.project = b.home+"/.config/tenter", b.home+"/.local/share/tenter", b.home+"/project"
	b.write(b.config+"/env", "KEY=private")
	b.write(b.project+"/main.go", "package main")
	b.transcript = b.write(b.data+"/transcript", `{"items":[]}`)
	b.pool = NewPool(Options{
		Dir: b.data + "/workers", TmpDir: b.data + "/tmp", Home: b.home,
		Own: func() []string { return []string{b.config, b.data} }, Data: b.data, Isolation: string(tier), Idle: time.Minute,
	})
	t.Cleanup(b.pool.Close)
	if _, err := b.pool.Tier(); err != nil {
		testenv.Lacks(t, "%v", err)
	}
	return b
}

func (b *bed) write(path, content string) string {
	b.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		b.Fatal(err)
	}
	return path
}

func (b *bed) job(c hook.Command) Job {
	job := Job{Hook: &hook.Hook{Name: b.Name(), File: b.config + "/hooks/test.yaml", Command: c}, ProjectDir: b.project}
	if c.Sandbox.Project {
		job.Cwd, job.Path = b.project, "/usr/bin:/bin"
	}
	return job
}

func bash(script string) hook.Command { return hook.Command{Script: script} }

func python(script string) hook.Command {
	return hook.Command{Script: script, Python: true, Interpreter: []string{"/usr/bin/env", "python3"}}
}

func granted(c hook.Command, grants hook.Grants) hook.Command {
	c.Sandbox = grants
	return c
}

// runFor gives the script the path of its transcript as its input.
func (b *bed) runFor(timeout time.Duration, job Job) (Result, error) {
	ctx, cancel := context.WithTimeout(b.Context(), timeout)
	defer cancel()
	return b.pool.Run(ctx, job, Input{b.transcript, func(path string) []byte { return []byte(path) }})
}

func (b *bed) run(job Job) (Result, error) { return b.runFor(time.Minute, job) }

// output runs a job that must succeed.
func (b *bed) output(job Job) string {
	b.Helper()
	r, err := b.run(job)
	if err != nil || r.Code != 0 {
		b.Fatalf("status %d, error %v, stdout %q, stderr %q", r.Code, err, r.Stdout, r.Stderr)
	}
	return strings.TrimSpace(string(r.Stdout))
}

func (b *bed) expect(job Job, want string) {
	b.Helper()
	if got := b.output(job); got != want {
		b.Errorf("the script printed %q, want %q", got, want)
	}
}

func (b *bed) expectError(job Job, want string) {
	b.Helper()
	if r, err := b.run(job); err == nil || !strings.Contains(err.Error(), want) {
		b.Errorf("got error %v (stderr %q), want one with %q", err, r.Stderr, want)
	}
}

// attempts runs each line, and expects exactly the allowed ones to succeed.
func (b *bed) attempts(grants hook.Grants, allowed, denied []string) {
	b.Helper()
	var script strings.Builder
	for _, line := range allowed {
		script.WriteString("(" + line + ") >/dev/null 2>&1 || cat <<'END'\nrefused: " + line + "\nEND\n")
	}
	for _, line := range denied {
		script.WriteString("! (" + line + ") >/dev/null 2>&1 || cat <<'END'\nallowed: " + line + "\nEND\n")
	}
	b.expect(b.job(granted(bash(script.String()), grants)), "")
}

// TestAsAnOrdinaryUser runs every other test again without root, whose sandbox differs.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the tests are already running as an ordinary user")
	}
	const user = 23456
	dir, err := os.MkdirTemp("", "sandbox-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	if os.WriteFile(dir+"/test", program, 0o755) != nil || os.Chown(dir, user, user) != nil {
		t.Fatal("cannot copy the test program")
	}
	cmd := exec.CommandContext(t.Context(), dir+"/test", "-test.v")
	cmd.Dir, cmd.Env = dir, []string{"TMPDIR=" + dir, "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: TestClosedSandboxKeepsFiles") {
		t.Fatalf("%v:\n%s", err, output)
	}
}
