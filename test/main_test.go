// Package test drives the built programs as their users do.
package test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
)

// bin holds tenter and tenter-hook.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "tenter-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-o", bin, "../cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// user is a person with an empty home folder, and a project in it.
type user struct {
	*testing.T
	bin, home, project string
	// config and data are where XDG puts Tenter's files.
	config, data string
	env          []string
}

func newUser(t *testing.T, hooks string) *user {
	u := &user{T: t, bin: bin, home: t.TempDir()}
	u.project, u.config, u.data = u.home+"/project", u.home+"/.config/tenter", u.home+"/.local/share/tenter"
	u.env = []string{"HOME=" + u.home, "PATH=/usr/bin:/bin"}
	u.write(u.config+"/config.yaml", "listen: 127.0.0.1:0")
	u.write(u.project+"/README", "")
	if hooks != "" {
		u.setHooks(hooks)
	}
	t.Cleanup(func() { _, _, _ = u.run("", filepath.Join(bin, "tenter"), "stop") })
	return u
}

func (u *user) setHooks(hooks string) { u.write(u.config+"/hooks/hooks.yaml", hooks) }

func (u *user) write(path, content string) string {
	u.Helper()
	u.must(os.MkdirAll(filepath.Dir(path), 0o755))
	u.must(os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (u *user) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (u *user) exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(u.bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.project, u.env
	return cmd
}

func (u *user) run(stdin, program string, args ...string) (stdout, stderr string, code int) {
	u.Helper()
	var out, errs strings.Builder
	cmd := u.command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		u.Error(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// tenter runs a command that must succeed.
func (u *user) tenter(args ...string) string {
	u.Helper()
	stdout, stderr, code := u.run("", "tenter", args...)
	if code != 0 {
		u.Fatalf("tenter %v ended with %d:\n%s%s", args, code, stdout, stderr)
	}
	return stdout
}

// fire returns a decision for each event.
func (u *user) fire(events ...string) []gjson.Result {
	u.Helper()
	stdout, stderr, code := u.run(strings.Join(events, "\n"), "tenter", "fire")
	decisions := lines(stdout)
	if code != 0 || len(decisions) != len(events) {
		u.Fatalf("tenter fire ended with %d:\n%s%s", code, stdout, stderr)
	}
	return decisions
}

// hook sends Claude's payload for an event, and returns what Claude would read.
func (u *user) hook(event, payload string) gjson.Result {
	u.Helper()
	stdout, stderr, code := u.run(payload, "tenter-hook", "claude", event)
	if code != 0 || !gjson.Valid(stdout) {
		u.Errorf("tenter-hook ended with %d:\n%s%s", code, stdout, stderr)
	}
	return gjson.Parse(stdout)
}

// denial returns why a shell command is denied, or nothing.
func (u *user) denial(command string) string {
	u.Helper()
	return deniedFor(u.hook("PreToolUse", bashCall(command)))
}

func deniedFor(answer gjson.Result) string {
	if answer.Get("hookSpecificOutput.permissionDecision").Str != "deny" {
		return ""
	}
	return answer.Get("hookSpecificOutput.permissionDecisionReason").Str
}

// bashCall is an event in Tenter's format, and one of Claude's too.
func bashCall(command string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","transcript_path":"/t.jsonl","cwd":"/",`+
		`"tool_name":"Bash","tool_input":{"command":%q},"tool_use_id":"1"}`, command)
}

func (u *user) records() []gjson.Result {
	u.Helper()
	return lines(u.tenter("log", "--json", "--limit", "0"))
}

func (u *user) serverPID() int {
	pid, _ := strconv.Atoi(u.read(u.data + "/server.lock"))
	return pid
}

func (u *user) signalServer(signal syscall.Signal) {
	if pid := u.serverPID(); pid <= 1 || syscall.Kill(pid, signal) != nil {
		u.Errorf("there is no server to signal")
	}
}

func (u *user) contains(text string, wanted ...string) {
	u.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			u.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func (u *user) equal(got, want any) {
	u.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		u.Errorf("got %v, want %v", got, want)
	}
}

func lines(text string) []gjson.Result {
	var values []gjson.Result
	for line := range strings.Lines(text) {
		values = append(values, gjson.Parse(line))
	}
	return values
}

// denyRule blocks the commands that hold a word.
func denyRule(word string) string {
	return `
hooks:
  PreToolUse:
    - name: no-` + word + `
      tools: [Bash]
      when: tool_input.command.contains('` + word + `')
      deny: The rule forbids that word.
`
}
