package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// action is what a step does.
type action interface {
	// do returns a note for the record. Neither it nor the error may hold data.
	do(ctx context.Context, r *run) (note string, err error)
}

// run is one pass through a workflow.
type run struct {
	client service.Client
	vars   *expr.Vars
	record []hook.Step

	responded bool
	answer    hook.Answer
	result    hook.JSON
}

// stepError is the failure of one step.
type stepError struct {
	step  string
	cause error
}

func (e *stepError) Error() string { return fmt.Sprintf("step %q: %v", e.step, e.cause) }

func (w *Workflow) run(ctx context.Context, client service.Client, e *hook.Event) (*run, error) {
	r := &run{client: client, vars: expr.NewVars(e)}
	if err := r.steps(ctx, w.steps); err != nil {
		return r, fmt.Errorf("workflow %q, %w", w.Name, err)
	}
	return r, nil
}

// steps fails only with a [stepError].
func (r *run) steps(ctx context.Context, steps []*step) error {
	for _, s := range steps {
		if err := r.step(ctx, s); err != nil || r.responded {
			return err
		}
	}
	return nil
}

func (r *run) step(ctx context.Context, s *step) error {
	// Its place is taken first, so that it stands before the steps inside it.
	place, start := len(r.record), time.Now()
	r.record = append(r.record, hook.Step{Name: s.name, Kind: s.kind})
	note, err := "", ctx.Err()
	if err == nil {
		note, err = s.action.do(ctx, r)
	}
	entry := &r.record[place]
	entry.Note, entry.MS = strings.Trim(note+"; "+s.note, "; "), hook.Milliseconds(time.Since(start))
	if err == nil || errors.As(err, new(*stepError)) {
		return err
	}
	if ctx.Err() != nil {
		err = errors.New("the workflow's time ran out")
	}
	entry.Error = err.Error()
	return &stepError{s.name, err}
}
