// Package redact handles redact hooks, which mask or block what an event brings.
package redact

import (
	"context"
	"slices"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/redact"
	"github.com/tenter/tenter/internal/workflow/service"
)

// Handler masks for one hook.
type Handler struct {
	redactor *redact.Redactor
	client   service.Client
}

// New returns the handler of a redact hook.
func New(h *hook.Hook, client service.Client) Handler {
	return Handler{redact.New(&h.Redaction), client}
}

// ForFailures returns a copy, for failed calls, of each hook that masks results at a level with no such hook for
// errors. Hosts differ in which a command that exits with an error is, and its output is as sensitive either way.
func ForFailures(hooks []*hook.Hook) []*hook.Hook {
	var copies []*hook.Hook
	for _, h := range hooks {
		if h.Type != hook.TypeRedact || h.Moment != hook.PostToolUse || h.When != nil {
			continue
		}
		stated := slices.ContainsFunc(hooks, func(other *hook.Hook) bool {
			return other.Type == hook.TypeRedact && other.Moment == hook.PostToolUseFailure && other.Agent == h.Agent
		})
		if !stated {
			forFailure := *h
			forFailure.Moment = hook.PostToolUseFailure
			copies = append(copies, &forFailure)
		}
	}
	return copies
}

// Handle fails if any of the text went unchecked. It rewrites also when it blocks, so that only masked text is stored.
func (h Handler) Handle(ctx context.Context, e *hook.Event) (hook.Answer, error) {
	start := time.Now()
	what, answer, found, err := h.mask(ctx, e)
	if err != nil || len(found) == 0 {
		return hook.Answer{}, err
	}
	answer.Work = &hook.Work{Steps: []hook.Step{{Name: what, Kind: "redact", Note: found.Note(), MS: hook.Milliseconds(time.Since(start))}}}
	switch reason := "The " + what + " holds sensitive data: " + found.String() + "."; {
	case !h.redactor.Block:
	case e.Moment.Allows(hook.MayBlock):
		answer.Verdict, answer.Reason = hook.Block, reason
	default:
		answer.Result = hook.Text(hook.Withheld(reason))
	}
	return answer, nil
}

// mask also names the part of the event that it looked at.
func (h Handler) mask(ctx context.Context, e *hook.Event) (what string, a hook.Answer, found redact.Found, err error) {
	switch e.Moment {
	case hook.UserPromptSubmit:
		a.Prompt, found, err = h.redactor.Text(ctx, h.client, e.Prompt)
		return "prompt", a, found, err
	case hook.PreToolUse:
		a.Input, found, err = h.redactor.Apply(ctx, h.client, e.Input)
		return "call's input", a, found, err
	case hook.PostToolUse:
		a.Result, found, err = h.redactor.Apply(ctx, h.client, e.Result)
		return "result", a, found, err
	default:
		a.Result, found, err = h.redactor.Apply(ctx, h.client, hook.Text(e.Error))
		return "error", a, found, err
	}
}
