package copilotsdk_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/tenter/tenter"
	"github.com/tenter/tenter/copilotsdk"
	"github.com/tenter/tenter/internal/hosttest"
)

var tools = hosttest.Copilot

// TestMain keeps the tests from the user's own settings.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "tenter-home-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	for name, value := range map[string]string{"HOME": home, "TENTER_HOME": home, "COPILOT_HOME": "", "TENTER_AGENT": ""} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// rig is a program that uses the real SDK, with Tenter's hooks and a scripted model.
type rig struct {
	t       *testing.T
	dir     string
	engine  *tenter.Engine
	options copilotsdk.Options
	// refuses makes the permission handler reject the requests that hold this text.
	refuses string
	model   *hosttest.Model
	session *copilot.Session

	mu             sync.Mutex
	notices, asked []string
}

func newRig(t *testing.T, file string, hooks ...tenter.Hook) *rig {
	t.Helper()
	r := &rig{t: t, dir: t.TempDir()}
	path := filepath.Join(t.TempDir(), "hooks.yaml")
	r.must(os.WriteFile(path, []byte(file), 0o600))
	options := &tenter.Options{Home: t.TempDir(), Hooks: hooks}
	if file != "" {
		options.Paths = []string{path}
	}
	var err error
	r.engine, err = tenter.Open(options)
	r.must(err)
	t.Cleanup(func() { r.must(r.engine.Close()) })
	r.options.Notify = func(_, message string) { r.add(&r.notices, message) }
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) add(list *[]string, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, text)
}

func (r *rig) joined(list *[]string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(*list, "\n")
}

func (r *rig) start(steps ...hosttest.Step) {
	r.t.Helper()
	r.model = hosttest.NewModel(r.t, steps...)
	runtime := hosttest.CopilotRuntime(r.t, hosttest.Options{Model: r.model, Dir: r.dir})
	client := copilot.NewClient(&copilot.ClientOptions{
		Connection: copilot.StdioConnection{Path: runtime.Program}, Env: runtime.Env, WorkingDirectory: runtime.Dir,
	})
	r.t.Cleanup(func() { r.must(client.Stop()) })
	var err error
	r.session, err = client.CreateSession(context.WithoutCancel(r.t.Context()), &copilot.SessionConfig{
		Model: runtime.Model, WorkingDirectory: runtime.Dir, Streaming: new(true),
		Provider:            &copilot.ProviderConfig{BaseURL: runtime.BaseURL, APIKey: "dummy", WireAPI: runtime.WireAPI},
		Tools:               r.options.Tools,
		Hooks:               copilotsdk.Hooks(r.engine, &r.options),
		OnPermissionRequest: r.permit,
	})
	r.must(err)
}

func (r *rig) permit(request copilot.PermissionRequest, _ copilot.PermissionInvocation) (rpc.PermissionDecision, error) {
	var text string
	switch request := request.(type) {
	case *rpc.PermissionRequestHook:
		text = "hook: " + *request.HookMessage
	case *rpc.PermissionRequestShell:
		text = "shell: " + request.FullCommandText
	}
	r.add(&r.asked, text)
	if r.refuses != "" && strings.Contains(text, r.refuses) {
		return &rpc.PermissionDecisionReject{Feedback: new("The user said no.")}, nil
	}
	return &rpc.PermissionDecisionApproveOnce{}, nil
}

// send returns the answer that the program gets.
func (r *rig) send(prompt string) string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 90*time.Second)
	defer cancel()
	event, err := r.session.SendAndWait(ctx, copilot.MessageOptions{Prompt: prompt})
	r.must(err)
	if event == nil {
		return ""
	}
	return event.Data.(*copilot.AssistantMessageData).Content
}

// wantFiles checks all that the tools left in the working directory.
func (r *rig) wantFiles(want string) {
	r.t.Helper()
	entries, err := os.ReadDir(r.dir)
	r.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		r.t.Errorf("the tools made the files %q, want %q", got, want)
	}
}

func (r *rig) wantSeen(seen bool, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if r.model.Saw(text) != seen {
			r.t.Errorf("the model saw %q: %v, want %v", text, !seen, seen)
		}
	}
}

func (r *rig) wantIn(list *[]string, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if got := r.joined(list); !strings.Contains(got, text) {
			r.t.Errorf("%q is not in:\n%s", text, got)
		}
	}
}

// bash returns a step for each command.
func bash(commands ...string) (steps []hosttest.Step) {
	for _, command := range commands {
		steps = append(steps, hosttest.Do(tools.Bash(command)))
	}
	return steps
}

// on returns a hook that gives an answer to the events whose prompt or input holds text.
func on(name tenter.EventName, text string, answer tenter.Answer) tenter.Hook {
	return doing(name, text, func() (tenter.Answer, error) { return answer, nil })
}

func doing(name tenter.EventName, text string, do func() (tenter.Answer, error)) tenter.Hook {
	return tenter.Hook{Name: "on " + text, Event: name, Handler: func(_ context.Context, e tenter.Event) (tenter.Answer, error) {
		if !strings.Contains(e.Prompt+string(e.Input), text) {
			return tenter.Answer{}, nil
		}
		return do()
	}}
}
