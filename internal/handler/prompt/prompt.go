// Package prompt handles prompt hooks, in which a model judges the event.
package prompt

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
	"github.com/tenter/tenter/internal/quote"
)

// Handler runs one prompt hook. It is safe for concurrent use.
type Handler struct {
	hook     *hook.Hook
	format   format
	endpoint model.Endpoint
	client   *model.Client
	// err is why there is no client. The hook fails with it whenever it runs.
	err error
}

// New returns the handler of a prompt hook. variable looks up the model's key.
func New(h *hook.Hook, models model.Catalog, variable func(string) (string, bool)) *Handler {
	handler := &Handler{hook: h, format: formatAt(h.Moment)}
	handler.endpoint, handler.err = models.Resolve(h.Model)
	if handler.err == nil {
		handler.client, handler.err = model.New(handler.endpoint, variable)
	}
	return handler
}

// Handle asks the model. The answer holds the work that was done, beside an error too.
func (h *Handler) Handle(ctx context.Context, e *hook.Event) (hook.Answer, error) {
	if h.err != nil {
		return hook.Answer{}, h.err
	}
	c, err := h.converse(e)
	if err != nil {
		return hook.Answer{}, err
	}
	answer, err := c.run(ctx)
	if answer.Verdict != hook.Allow && e.Moment == hook.PostToolUse {
		// The agent reads the reason in place of the result.
		hidden := quote.Hidden{Blocked: e.Result.Text()}
		quotes := hidden.In(answer.Reason, answer.Context)
		answer.Reason, answer.Context = quotes.Remove(answer.Reason), quotes.Remove(answer.Context)
	}
	if err == nil && answer.Verdict == hook.Allow {
		h.distrustPartialView(&answer, c.event)
	}
	answer.Approve, answer.SuppressOutput, answer.Work = false, false, &c.work
	return answer, err
}

// distrustPartialView keeps padding from carrying something past the judge: what it allowed
// without seeing all of it does not pass, unless a failure of the hook would.
func (h *Handler) distrustPartialView(answer *hook.Answer, event view) {
	if !h.hook.Moment.Gate && h.hook.Moment != hook.PostToolUse || h.hook.OnFailure() == hook.Allow {
		return
	}
	for _, field := range h.hook.Moment.Fields {
		if slices.Contains(event.cut, field.Name) {
			answer.Verdict = hook.Ask
			answer.Reason = fmt.Sprintf("The model that judges saw only the start and the end of %s: the event is over %d bytes. "+
				"Send less at a time, or raise maxEventBytes under models in config.yaml.", field.Name, h.endpoint.MaxEventBytes)
		}
	}
}
