package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

const (
	// defaultRetries is for a passing error that no hook speaks to, and for a hook that gives no count.
	defaultRetries = 2
	firstPause     = 200 * time.Millisecond
	longestPause   = 5 * time.Second
)

// The values of error_context.
const (
	inModelCall = "model_call"
	inSystem    = "system"
	inUserInput = "user_input"
)

var (
	errSkipped     = errors.New("a hook skipped the step")
	errAborted     = errors.New("a hook ended the session")
	errInterrupted = errors.New("interrupted")
	errHidden      = errors.New("an error, whose text a hook keeps from view")
)

// attempt runs a step outside any tool call. Each failure is an Error event, whose decision says what comes next.
func (s *Session) attempt(ctx context.Context, where string, step func() error) error {
	for retries := 0; ; retries++ {
		if ctx.Err() != nil {
			return errInterrupted
		}
		err := step()
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return errInterrupted
		}
		asked, passing := model.RetryAfter(err), where == inModelCall && model.Recoverable(err)
		// The agent can go on without anything but its model.
		e := &hook.Event{Moment: hook.Error, Error: err.Error(), ErrorContext: where, Recoverable: passing || where != inModelCall}
		d := s.fire(ctx, e, false)
		if err = errors.New(s.Scrub(err.Error())); d.SuppressOutput {
			err = errHidden
		}
		switch {
		case d.Handling == hook.Skip:
			return fmt.Errorf("%w after: %w", errSkipped, err)
		case d.Handling == hook.Abort:
			return fmt.Errorf("%w after: %w", errAborted, err)
		case d.Handling != hook.Retry && !passing:
			return err
		case retries >= cmp.Or(d.RetryCount, defaultRetries):
			return fmt.Errorf("gave up after %d tries: %w", retries+1, err)
		}
		select {
		case <-time.After(max(min(firstPause<<retries, longestPause), asked)):
		case <-ctx.Done():
		}
	}
}

// OutcomeOf says what an error from the session, or from [Start], amounts to.
func OutcomeOf(err error) Outcome {
	out := Outcome{Status: Failed, Reason: err.Error()}
	switch {
	case errors.Is(err, errSkipped):
		out.Status = Skipped
	case errors.Is(err, errAborted), errors.Is(err, errInterrupted):
		out.Status = Aborted
	}
	return out
}
