// Package prompt handles prompt hooks, in which a model judges the event.
package prompt

import (
	"context"
	"fmt"

	"github.com/tenter/tenter/internal/hook"
)

// Handler stands for a prompt hook.
type Handler struct{ model string }

// New returns the handler of a prompt hook.
func New(h *hook.Hook) Handler { return Handler{h.Model} }

// Handle fails, since config.yaml has no way to name a model.
func (h Handler) Handle(context.Context, *hook.Event) (hook.Answer, error) {
	return hook.Answer{}, fmt.Errorf("no model configured for %s", h.model)
}
