// Package adaptertest puts payloads through an adapter in tests, with a function
// in place of the engine.
package adaptertest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
)

// Policy decides an event. A decision with no verdict allows it.
type Policy func(e *hook.Event) hook.Decision

// Always returns the policy that gives one decision.
func Always(d hook.Decision) Policy { return func(*hook.Event) hook.Decision { return d } }

// Outcome is what became of a request.
type Outcome struct {
	Events []*hook.Event
	// Recorded are the decisions as the adapter fitted them to its host.
	Recorded []hook.Decision
	Reply    hook.JSON
}

// Judge returns the judge that follows a policy, and keeps its work in o.
func (o *Outcome) Judge(policy Policy) host.Judge {
	return func(_ context.Context, e *hook.Event, fit func(*hook.Decision)) hook.Decision {
		d := policy(e)
		d.Verdict = hook.Stricter(hook.Allow, d.Verdict)
		fit(&d)
		o.Events, o.Recorded = append(o.Events, e), append(o.Recorded, d)
		return d
	}
}

// Answer has an adapter answer a request that it must accept.
func Answer(t testing.TB, a host.Adapter, r *host.Request, policy Policy) *Outcome {
	t.Helper()
	o := &Outcome{}
	reply, err := a.Answer(t.Context(), r, o.Judge(policy))
	if err != nil {
		t.Fatalf("Answer: %v", err)
	}
	o.Reply = hook.JSON(strings.TrimSpace(string(reply)))
	return o
}

// Request returns a local caller's request.
func Request(event, payload string) *host.Request {
	return &host.Request{Event: event, Payload: []byte(payload), Caller: hook.Caller{Local: true}}
}

// Recorded returns the request for testdata/NAME.json, where NAME begins with the event.
func Recorded(t testing.TB, name string) *host.Request {
	t.Helper()
	payload, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	event, _, _ := strings.Cut(name, ".")
	return Request(event, string(payload))
}

// Machine returns a machine with this home folder and no other variable.
func Machine(home, program string, env ...string) host.Machine {
	r := &host.Request{Env: map[string]string{"HOME": home}}
	return host.Machine{Getenv: r.Getenv, Program: program, Env: env}
}

// Apply plans changes, with Install or Uninstall, and applies them.
func Apply(t testing.TB, plan func(host.Machine) ([]host.Change, error), m host.Machine) {
	t.Helper()
	changes, err := plan(m)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		if err := c.Apply(); err != nil {
			t.Fatal(err)
		}
	}
}

// WriteFile writes a file, and the folders that lead to it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// WantFields checks the fields of an event as a script reads it. A field that is
// null in want must be absent.
func WantFields(t testing.TB, e *hook.Event, want hook.JSON) {
	t.Helper()
	got, err := hook.ParseObject(e.Encode(""))
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range want.Get("@this").Map() {
		field := got.Get(name)
		if (field.Exists() || value.Raw != "null") && !hook.JSON(field.Raw).Equal(hook.JSON(value.Raw)) {
			t.Errorf("%s is %s, want %s", name, field.Raw, value.Raw)
		}
	}
}
