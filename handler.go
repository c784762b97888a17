package tenter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/tenter/tenter/internal/hook"
)

// Handler answers for a [Hook], and may be called for several events at once. An
// error, a panic or a timeout is a failure of that hook. ctx ends at the timeout;
// a handler that goes on is left running, and its answer is dropped.
type Handler func(ctx context.Context, event Event) (Answer, error)

// Answer is what one hook says. The zero value is no objection, and an empty
// field changes nothing. The fields are those of a [Decision].
type Answer struct {
	Verdict Verdict `json:"decision,omitzero"`
	// Reason is needed at Stop, where a block without one is no objection.
	Reason string `json:"reason,omitzero"`
	// Approve needs [Hook.CanApprove].
	Approve        bool            `json:"-"`
	Context        string          `json:"additionalContext,omitzero"`
	Prompt         string          `json:"modifiedPrompt,omitzero"`
	Input          json.RawMessage `json:"modifiedParameters,omitzero"`
	Result         json.RawMessage `json:"modifiedResult,omitzero"`
	SuppressOutput bool            `json:"suppressOutput,omitzero"`
	Handling       Handling        `json:"errorHandling,omitzero"`
	RetryCount     int             `json:"retryCount,omitzero"`
	Notification   string          `json:"userNotification,omitzero"`
}

// internal goes by way of JSON, so that one parser checks the answers of every hook.
func (a *Answer) internal() (hook.Answer, error) {
	data, err := encode(a)
	if err != nil {
		return hook.Answer{}, fmt.Errorf("in the Input or Result of its answer, %w", err)
	}
	answer, err := hook.ParseAnswer(data)
	answer.Approve = a.Approve && hook.Stricter(answer.Verdict, hook.Allow) == hook.Allow
	return answer, err
}

// function is a Handler as the engine needs it: one that returns when ctx ends.
type function Handler

type outcome struct {
	answer hook.Answer
	err    error
}

func (f function) Handle(ctx context.Context, e *hook.Event) (hook.Answer, error) {
	lent := &loan{transcript: e.Transcript}
	defer lent.end()
	event := publicEvent(e)
	event.Transcript = lent.path

	done := make(chan outcome, 1)
	go f.call(ctx, event, done)
	select {
	case o := <-done:
		return o.answer, o.err
	case <-ctx.Done():
		return hook.Answer{}, ctx.Err()
	}
}

func (f function) call(ctx context.Context, event Event, done chan<- outcome) {
	o := outcome{err: errors.New("its handler ended its goroutine")}
	defer func() {
		if p := recover(); p != nil {
			o = outcome{hook.Answer{Log: string(debug.Stack())}, fmt.Errorf("its handler crashed: %v", p)}
		}
		done <- o
	}()
	answer, err := f(ctx, event)
	if err != nil {
		// Error is the handler's code too, and may panic on a nil pointer.
		o.err = errors.New(err.Error())
		return
	}
	o.answer, o.err = answer.internal()
}

// loan keeps a handler that outlives its timeout away from the session.
type loan struct {
	mu         sync.Mutex
	transcript func() (string, error)
}

func (l *loan) path() (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.transcript == nil {
		return "", errors.New("the transcript is gone: this hook's turn is over")
	}
	return l.transcript()
}

func (l *loan) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.transcript = nil
}
