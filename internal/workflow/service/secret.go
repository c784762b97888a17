package service

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/scrub"
)

// A secret shorter than this is masked only as a whole word.
const shortSecret = 8

// secretName fits a header or query key that carries a credential. Power
// Automate's is sig, and Azure Functions' is code.
var secretName = regexp.MustCompile(`(?i)^code$|sig(nature)?$|key$|token$|secret$|password$|authorization$`)

// secrets are the spellings of the credentials that one call sends. Unlike a
// [scrub.Scrubber] they mask nothing else, since a reply is data to work on.
type secrets []string

func (t *target) addSecret(value string) {
	for _, spelling := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
		if spelling != "" && !slices.Contains(t.secrets, spelling) {
			t.secrets = append(t.secrets, spelling)
		}
	}
}

// addIfSecret passes over short values, such as that of ?key=name, which masking would take out of replies.
func (t *target) addIfSecret(name string, values ...string) {
	for _, value := range values {
		if name == "sig" || len(value) >= shortSecret && secretName.MatchString(name) {
			t.addSecret(value)
		}
	}
}

func (s secrets) inText(text string) string {
	for _, secret := range s {
		switch {
		case len(secret) >= shortSecret:
			text = strings.ReplaceAll(text, secret, scrub.Mask)
		case strings.Contains(text, secret):
			word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "")) + `(\W|$)`)
			text = word.ReplaceAllString(text, "${1}"+scrub.Mask+"${2}")
		}
	}
	return text
}

// inJSON masks valid JSON value by value, since an escape can spell a secret in many ways.
func (s secrets) inJSON(data string) string {
	var out strings.Builder
	done := 0
	dec := jsontext.NewDecoder(strings.NewReader(data), jsontext.AllowInvalidUTF8(true))
	for len(s) > 0 {
		if kind := dec.PeekKind(); kind != '"' && kind != '0' {
			if _, err := dec.ReadToken(); err != nil {
				break
			}
			continue
		}
		raw, err := dec.ReadValue()
		if err != nil {
			break
		}
		text := hook.JSON(raw).Text()
		if masked := s.inAny(text, raw.Kind() == '"'); masked != text {
			end := int(dec.InputOffset())
			out.WriteString(data[done:end-len(raw)] + string(hook.Text(masked)))
			done = end
		}
	}
	return out.String() + data[done:]
}

// inAny looks inside text that is JSON too, as an echo of a request often is.
func (s secrets) inAny(text string, mayNest bool) string {
	if mayNest && strings.Contains(text, `\`) && isJSON(text) {
		return s.inJSON(text)
	}
	return s.inText(text)
}

func isJSON(text string) bool { return jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true)) }
