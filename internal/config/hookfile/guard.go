package hookfile

import (
	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/guard"
	"github.com/tenter/tenter/internal/hook"
)

var guardKeys = document.Keys[*draft]{
	{Name: "disable", Read: func(d *draft, f document.Field) { d.Guard.Rules = append(d.Guard.Rules, guard.ReadDisabled(f)...) }},
	{Name: "rules", Read: func(d *draft, f document.Field) { d.Guard.Rules = append(d.Guard.Rules, guard.ReadRules(f)...) }},
	{Name: "disposable", Read: func(d *draft, f document.Field) { d.Guard.Disposable = guard.ReadNames(f) }},
}

func finishGuard(d *draft) {
	if d.Moment != hook.PreToolUse {
		d.entry.Get("type").Fail("a guard judges a tool call before it runs, and this is "+d.Moment.Name, "Move the hook to PreToolUse.")
	}
}
