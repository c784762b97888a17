// Package workflow handles hooks that run a workflow.
package workflow

import (
	"context"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow"
	"github.com/tenter/tenter/internal/workflow/service"
)

// Handler runs one hook's workflow.
type Handler struct {
	workflow *workflow.Workflow
	client   service.Client
	fault    error
}

// New returns a handler for w, or one that always fails with fault if that is not nil.
func New(w *workflow.Workflow, client service.Client, fault error) Handler {
	return Handler{w, client, fault}
}

// Handle gives what the workflow responds, and its steps.
func (h Handler) Handle(ctx context.Context, e *hook.Event) (hook.Answer, error) {
	if h.fault != nil {
		return hook.Answer{}, h.fault
	}
	return h.workflow.Answer(ctx, h.client, e)
}
