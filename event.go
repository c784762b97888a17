package tenter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/hook"
)

// EventName names a moment of an agent's work.
type EventName string

// The eight events.
const (
	SessionStart       EventName = "SessionStart"
	UserPromptSubmit   EventName = "UserPromptSubmit"
	PreToolUse         EventName = "PreToolUse"
	PostToolUse        EventName = "PostToolUse"
	PostToolUseFailure EventName = "PostToolUseFailure"
	Error              EventName = "Error"
	Stop               EventName = "Stop"
	SessionEnd         EventName = "SessionEnd"
)

// defaultHost is the host of an event that names none.
const defaultHost = "library"

// Event is what hooks judge. It needs a Name and that event's own fields. The
// tags are the names by which conditions and scripts know the fields.
type Event struct {
	Name EventName `json:"hook_event_name"`
	// Session ties events to one transcript and one count of rejections.
	Session string `json:"session_id,omitzero"`
	// Agent switches on the hooks of the custom agent with this name.
	Agent string `json:"agent_name,omitzero"`
	// Subagent marks an agent that the main one started. Its prompts and stops are not judged.
	Subagent bool `json:"-"`
	// Host defaults to "library", and Cwd to the program's working directory.
	Host string `json:"host,omitzero"`
	Cwd  string `json:"cwd,omitzero"`
	// Metadata is an object that describes the user and the channel.
	Metadata json.RawMessage `json:"metadata,omitzero"`
	// Turn is counted by Tenter unless it is set. MaxTurns defaults to 50.
	Turn     int `json:"current_turn,omitzero"`
	MaxTurns int `json:"max_turns,omitzero"`

	// Prompt belongs to UserPromptSubmit.
	Prompt string `json:"prompt,omitzero"`

	// Tool and Input, an object, belong to the three tool events. HostTool is the
	// program's own name for the tool, if that differs.
	Tool     string          `json:"tool_name,omitzero"`
	HostTool string          `json:"host_tool_name,omitzero"`
	Input    json.RawMessage `json:"tool_input,omitzero"`
	// Result and Failed belong to PostToolUse. See [Text] for a result that is text.
	Result json.RawMessage `json:"tool_result,omitzero"`
	Failed bool            `json:"-"`

	// Error belongs to PostToolUseFailure and Error, the other two to Error.
	Error        string `json:"error,omitzero"`
	ErrorContext string `json:"error_context,omitzero"`
	Recoverable  bool   `json:"recoverable,omitzero"`

	// FinalOutput belongs to Stop. Tenter counts the Rejections before it.
	FinalOutput string `json:"final_output,omitzero"`
	Rejections  int    `json:"stop_rejection_count,omitzero"`

	// Reason belongs to SessionEnd.
	Reason string `json:"reason,omitzero"`

	// Transcript is set for a [Handler]. It returns the path of the session's
	// transcript, which can be read until the handler returns or times out.
	Transcript func() (string, error) `json:"-"`
}

// Text returns s as a JSON string, for a result that is text.
func Text(s string) json.RawMessage { return json.RawMessage(hook.Text(s)) }

// encode checks the raw JSON in v. Unlike encoding/json it escapes no HTML, which
// would hide && from a script that searches its input.
func encode(v any) ([]byte, error) {
	data, err := jsonv2.Marshal(v, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true), emptyAsNull)
	if err != nil {
		return nil, hook.DescribeJSONError(err)
	}
	return data, nil
}

// emptyAsNull takes a slice with no bytes for no value, like a nil one.
var emptyAsNull = jsonv2.WithMarshalers(jsonv2.MarshalFunc(func(raw json.RawMessage) ([]byte, error) {
	if len(raw) == 0 {
		return []byte("null"), nil
	}
	return raw, nil
}))

// internal goes by way of JSON, so that one parser checks the events of every caller.
func (event *Event) internal() (*hook.Event, error) {
	e := &hook.Event{}
	data, err := encode(event)
	if err == nil {
		e, err = hook.ParseEvent(data)
	} else {
		err = fmt.Errorf("in Input, Result or Metadata, %w", err)
	}
	e.Moment = hook.MomentNamed(string(event.Name))
	e.Session, e.Subagent, e.Failed = event.Session, event.Subagent, event.Failed
	return e, err
}

func fillLocal(e *hook.Event) {
	e.Host = cmp.Or(e.Host, defaultHost)
	if e.Cwd == "" {
		e.Cwd, _ = os.Getwd() // Without one, only a hook that needs a project fails.
	}
	e.Caller = app.LocalCaller(os.Getenv)
	e.Caller.ProjectDir = e.Cwd
}

// publicEvent shares no memory that can be changed with e.
func publicEvent(e *hook.Event) Event {
	event := Event{
		Name: EventName(e.Moment.Name), Session: e.Session, Agent: e.Agent, Subagent: e.Subagent,
		Host: e.Host, Cwd: e.Cwd, Turn: e.Turn, MaxTurns: e.MaxTurns,
		Prompt: e.Prompt, Tool: e.Tool, Failed: e.Failed,
		Error: e.Error, ErrorContext: e.ErrorContext, Recoverable: e.Recoverable,
		FinalOutput: e.FinalOutput, Rejections: e.Rejections, Reason: e.Reason,
	}
	// These four have defaults, which every hook must see alike.
	for _, field := range e.Moment.AllFields() {
		switch field.Name {
		case "metadata":
			event.Metadata = raw(field.Get(e).(hook.JSON))
		case "tool_input":
			event.Input = raw(field.Get(e).(hook.JSON))
		case "tool_result":
			event.Result = raw(field.Get(e).(hook.JSON))
		case "host_tool_name":
			event.HostTool = field.Get(e).(string)
		}
	}
	return event
}

func raw(value hook.JSON) json.RawMessage {
	if value == "" {
		return nil
	}
	return json.RawMessage(value)
}
