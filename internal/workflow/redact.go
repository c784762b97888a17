package workflow

import (
	"context"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/redact"
)

// masking is a redact step.
type masking struct {
	redactor *redact.Redactor
	value    value
	as       string
}

func readRedact(r *reader, entry document.Field) action {
	f, as := entry.Get("redact"), entry.Get("as")
	if !f.Get("value").IsSet() || !as.IsSet() {
		f.Fail("a redact step needs value, and as beside it", "Write value: ${prompt} under redact, and as: NAME for the masked value.")
		return nil
	}
	settings := &hook.Redaction{}
	for _, key := range f.Fields() {
		if key.Name != "value" && !redact.Keys.ReadField(settings, key) {
			key.FailUnknown("key", append(redact.Keys.Names(), "value"))
		}
	}
	redact.Finish(settings, f)
	if settings.Connection != "" {
		r.need(f.Get("connection"), connection(settings.Connection))
	}
	m := &masking{redactor: redact.New(settings), value: r.value(f.Get("value"))}
	m.as = r.define(as, as.Trimmed())
	return m
}

func (m *masking) do(ctx context.Context, r *run) (string, error) {
	data, err := m.value.Eval(ctx, r.vars)
	if err != nil {
		return "", err
	}
	masked, found, err := m.redactor.Apply(ctx, r.client, data)
	if err != nil {
		return "", err
	}
	r.vars.Set(m.as, masked)
	return found.Note(), nil
}
