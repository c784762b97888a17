package host

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenter/tenter/internal/hook"
)

// NoObjection is the reply that leaves a host's own checks in place.
const NoObjection = "{}\n"

// Event is one of a host's events.
type Event struct {
	// Name is in the host's spelling.
	Name string
	// Moment is nil for an event that only a [Resident] answers.
	Moment *hook.Moment
}

// Events is the table of the events that a host offers.
type Events []Event

// Moment returns the moment that the named event stands for, or nil.
func (events Events) Moment(name string) *hook.Moment {
	i := slices.IndexFunc(events, func(e Event) bool { return e.Name == name })
	if i < 0 {
		return nil
	}
	return events[i].Moment
}

// Read checks a request, and returns its moment and its payload.
func (events Events) Read(r *Request) (*hook.Moment, hook.JSON, error) {
	m := events.Moment(r.Event)
	if m == nil {
		return nil, "", fmt.Errorf("unknown event %.60q", r.Event)
	}
	payload, err := hook.ParseObject(r.Payload)
	return m, payload, err
}

// Getenv returns one of the host's [Variables].
func (r *Request) Getenv(name string) string { return r.Env[name] }

// Stamp fills in the fields of an event that come from the request and not from
// its payload. The event's Agent is the host's own name for it, if any.
func (r *Request) Stamp(e *hook.Event, hostName string) {
	e.Host = hostName
	e.Agent = cmp.Or(r.Env["TENTER_AGENT"], e.Agent)
	e.Caller = r.Caller
	e.Caller.Path = cmp.Or(r.Caller.Path, r.Env["PATH"])
	if e.Caller.Local {
		e.Caller.ProjectDir = cmp.Or(r.Env["CLAUDE_PROJECT_DIR"], r.Caller.ProjectDir, e.Cwd)
	}
}

// Encode returns a host's reply as a line of JSON.
func Encode(reply any) []byte { return append(hook.Marshal(reply), '\n') }
