// Package redact masks sensitive values in the strings of JSON. [Keys] reads
// what to look for, and a [Redactor] does it.
package redact

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenter/tenter/internal/detect"
	"github.com/tenter/tenter/internal/detect/personal"
	"github.com/tenter/tenter/internal/detect/secret"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// Redactor is safe for concurrent use.
type Redactor struct {
	*hook.Redaction
	secrets bool
	kinds   personal.Kinds
	// remote are Azure Language's names for the categories.
	remote []string
}

// New returns the redactor for checked settings.
func New(settings *hook.Redaction) *Redactor {
	r := &Redactor{Redaction: settings, secrets: slices.Contains(settings.Categories, secrets)}
	for _, c := range categories {
		if slices.Contains(settings.Categories, c.name) && c.azure != "" {
			r.kinds |= c.local
			r.remote = append(r.remote, c.azure)
		}
	}
	return r
}

// Found counts the masked values by kind.
type Found map[string]int

// String is like "card (2), ssn (1)".
func (f Found) String() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", kind, f[kind]))
	}
	return strings.Join(parts, ", ")
}

// Note says for the record what was found.
func (f Found) Note() string {
	if len(f) == 0 {
		return "found nothing"
	}
	return "found " + f.String()
}

// Apply returns data with its sensitive values masked, and the rest as it was
// written. Nothing that it returns, the error included, holds such a value.
func (r *Redactor) Apply(ctx context.Context, client service.Client, data hook.JSON) (hook.JSON, Found, error) {
	changed, found, err := r.maskAll(ctx, client, leaves(data))
	if err != nil {
		return "", nil, err
	}
	return replace(data, changed), found, nil
}

// Text is [Redactor.Apply] for plain text.
func (r *Redactor) Text(ctx context.Context, client service.Client, text string) (string, Found, error) {
	changed, found, err := r.maskAll(ctx, client, slices.Values([]leaf{{text: text}}))
	switch {
	case err != nil:
		return "", nil, err
	case len(changed) > 0:
		return changed[0].text, found, nil
	default:
		return text, found, nil
	}
}

// maskAll returns the leaves that it changed.
func (r *Redactor) maskAll(ctx context.Context, client service.Client, all iter.Seq[leaf]) ([]leaf, Found, error) {
	found, remote := Found{}, r.Connection != "" && len(r.remote) > 0
	var kept []leaf
	for l := range all {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if r.mask(&l, r.find(&l), found); l.masked || remote {
			kept = append(kept, l)
		}
	}
	// What was found here is not sent.
	if remote {
		if err := r.maskRemotely(ctx, client, kept, found); err != nil {
			return nil, nil, fmt.Errorf("its check by Azure Language: %w", err)
		}
	}
	return slices.DeleteFunc(kept, func(l leaf) bool { return !l.masked }), found, nil
}

// find takes the name of the member that holds the text as its context.
func (r *Redactor) find(l *leaf) []detect.Span {
	name, text := l.name, l.text
	if r.secrets && l.inSecret {
		return []detect.Span{{End: len(text), Kind: secret.Kubernetes}}
	}
	var spans []detect.Span
	if r.secrets {
		spans = secret.FindNamed(name, text)
	}
	if r.kinds != 0 {
		spans = append(spans, personal.FindNamed(name, text, r.kinds)...)
	}
	if r.KeepTestValues {
		spans = slices.DeleteFunc(spans, func(s detect.Span) bool { return s.TestValue })
	}
	for _, p := range r.Patterns {
		for _, m := range p.FindAll(text, -1) {
			if len(m) > 2 && m[2] >= 0 {
				m = m[2:]
			}
			spans = append(spans, detect.Span{Start: m[0], End: m[1], Kind: p.Name})
		}
	}
	return spans
}

// mask takes spans in any order. Those that overlap become one.
func (r *Redactor) mask(l *leaf, spans []detect.Span, found Found) {
	spans = slices.DeleteFunc(spans, func(s detect.Span) bool { return s.End <= s.Start || isMask(l.text[s.Start:s.End]) })
	if len(spans) == 0 {
		return
	}
	slices.SortStableFunc(spans, func(a, b detect.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var out strings.Builder
	out.Grow(len(l.text))
	done := 0
	for i := 0; i < len(spans); {
		s := spans[i]
		for i++; i < len(spans) && spans[i].Start < s.End; i++ {
			s.End = max(s.End, spans[i].End)
		}
		out.WriteString(l.text[done:s.Start])
		out.WriteString(r.maskFor(s.Kind, l.text[s.Start:s.End]))
		done = s.End
		found[s.Kind]++
	}
	out.WriteString(l.text[done:])
	l.text, l.masked = out.String(), true
}

const labelStart = "[REDACTED:"

// maskFor keeps the line breaks of a value, so that the lines after it keep their numbers.
func (r *Redactor) maskFor(kind, value string) string {
	breaks := strings.Count(value, "\n")
	if r.Asterisks {
		return strings.Repeat("*", utf8.RuneCountInString(value)-breaks) + strings.Repeat("\n", breaks)
	}
	return labelStart + kind + "]" + strings.Repeat("\n", breaks)
}

// isMask keeps a second pass from changing anything.
func isMask(text string) bool {
	return strings.Trim(text, "*") == "" || strings.HasPrefix(text, labelStart) && strings.IndexByte(text, ']') == len(text)-1
}
