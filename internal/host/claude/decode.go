package claude

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tenter/tenter/internal/hook"
)

// exchange is what a reply depends on beside the decision: the event as it
// arrived, before any hook rewrote it.
type exchange struct {
	event  string
	moment *hook.Moment
	prompt string
	result result
}

// decode reads a payload, most of whose fields already have Tenter's names.
func decode(event string, m *hook.Moment, payload hook.JSON) (*hook.Event, *exchange, error) {
	if sent := payload.Get("hook_event_name"); sent.Exists() && sent.Str != event {
		return nil, nil, fmt.Errorf("the payload is for %.60q, not for %s", sent.String(), event)
	}
	e, err := hook.ReadEvent(m, payload)
	if err != nil {
		return nil, nil, err
	}
	e.Agent = extra(e, "agent_type")
	// An agent that the user chose with --agent has a type too, but no ID.
	e.Subagent = extra(e, "agent_id") != ""
	x := &exchange{event: event, moment: m, prompt: e.Prompt}
	if m.Tool {
		nameTool(e)
	}
	switch m {
	case hook.UserPromptSubmit:
		if !payload.Get("prompt").Exists() {
			return nil, nil, errors.New("prompt is missing")
		}
	case hook.PostToolUse:
		x.result = newResult(e.HostTool, e.Result)
		e.Result = x.result.shown()
	case hook.Stop:
		e.FinalOutput = extra(e, "last_assistant_message")
	case hook.Error:
		// Claude Code's "error" is only a class, such as rate_limit.
		e.Extra = append(e.Extra, hook.Member{Name: "error_type", Value: hook.Text(e.Error)})
		e.Error, e.ErrorContext = cmp.Or(extra(e, "last_assistant_message"), e.Error), "model_call"
	}
	return e, x, nil
}

func nameTool(e *hook.Event) {
	e.HostTool = e.Tool
	switch {
	case e.Tool == "Agent":
		e.Aliases = []string{"Task"}
	case e.Tool == "Monitor" && e.Input.Get("command").Exists():
		// It runs a shell command, which must not get past the hooks on Bash.
		e.Tool = "Bash"
	}
}

// extra returns the text of one of Claude Code's own fields.
func extra(e *hook.Event, name string) string {
	for _, m := range e.Extra {
		if m.Name == name && m.Value.IsText() {
			return m.Value.Text()
		}
	}
	return ""
}
