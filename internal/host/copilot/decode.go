package copilot

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
)

// payload holds the fields that Tenter reads. The first prompt, which
// sessionStart repeats, is left out: no hook has had the chance to mask it.
type payload struct {
	session, cwd, timestamp         gjson.Result
	agent, agentType, parent        gjson.Result
	source, prompt, reason          gjson.Result
	tool, args, result              gjson.Result
	err, errorContext, recoverable  gjson.Result
	transcript, stopActive, isGuest gjson.Result
}

// readPayload takes both of Copilot's spellings; see [NewGuest] for the second.
func readPayload(object hook.JSON) *payload {
	p := &payload{}
	fields := []struct {
		own, guest string
		at         *gjson.Result
	}{
		{"sessionId", "session_id", &p.session},
		{"cwd", "cwd", &p.cwd},
		{"timestamp", "timestamp", &p.timestamp},
		{"agentId", "agent_id", &p.agent},
		{"agentType", "agent_type", &p.agentType},
		{"parentAgentId", "parent_agent_id", &p.parent},
		{"source", "source", &p.source},
		{"prompt", "prompt", &p.prompt},
		{"reason", "reason", &p.reason},
		{"toolName", "tool_name", &p.tool},
		{"toolArgs", "tool_input", &p.args},
		{"toolResult", "tool_result", &p.result},
		{"error", "error", &p.err},
		{"errorContext", "error_context", &p.errorContext},
		{"recoverable", "recoverable", &p.recoverable},
		{"transcriptPath", "transcript_path", &p.transcript},
		{"stop_hook_active", "stop_hook_active", &p.stopActive},
		{"hook_event_name", "hook_event_name", &p.isGuest},
	}
	gjson.Parse(string(object)).ForEach(func(key, value gjson.Result) bool {
		for _, f := range fields {
			if key.Str == f.own || key.Str == f.guest {
				*f.at = value
			}
		}
		return true
	})
	return p
}

// event returns all of the event but its tool call and final answer.
func (p *payload) event(m *hook.Moment) (*hook.Event, error) {
	switch {
	case m == hook.UserPromptSubmit && p.prompt.Type != gjson.String:
		return nil, errors.New("prompt is missing, or is not a string")
	case m.Tool && p.tool.Str == "":
		return nil, errors.New("toolName is missing, or is not a string")
	}
	e := &hook.Event{
		Moment:       m,
		Session:      p.session.Str,
		Cwd:          p.cwd.Str,
		Agent:        p.agentType.Str,
		Subagent:     p.parent.Str != "",
		Prompt:       p.prompt.Str,
		Reason:       p.reason.Str,
		Error:        p.err.String(),
		ErrorContext: p.errorContext.Str,
		Recoverable:  p.recoverable.Bool(),
		StopActive:   p.stopActive.Bool(),
	}
	if p.err.IsObject() {
		e.Error = cmp.Or(p.err.Get("message").Str, e.Error)
	}
	for _, extra := range []hook.Member{
		{Name: "source", Value: hook.JSON(p.source.Raw)},
		{Name: "agent_id", Value: hook.JSON(p.agent.Raw)},
		{Name: "agent_type", Value: hook.JSON(p.agentType.Raw)},
	} {
		if extra.Value != "" {
			e.Extra = append(e.Extra, extra)
		}
	}
	if m == hook.PostToolUse {
		e.Result, e.Failed = p.outcome()
	}
	return e, nil
}

// outcome returns what the model reads of a result, and whether the tool failed.
func (p *payload) outcome() (result hook.JSON, failed bool) {
	text, kind := p.result.Get("textResultForLlm"), p.result.Get("resultType")
	if p.isGuest.Exists() {
		text, kind = p.result.Get("text_result_for_llm"), p.result.Get("result_type")
	}
	failed = kind.Exists() && kind.Str != "success"
	if strings.HasSuffix(strings.ToLower(p.tool.Str), "bash") {
		failed = failed || exitedWithError(text.Str)
	}
	return hook.JSON(cmp.Or(text.Raw, p.result.Raw)), failed
}

// exitedWithError reads the line with which Copilot ends a command's output,
// the only place where it gives the exit code.
func exitedWithError(output string) bool {
	last := output[strings.LastIndexByte(output, '\n')+1:]
	_, code, found := strings.Cut(last, " with exit code ")
	return found && strings.HasPrefix(last, "<") && code != "0>"
}
