package hookfile

import (
	"slices"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/redact"
)

var redactKeys = func() document.Keys[*draft] {
	keys := document.Keys[*draft]{
		{Name: "action", Read: func(d *draft, f document.Field) { d.Redaction.Block = f.Choice("mask", "block") == "block" }},
	}
	for _, key := range redact.Keys {
		keys = append(keys, document.Key[*draft]{Name: key.Name, Read: func(d *draft, f document.Field) { key.Read(&d.Redaction, f) }})
	}
	return keys
}()

func finishRedact(d *draft) {
	redact.Finish(&d.Redaction, d.entry)
	d.Endpoint.Connection = d.Redaction.Connection
	rewriting := slices.Concat(
		hook.MomentNames(hook.MayRewritePrompt), hook.MomentNames(hook.MayRewriteInput), hook.MomentNames(hook.MayRewriteResult))
	if !slices.Contains(rewriting, d.Moment.Name) {
		d.entry.Get("type").Fail("nothing can be masked at "+d.Moment.Name, "Move the hook to "+document.Or(rewriting)+".")
	}
}
