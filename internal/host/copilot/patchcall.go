package copilot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
)

const patchTool = "apply_patch"

// judgePatch has each file of a patch judged as a Write or an Edit of its own,
// so that a rule on file_path holds, and combines the decisions.
func judgePatch(ctx context.Context, args gjson.Result, call *hook.Event, judge host.Judge) (hook.Decision, error) {
	if args.Type != gjson.String {
		return hook.Decision{}, errors.New("the toolArgs of apply_patch must be the text of a patch")
	}
	p, err := parsePatch(args.Str)
	if err != nil {
		return hook.Decision{}, err
	}
	// The files share one deadline, since Copilot's limit is on the whole call.
	ctx, cancel := context.WithTimeout(ctx, hook.EventDeadline)
	defer cancel()

	all := verdicts{Decision: hook.Decision{Verdict: hook.Allow}}
	for i := range p.sections {
		s, e := &p.sections[i], *call
		e.HostTool, e.Extra = patchTool, slices.Clone(e.Extra)
		e.Tool, e.Input = s.call(e.Cwd)
		d := judge(ctx, &e, func(d *hook.Decision) {
			fit(e.Moment, d)
			all.fit(d, s, e.Cwd)
		})
		if d.Result != "" {
			call.SetResult(d.Result)
		}
		all.add(&d)
	}
	if all.rewritten && all.Verdict != hook.Block {
		all.Input = hook.Text(p.String())
	}
	return all.Decision, nil
}

// verdicts is the decision on the files of a patch so far.
type verdicts struct {
	hook.Decision
	rewritten bool
}

// fit changes a section as a decision asks, or blocks where that cannot be done.
func (all *verdicts) fit(d *hook.Decision, s *section, cwd string) {
	if d.Input != "" {
		changed, ok := s.rewritten(d.Input, cwd)
		if !ok {
			d.Object(hook.Block, "A hook changed the edit of "+s.path+" in a way that cannot be put back into the patch.")
			d.Notify("A hook's change does not fit " + title + "'s apply_patch, so Tenter blocked the call.")
			return
		}
		*s, all.rewritten = changed, true
	}
	if all.rewritten && hook.Stricter(all.Verdict, d.Verdict) == hook.Ask {
		refuseAskWithRewrite(d)
	}
}

func (all *verdicts) add(d *hook.Decision) {
	all.Result = cmp.Or(d.Result, all.Result)
	all.Object(d.Verdict, d.Reason)
	all.Context = hook.JoinLines(all.Context, d.Context)
	all.SuppressOutput = all.SuppressOutput || d.SuppressOutput
	all.Hooks = append(all.Hooks, d.Hooks...)
	all.Notify(d.Notification)
}
