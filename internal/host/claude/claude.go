// Package claude is the adapter for Claude Code. Start with [New].
package claude

import (
	"context"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/copilot"
)

const (
	name  = "claude"
	title = "Claude Code"
)

var events = host.Events{
	{Name: "SessionStart", Moment: hook.SessionStart},
	{Name: "UserPromptSubmit", Moment: hook.UserPromptSubmit},
	{Name: "PreToolUse", Moment: hook.PreToolUse},
	{Name: "PostToolUse", Moment: hook.PostToolUse},
	{Name: "PostToolUseFailure", Moment: hook.PostToolUseFailure},
	{Name: "StopFailure", Moment: hook.Error},
	{Name: "Stop", Moment: hook.Stop},
	{Name: "SessionEnd", Moment: hook.SessionEnd},
}

type adapter struct {
	// guest answers when it is Copilot that runs the hooks in Claude Code's settings.
	guest host.Adapter
}

// New returns the adapter.
func New() host.Adapter { return &adapter{guest: copilot.NewGuest()} }

func (*adapter) Name() string { return name }

func (*adapter) Moment(event string) *hook.Moment { return events.Moment(event) }

func (a *adapter) Answer(ctx context.Context, r *host.Request, judge host.Judge) ([]byte, error) {
	if copilot.IsGuest(r.Payload) {
		return a.guest.Answer(ctx, r, judge)
	}
	m, payload, err := events.Read(r)
	if err != nil {
		return nil, err
	}
	e, x, err := decode(r.Event, m, payload)
	if err != nil {
		return nil, err
	}
	r.Stamp(e, name)
	d := judge(ctx, e, x.fit)
	return x.encode(&d), nil
}

func (a *adapter) Refuse(r *host.Request, cause string) []byte {
	if copilot.IsGuest(r.Payload) {
		return a.guest.Refuse(r, cause)
	}
	payload := hook.JSON(r.Payload)
	x := exchange{event: r.Event, moment: events.Moment(r.Event)}
	if x.moment == hook.PostToolUse {
		x.result = newResult(payload.Get("tool_name").Str, hook.JSON(payload.Get("tool_response").Raw))
	}
	d := x.moment.Refusal(cause)
	x.fit(&d)
	return x.encode(&d)
}

func (a *adapter) Pass(r *host.Request, notice string) []byte {
	if copilot.IsGuest(r.Payload) {
		return a.guest.Pass(r, notice)
	}
	return host.Encode(reply{SystemMessage: notice})
}

func (*adapter) Limits() []string {
	return append(host.CommonLimits(title),
		title+" reports a shell command that exits with an error as a failed call, so its output cannot be masked.",
		title+" cannot rewrite a prompt: a prompt that a hook changes is blocked, and the user is shown the changed one.",
		title+" takes a new result only in the tool's own shape: a replacement that does not fit it withholds the result.",
		title+` runs no hook of the user's under --bare, or where a project or an administrator sets "disableAllHooks" or "allowManagedHooksOnly".`,
	)
}
