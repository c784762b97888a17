package scrub

import (
	"strings"

	"github.com/tenter/tenter/internal/detect/secret"
)

// reach is how far past a cut the text is read, to recognise a secret that lies across it.
const reach = 8 << 10

// shaped returns whatever looks like a secret, up to limit and a little beyond.
func shaped(text string, limit int) (spans []span) {
	for _, found := range secret.Suspect(text[:min(len(text), limit+reach)]) {
		s := span{found.Start, found.End}
		if found.Kind == secret.PrivateKey {
			s = keyBody(text, s)
		}
		spans = append(spans, s)
	}
	return spans
}

// keyBody leaves out a key's BEGIN and END lines, which tell a reader what was there.
func keyBody(text string, key span) span {
	const dashes = "-----"
	block, ok := strings.CutPrefix(text[key.start:key.end], dashes+"BEGIN")
	if !ok {
		return key
	}
	_, body, _ := strings.Cut(block, dashes)
	key.start = key.end - len(body)
	if i := strings.LastIndex(body, dashes+"END"); i >= 0 && strings.HasSuffix(body, dashes) {
		key.end = key.start + i
	}
	return key
}
