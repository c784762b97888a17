package copilotsdk

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	copilot "github.com/github/copilot-sdk/go"
	jsonv2 "github.com/go-json-experiment/json"

	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	adapter "github.com/tenter/tenter/internal/host/copilot"
)

// bridge passes the SDK's callbacks through the adapter for Copilot CLI, which is
// the program behind the SDK and reads and writes the same JSON.
type bridge struct {
	engine   *app.Shared
	adapter  host.Adapter
	caller   hook.Caller
	env      map[string]string
	metadata hook.JSON
	notify   func(sessionID, message string)
}

// callback returns the SDK's handler for one of Copilot's events.
func callback[In, Out any](b *bridge, event string) func(In, copilot.HookInvocation) (*Out, error) {
	return func(input In, invocation copilot.HookInvocation) (*Out, error) {
		r := &host.Request{Event: event, Env: b.env, Caller: b.caller}
		var (
			output *Out
			notice string
		)
		err := caught(func() error {
			reply, err := b.answer(r, input)
			if err == nil {
				output, notice, err = decode[Out](reply)
			}
			return err
		})
		if err != nil {
			// A refusal holds only texts, so it always decodes.
			output, notice, _ = decode[Out](b.refuse(r, invocation.SessionID, err))
		}
		b.tell(invocation.SessionID, notice)
		return output, nil
	}
}

// caught turns a panic into an error.
func caught(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it crashed: %v", p)
		}
	}()
	return f()
}

func (b *bridge) answer(r *host.Request, input any) (reply []byte, err error) {
	// This undoes the SDK's escaping of HTML, which would hide && from a script that searches its input.
	if r.Payload, err = jsonv2.Marshal(input); err != nil {
		return nil, err
	}
	return b.adapter.Answer(context.Background(), r, b.judge)
}

func (b *bridge) judge(ctx context.Context, e *hook.Event, fit func(*hook.Decision)) hook.Decision {
	e.Host, e.Metadata = Host, b.metadata
	// With an error, the decision is a refusal that names it.
	d, _ := b.engine.Judge(ctx, e, func(d *hook.Decision) {
		fit(d)
		if d.SuppressOutput {
			d.Notify("A hook asked to suppress this output, but the Copilot SDK passes it to the program all the same.")
		}
	})
	return d
}

func (b *bridge) refuse(r *host.Request, sessionID string, cause error) []byte {
	e := &hook.Event{Moment: b.adapter.Moment(r.Event), Host: Host, Session: sessionID, Caller: b.caller}
	// What crashed the event may crash its record too. It is refused either way.
	_ = caught(func() error {
		b.engine.Refuse(e, cause)
		return nil
	})
	return b.adapter.Refuse(r, cause.Error())
}

func (b *bridge) tell(sessionID, notice string) {
	if notice == "" {
		return
	}
	err := caught(func() error {
		b.notify(sessionID, notice)
		return nil
	})
	if err != nil {
		slog.Error(notice, "session", sessionID, "notify", err)
	}
}

func decode[Out any](reply []byte) (output *Out, notice string, err error) {
	notice, object := adapter.SplitReply(reply)
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	output = new(Out)
	return output, notice, decoder.Decode(output)
}
