package tenter

import (
	"encoding/json"

	"github.com/tenter/tenter/internal/hook"
)

// Verdict is what one hook, or all together, say to an event.
type Verdict string

// The verdicts. Allow means no objection: the program's own permission check still applies.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Block Verdict = "block"
)

// The outcomes that only a [Trace] has.
const (
	Failed  Verdict = "failed"
	Skipped Verdict = "skipped"
)

// Handling is what an agent should do about an error.
type Handling string

// The ways to handle an error.
const (
	Retry Handling = "retry"
	Skip  Handling = "skip"
	Abort Handling = "abort"
)

// Decision is the combined answer of an event's hooks. An empty field changes nothing.
type Decision struct {
	// Verdict is Allow, Block or, at PreToolUse, Ask. A block keeps a prompt or a
	// result from the model, keeps a tool from running, or rejects a final answer.
	Verdict Verdict `json:"decision"`
	// Reason is for the model after a block, and for the user with Ask.
	Reason string `json:"reason,omitzero"`
	// Approved means that the call may run without asking the user.
	Approved bool `json:"approved,omitzero"`
	// Context is text to give to the model.
	Context string `json:"additionalContext,omitzero"`
	// Prompt, Input and Result replace the event's. At PostToolUseFailure, Result
	// replaces the error's text.
	Prompt string          `json:"modifiedPrompt,omitzero"`
	Input  json.RawMessage `json:"modifiedParameters,omitzero"`
	Result json.RawMessage `json:"modifiedResult,omitzero"`
	// SuppressOutput keeps the event's output from the user's view.
	SuppressOutput bool `json:"suppressOutput,omitzero"`
	// Handling and RetryCount, at most 10, answer an Error event.
	Handling   Handling `json:"errorHandling,omitzero"`
	RetryCount int      `json:"retryCount,omitzero"`
	// Notification is for the user, not the model. Show it: it also tells of hooks
	// that failed without blocking, of broken files and of a pause.
	Notification string `json:"userNotification,omitzero"`
	// Hooks has an entry for each run of a hook that matched.
	Hooks []Trace `json:"hooks,omitempty"`
}

// Trace is one run of one hook.
type Trace struct {
	Name    string  `json:"name"`
	Outcome Verdict `json:"outcome"`
	Reason  string  `json:"reason,omitzero"`
	Error   string  `json:"error,omitzero"`
	// Note says what became of the answer, where that is not what it asked for.
	Note string `json:"note,omitzero"`
	// Observed marks a hook in observe mode, whose outcome had no effect.
	Observed bool `json:"observed,omitzero"`
	// MS is how long it ran, in milliseconds.
	MS float64 `json:"ms"`
}

func publicDecision(d hook.Decision) Decision {
	traces := make([]Trace, len(d.Hooks))
	for i, t := range d.Hooks {
		traces[i] = Trace{
			Name: t.Name, Outcome: Verdict(t.Outcome), Reason: t.Reason, Error: t.Error,
			Note: t.Note, Observed: t.Observed, MS: t.MS,
		}
	}
	return Decision{
		Verdict: Verdict(d.Verdict), Reason: d.Reason, Approved: d.Approved, Context: d.Context,
		Prompt: d.Prompt, Input: raw(d.Input), Result: raw(d.Result), SuppressOutput: d.SuppressOutput,
		Handling: Handling(d.Handling), RetryCount: d.RetryCount, Notification: d.Notification, Hooks: traces,
	}
}
