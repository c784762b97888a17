// Package copilot is the adapter for GitHub Copilot CLI. Start with [New].
package copilot

import (
	"context"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
)

const (
	name  = "copilot"
	title = "Copilot CLI"
)

var events = host.Events{
	{Name: "sessionStart", Moment: hook.SessionStart},
	{Name: "userPromptSubmitted", Moment: hook.UserPromptSubmit},
	{Name: "preToolUse", Moment: hook.PreToolUse},
	{Name: "postToolUse", Moment: hook.PostToolUse},
	{Name: "postToolUseFailure", Moment: hook.PostToolUseFailure},
	{Name: "errorOccurred", Moment: hook.Error},
	{Name: "agentStop", Moment: hook.Stop},
	{Name: "sessionEnd", Moment: hook.SessionEnd},
}

type adapter struct {
	lineage lineage
	program Program
}

// New returns the adapter.
func New() host.Adapter { return &adapter{} }

func (*adapter) Name() string { return name }

func (*adapter) Moment(event string) *hook.Moment { return events.Moment(event) }

func (a *adapter) Answer(ctx context.Context, r *host.Request, judge host.Judge) ([]byte, error) {
	m, object, err := events.Read(r)
	if err != nil {
		return nil, err
	}
	p := readPayload(object)
	e, err := p.event(m)
	if err != nil {
		return nil, err
	}
	e.Session = a.lineage.root(e.Session, p.parent.Str)
	r.Stamp(e, name)

	var d hook.Decision
	switch {
	case m.Tool:
		d, err = a.judgeCall(ctx, r, p, e, judge)
	case m == hook.Stop && !e.Subagent:
		d = judgeStop(ctx, p, e, judge)
	default:
		d = judge(ctx, e, func(d *hook.Decision) { fit(m, d) })
	}
	if err != nil {
		return nil, err
	}
	return encode(m, &d), nil
}

func (*adapter) Refuse(r *host.Request, cause string) []byte {
	m := events.Moment(r.Event)
	d := m.Refusal(cause)
	fit(m, &d)
	return encode(m, &d)
}

func (*adapter) Pass(_ *host.Request, notice string) []byte {
	return append(progress(notice), host.NoObjection...)
}

func (*adapter) Limits() []string {
	return append(host.CommonLimits(title),
		title+" cannot hide the text of a failed file or MCP tool, or stop before the model reads it: the user is told. Shell output is not affected.",
		title+" lets a hook's approval override its own deny rules, so Tenter never approves there: its permission prompt stays.",
		title+" does not name the agent chosen with --agent: set TENTER_AGENT for a custom agent's hooks to run.",
		title+" drops a hook's changes to a call when it asks the user: a call that is both changed and asked about is blocked.",
		"In an apply_patch call a hook can change a file's path or a new file's content: any other change blocks the call.",
	)
}
