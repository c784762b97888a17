package tenter_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tenter/tenter"
)

func answering(answer tenter.Answer) tenter.Handler {
	return func(context.Context, tenter.Event) (tenter.Answer, error) { return answer, nil }
}

func TestAHandlerThatGoesWrongIsAFailureOfItsHook(t *testing.T) {
	doing := func(f func() error) tenter.Handler {
		return func(context.Context, tenter.Event) (tenter.Answer, error) { return tenter.Answer{}, f() }
	}
	for text, handler := range map[string]tenter.Handler{
		"no policy":             doing(func() error { return errors.New("no policy") }),
		"crashed: boom":         doing(func() error { panic("boom") }),
		"nil pointer":           doing(func() error { return (*os.PathError)(nil) }),
		"ended its goroutine":   doing(func() error { runtime.Goexit(); return nil }),
		"timed out after 0.2 s": doing(func() error { <-t.Context().Done(); return nil }),
		"must be allow, ask":    answering(tenter.Answer{Verdict: "maybe"}),
		"must be an object":     answering(tenter.Answer{Input: json.RawMessage(`7`)}),
		"Result of its answer":  answering(tenter.Answer{Result: json.RawMessage(`plain text`)}),
	} {
		h := tenter.Hook{Name: "check", Event: tenter.PreToolUse, Handler: handler}
		if strings.HasPrefix(text, "timed out") {
			h.Timeout = 200 * time.Millisecond
		}
		if d := want(t, withHooks(t, h), call, tenter.Block, text); d.Hooks[0].Outcome != tenter.Failed {
			t.Errorf("the trace is %+v", d.Hooks)
		}
		h.FailMode = tenter.Allow
		want(t, withHooks(t, h), call, tenter.Allow, text)
	}
}

func TestAHandlerSeesTheEventAsEarlierHooksLeftIt(t *testing.T) {
	var got tenter.Event
	const result = `{"z":9007199254740993,"a":"x && y"}`
	engine := withHooks(t,
		tenter.Hook{Name: "other", Event: tenter.PostToolUse, Tools: []string{"Read"}, Handler: answering(tenter.Answer{Verdict: tenter.Block})},
		tenter.Hook{Name: "cut", Event: tenter.PostToolUse, Handler: answering(tenter.Answer{Result: json.RawMessage(result), Input: []byte{}})},
		tenter.Hook{Name: "see", Event: tenter.PostToolUse, Handler: func(_ context.Context, e tenter.Event) (tenter.Answer, error) {
			got = e
			return tenter.Answer{}, nil
		}})
	event := tenter.Event{
		Name: tenter.PostToolUse, Session: "s", Agent: "a", Subagent: true, Host: "h", Cwd: "/x", Turn: 2, MaxTurns: 9,
		Tool: "Bash", HostTool: "sh", Input: call.Input, Result: tenter.Text("raw"), Failed: true, Metadata: []byte(`{"userId":"u1"}`),
	}
	if d := want(t, engine, event, tenter.Allow, ""); string(d.Result) != result {
		t.Errorf("the result is %s", d.Result)
	}
	if !strings.Contains(string(got.Metadata), `"userId":"u1"`) {
		t.Errorf("the metadata is %s", got.Metadata)
	}
	event.Result, event.Metadata, got.Transcript = json.RawMessage(result), got.Metadata, nil
	if diff := cmp.Diff(event, got); diff != "" {
		t.Error(diff)
	}
}

func TestAHandlerHasTheTranscriptOnlyForItsTurn(t *testing.T) {
	var kept tenter.Event
	engine := withHooks(t, tenter.Hook{
		Name: "quote", Event: tenter.Stop, MaxRejections: 1,
		Handler: func(_ context.Context, e tenter.Event) (tenter.Answer, error) {
			kept = e
			path, err := e.Transcript()
			text, readErr := os.ReadFile(path)
			return tenter.Answer{Verdict: tenter.Block, Reason: string(text)}, errors.Join(err, readErr)
		},
	})
	want(t, engine, tenter.Event{Name: tenter.UserPromptSubmit, Session: "s", Prompt: "What is 2 + 2?"}, tenter.Allow, "")
	stop := tenter.Event{Name: tenter.Stop, Session: "s", FinalOutput: "4"}
	want(t, engine, stop, tenter.Block, "What is 2 + 2?")
	want(t, engine, stop, tenter.Allow, "budget of 1 rejections ran out")
	if path, err := kept.Transcript(); err == nil {
		t.Errorf("the transcript is still at %s", path)
	}
}

func TestOnlyAHookThatCanApproveDoes(t *testing.T) {
	for _, can := range []bool{false, true} {
		h := tenter.Hook{Name: "yes", Event: tenter.PreToolUse, CanApprove: can, Handler: answering(tenter.Answer{Approve: true})}
		if d := want(t, withHooks(t, h), call, tenter.Allow, ""); d.Approved != can {
			t.Errorf("with CanApprove %v, Approved is %v", can, d.Approved)
		}
	}
}

func TestOpenRefusesAHookThatWouldNotHold(t *testing.T) {
	for text, spoil := range map[string]func(*tenter.Hook){
		"its Name":             func(h *tenter.Hook) { h.Name = "" },
		"its Event":            func(h *tenter.Hook) { h.Event = "pretooluse" },
		"no Handler":           func(h *tenter.Hook) { h.Handler = nil },
		"exact names":          func(h *tenter.Hook) { h.Tools = []string{"mcp__*"} },
		"Stop has no tool":     func(h *tenter.Hook) { h.Event, h.Tools = tenter.Stop, []string{"Bash"} },
		"its Timeout is 30ns":  func(h *tenter.Hook) { h.Timeout = 30 },
		"its Timeout is 1h":    func(h *tenter.Hook) { h.Timeout = time.Hour },
		"its FailMode":         func(h *tenter.Hook) { h.FailMode = tenter.Ask },
		"MaxRejections has no": func(h *tenter.Hook) { h.MaxRejections = 2 },
	} {
		h := tenter.Hook{Name: "check", Event: tenter.PreToolUse, Handler: answering(tenter.Answer{})}
		spoil(&h)
		if _, err := tenter.Open(&tenter.Options{Hooks: []tenter.Hook{h}}); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v; want an error with %q", err, text)
		}
	}
}
