package claude

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
)

// exchange is what a reply depends on beside the decision: the event as it
// arrived, before any hook rewrote it.
type exchange struct {
	event  string
	moment *hook.Moment
	prompt string
	result result
	// failure is the text of a failed call that Claude Code knows of, and exit one that it does not.
	failure string
	exit    exit
	// context is what Tenter itself has to tell the model.
	context string
}

// decode reads a payload, most of whose fields already have Tenter's names.
func decode(r *host.Request, m *hook.Moment, payload hook.JSON) (*hook.Event, *exchange, error) {
	if sent := payload.Get("hook_event_name"); sent.Exists() && sent.Str != r.Event {
		return nil, nil, fmt.Errorf("the payload is for %.60q, not for %s", sent.String(), r.Event)
	}
	e, err := hook.ReadEvent(m, payload)
	if err != nil {
		return nil, nil, err
	}
	e.Agent = extra(e, "agent_type")
	// An agent that the user chose with --agent has a type too, but no ID.
	e.Subagent = extra(e, "agent_id") != ""
	x := &exchange{event: r.Event, moment: m, prompt: e.Prompt, failure: e.Error}
	if m.Tool {
		nameTool(e)
	}
	switch m {
	case hook.UserPromptSubmit:
		if !payload.Get("prompt").Exists() {
			return nil, nil, errors.New("prompt is missing")
		}
		if r.Caller.Local {
			x.context = correctNotices(e.Prompt, sessionOf(payload))
		}
	case hook.PostToolUse:
		x.readResult(e, sessionOf(payload), r.Caller.Local)
	case hook.Stop:
		e.FinalOutput = extra(e, "last_assistant_message")
	case hook.Error:
		// Claude Code's "error" is only a class, such as rate_limit.
		e.Extra = append(e.Extra, hook.Member{Name: "error_type", Value: hook.Text(e.Error)})
		e.Error, e.ErrorContext = cmp.Or(extra(e, "last_assistant_message"), e.Error), "model_call"
	}
	return e, x, nil
}

func (x *exchange) readResult(e *hook.Event, session string, local bool) {
	x.result = newResult(e.HostTool, e.Result)
	e.Result = x.result.shown()
	if x.exit = readExit(x.result, session, local); x.exit.status != 0 {
		x.exit.restore(e)
	} else if x.result.response.Get("persistedOutputSize").Int() > maxSaved {
		x.context = "This command may have failed: its exit code was lost with the end of its output."
	}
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
