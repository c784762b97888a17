// Package webhook handles http hooks, which post an event in Copilot Studio's shape.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// studioNames has Studio's word for each field of an event that is sent.
var studioNames = map[string]string{
	"timestamp": "timestamp", "metadata": "metadata", "prompt": "prompt",
	"tool_name": "toolName", "tool_input": "parameters", "tool_result": "result",
	"error": "error", "error_context": "errorContext", "recoverable": "recoverable",
	"final_output": "finalOutput", "stop_hook_active": "stopHookActive", "stop_rejection_count": "stopRejectionCount",
	"reason": "reason",
}

// studioEvents has Studio's names for events, where they are known to differ from Tenter's.
var studioEvents = map[*hook.Moment]string{
	hook.UserPromptSubmit: "UserPromptSubmitted", hook.PreToolUse: "PreTool", hook.PostToolUse: "PostTool",
}

var errPending = errors.New("it answered 202 with a place to ask later; switch off the flow's asynchronous response")

// Handler posts to one hook's endpoint.
type Handler struct {
	hook   *hook.Hook
	client service.Client
}

// New returns the handler of an http hook.
func New(h *hook.Hook, client service.Client) Handler { return Handler{h, client} }

// Handle fails on any status but 2xx. The call is the one step of its Work.
func (h Handler) Handle(ctx context.Context, e *hook.Event) (hook.Answer, error) {
	start := time.Now()
	var answer hook.Answer
	reply, err := h.client.Do(ctx, service.Request{Endpoint: h.hook.Endpoint, Method: http.MethodPost, Body: studioShape(e)})
	step := hook.Step{Name: h.hook.Name, Kind: "http", Note: reply.Note, MS: hook.Milliseconds(time.Since(start))}
	if err != nil {
		step.Error = err.Error()
	} else {
		answer, err = h.read(reply)
	}
	answer.Work = &hook.Work{Steps: []hook.Step{step}}
	return answer, err
}

func (h Handler) read(reply service.Reply) (hook.Answer, error) {
	if reply.Pending {
		return hook.Answer{}, errPending
	}
	// A flow with no Response action answers this before it has run, so it can never object.
	if reply.Status == http.StatusAccepted && strings.TrimSpace(reply.Body) == "" && h.hook.Moment.Allows(hook.MayBlock) {
		return hook.Answer{Notification: fmt.Sprintf("Tenter hook %q judged nothing: its service answered 202 and no body. "+
			"Give the flow a Response action, or set mode: observe if it only listens.", h.hook.Name)}, nil
	}
	return hook.ParseAnswer([]byte(reply.Body))
}

func studioShape(e *hook.Event) hook.JSON {
	event, renamed := studioEvents[e.Moment]
	if !renamed {
		event = e.Moment.Name
	}
	out := hook.AppendMember([]byte{'{'}, "event", event)
	for _, f := range e.Moment.AllFields() {
		if name, sent := studioNames[f.Name]; sent {
			out = hook.AppendMember(out, name, f.Get(e))
		}
	}
	out[len(out)-1] = '}'
	return hook.JSON(out)
}
