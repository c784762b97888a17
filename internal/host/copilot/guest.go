package copilot

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
)

// guest is the adapter for Copilot when it runs the hooks in Claude Code's settings.
type guest struct{ adapter }

// NewGuest returns the adapter for the payloads that [IsGuest] picks out, whose
// events have Claude Code's names. It judges those that Tenter's own entry in
// Copilot's settings does not, so that each is judged once.
func NewGuest() host.Adapter { return &guest{} }

// IsGuest reports whether a payload for one of Claude Code's hooks comes from
// Copilot. Variables cannot tell, since an agent inherits those of the one that
// started it. The payload may be broken.
func IsGuest(payload []byte) bool {
	has := func(key string) bool { return gjson.GetBytes(payload, key).Exists() }
	// Claude Code names its transcript early in every payload, Copilot only at Stop.
	if has("transcript_path") && gjson.GetBytes(payload, "hook_event_name").Str != "Stop" {
		return false
	}
	return has("timestamp") && !slices.ContainsFunc([]string{"permission_mode", "prompt_id", "tool_use_id"}, has)
}

func (g *guest) Answer(ctx context.Context, r *host.Request, judge host.Judge) ([]byte, error) {
	own, needed := adopt(r)
	if !needed {
		return []byte(host.NoObjection), nil
	}
	return g.adapter.Answer(ctx, own, judge)
}

func (g *guest) Refuse(r *host.Request, cause string) []byte {
	own, needed := adopt(r)
	if !needed || g.Moment(own.Event) == nil {
		return []byte(host.NoObjection)
	}
	return g.adapter.Refuse(own, cause)
}

// adopt returns the request under Copilot's name for its event, and whether
// nothing else will judge it. In doubt, twice is better than never.
func adopt(r *host.Request) (own *host.Request, needed bool) {
	m := hook.MomentNamed(r.Event)
	i := slices.IndexFunc(events, func(e host.Event) bool { return e.Moment == m })
	if i < 0 {
		return r, true
	}
	renamed := *r
	renamed.Event = events[i].Name
	return &renamed, !r.Caller.Local || !settings.Runs(host.Machine{Getenv: r.Getenv}, renamed.Event)
}
