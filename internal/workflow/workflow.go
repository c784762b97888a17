// Package workflow reads and runs workflows: named lists of steps that hooks
// and agents share. The table kinds lists the steps. [Workflow.Faults] says
// whether one fits its use, and [Workflow.Answer] and [Workflow.Call] run it.
package workflow

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// Workflow is one `kind: Workflow` document. Once read it never changes.
type Workflow struct {
	Name, Description string
	File              string
	Line              int
	// Parameters is the JSON Schema of its arguments as a tool, or empty.
	Parameters hook.JSON
	// ReadOnly is its author's word that it changes nothing.
	ReadOnly bool

	schema *schema
	steps  []*step
	// all has the steps at every depth.
	all []*step
}

var workflowKeys = document.Keys[*Workflow]{
	{Name: "description", Read: func(w *Workflow, f document.Field) { w.Description = f.Trimmed() }},
	{Name: "readOnly", Read: func(w *Workflow, f document.Field) { w.ReadOnly = f.Bool() }},
	{Name: "parameters", Read: readParameters},
	{Name: "steps", Read: func(w *Workflow, f document.Field) { w.steps = (&reader{workflow: w}).steps(f) }},
}

// Read takes one field of a workflow's document, and reports whether it knows the key.
func (w *Workflow) Read(f document.Field) bool { return workflowKeys.ReadField(w, f) }

// Keys lists what [Workflow.Read] knows.
func (w *Workflow) Keys() []string { return workflowKeys.Names() }

// Finish reports what the document lacks.
func (w *Workflow) Finish(body document.Field) {
	if steps := body.Get("steps"); len(steps.Items()) == 0 {
		steps.Fail("a workflow needs steps", "Add steps:, with a list that ends in - respond:.")
	}
}

func readParameters(w *Workflow, f document.Field) {
	if f.Get("type").Peek() != "object" {
		f.Fail("parameters must be a JSON Schema with type: object", "Write type: object, and each argument under properties.")
		return
	}
	w.Parameters, w.schema = hook.JSON(f.JSON()), readSchema(f)
}

// Answer runs the workflow as a hook. The answer's Work is set on an error too.
func (w *Workflow) Answer(ctx context.Context, client service.Client, e *hook.Event) (hook.Answer, error) {
	var answer hook.Answer
	r, err := w.run(ctx, client, e)
	if err == nil {
		answer = r.answer
	}
	answer.Work = &hook.Work{Steps: r.record}
	return answer, err
}

// Call runs the workflow as a tool, on the event of the call. One that gives no result gives {}.
func (w *Workflow) Call(ctx context.Context, client service.Client, e *hook.Event) (hook.JSON, []hook.Step, error) {
	if w.schema != nil {
		if err := w.schema.check(cmp.Or(e.Input, "{}")); err != nil {
			return "", nil, fmt.Errorf("the arguments do not fit the parameters of %s: %w", w.Name, err)
		}
	}
	r, err := w.run(ctx, client, e)
	if err != nil {
		return "", r.record, err
	}
	return cmp.Or(r.result, "{}"), r.record, nil
}
