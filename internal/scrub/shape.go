package scrub

import (
	"strings"

	"github.com/tenter/tenter/internal/detect/personal"
	"github.com/tenter/tenter/internal/detect/secret"
)

// reach is how far past a cut the text is read, to recognise a secret that lies across it.
const reach = 8 << 10

// neverStored are the personal data that the starter hooks mask in a result. The
// call that prints one may hold it too, and is recorded before any hook sees the result.
const neverStored = personal.Card | personal.IBAN | personal.SSN

func personalData(name, text string) (spans []span) {
	for _, found := range personal.FindNamed(name, text, neverStored) {
		if !found.TestValue {
			spans = append(spans, span{found.Start, found.End})
		}
	}
	return spans
}

// shaped returns whatever looks like a secret, up to limit and a little beyond. The text's name may be empty.
func shaped(name, text string, limit int) (spans []span) {
	text = text[:min(len(text), limit+reach)]
	spans = personalData(name, text)
	for _, found := range secret.SuspectNamed(name, text) {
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
