package scrub

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/hook"
)

// JSON masks the secrets in every string of data, and keeps its shape.
func (s *Scrubber) JSON(data hook.JSON) hook.JSON {
	if data == "" {
		return ""
	}
	var out bytes.Buffer
	// Two keys can be masked to the same text.
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	dec := jsontext.NewDecoder(bytes.NewBufferString(string(data)), lenient...)
	enc := jsontext.NewEncoder(&out, lenient...)
	key := ""
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return hook.Text(s.Text(string(data)))
		}
		kind, count := dec.StackIndex(dec.StackDepth())
		member := key
		key = ""
		if token.Kind() == '"' {
			text := token.String()
			if kind == '{' && count%2 == 1 {
				key = text
			} else if text != "" && isSecretKey(member) {
				text = Mask
			}
			token = jsontext.String(s.Text(text))
		}
		if enc.WriteToken(token) != nil {
			return hook.Text(s.Text(string(data)))
		}
		if dec.StackDepth() == 0 {
			return hook.JSON(bytes.TrimSpace(out.Bytes()))
		}
	}
}

func isSecretKey(name string) bool {
	if len(name) < len("token") || len(name) > 100 {
		return false
	}
	// The pattern is slow, and most names do not end as its words do.
	switch n := len(name); pair(name[n-2], name[n-1]) {
	case pair('r', 'd'), pair('w', 'd'), pair('e', 't'), pair('e', 'n'), pair('e', 'y'), pair('o', 'n'):
		return secretKey().MatchString(name)
	default:
		return false
	}
}
