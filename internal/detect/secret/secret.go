// Package secret finds credentials in text: by gitleaks' rules, which it reads from
// that module on first use, and by its own for passwords. Start with [Find].
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tenter/tenter/internal/detect"
)

// PrivateKey is the kind of a PEM block, whose span includes its BEGIN and END lines.
const PrivateKey = "private-key"

// Kubernetes is the kind of a value in a Secret's data.
const Kubernetes = "kubernetes-secret"

// Find returns the secrets in text, in order and not overlapping. The kind of each
// is the id of its rule. It is safe for concurrent use, and takes linear time.
func Find(text string) []detect.Span { return merge(text, search(text, false, 0)) }

// Suspect is [Find] for text that no model reads, where a false alarm costs little:
// it also returns whatever is merely named or shaped like a secret.
func Suspect(text string) []detect.Span { return merge(text, search(text, true, 0)) }

// FindNamed is [Find] for the value of a member with this name.
func FindNamed(name, text string) []detect.Span { return named(Find, name, text) }

// SuspectNamed is [Suspect] for the value of a member with this name.
func SuspectNamed(name, text string) []detect.Span { return named(Suspect, name, text) }

// named shows a short value to find as an assignment, which is how many secrets are known.
// A name that no rule cares for would only hide where the value's line starts and ends.
func named(find func(string) []detect.Span, name, text string) []detect.Span {
	const longestAssigned = 4 << 10
	if len(text) < shortestPassword || len(name)+len(text) > longestAssigned || !rules().keywords.occursIn(name) || strings.Contains(text, "\n") {
		return find(text)
	}
	quote := `"`
	if strings.Contains(text, quote) {
		if quote = "'"; strings.Contains(text, quote) {
			return find(text)
		}
	}
	before := `"` + name + `": ` + quote
	spans := find(before + text + quote)
	for i := range spans {
		spans[i].Start = max(spans[i].Start-len(before), 0)
		spans[i].End = min(spans[i].End-len(before), len(text))
	}
	return slices.DeleteFunc(spans, func(s detect.Span) bool { return s.End <= s.Start })
}

// hit is a secret, and the rule that found it.
type hit struct {
	extent
	rule *rule
}

// scan is the state of one pass over one text.
type scan struct {
	finding
	hits []hit
	// tried holds, for each rule, the first position where it has not been tried.
	tried []int32
	// sign and assigned are the last answer of assignsAt.
	sign     int
	assigned bool
}

var scans = sync.Pool{New: func() any { return &scan{tried: make([]int32, rules().count)} }}

// search returns the hits in text and in what it encodes, in no order.
func search(text string, eager bool, depth int) []hit {
	if len(text) < shortestText {
		return nil
	}
	set, s := rules(), scans.Get().(*scan)
	s.text, s.eager = text, eager
	for at, word := range set.keywords.all(text) {
		for _, r := range set.byKeyword[word] {
			if at >= int(s.tried[r.rank]) && (eager || !r.eagerOnly) {
				r.try(s, at)
			}
		}
	}
	hits := s.hits
	clear(s.tried)
	*s = scan{tried: s.tried}
	scans.Put(s)
	if depth == deepestEncoding {
		return hits
	}
	d := decode(text)
	for _, h := range search(string(d.out), eager, depth+1) {
		if source := d.source(h.extent); source.end > source.start {
			hits = append(hits, hit{source, h.rule})
		}
	}
	return hits
}

// shortestText is the shortest that can hold a secret and the sign that it is one.
const shortestText = 8

// merge joins hits that overlap, under the id of the most specific rule.
func merge(text string, hits []hit) (spans []detect.Span) {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Compare(a.start, b.start) })
	for i := 0; i < len(hits); {
		h := hits[i]
		for i++; i < len(hits) && hits[i].start < h.end; i++ {
			h.end = max(h.end, hits[i].end)
			if hits[i].rule.rank < h.rule.rank {
				h.rule = hits[i].rule
			}
		}
		spans = append(spans, detect.Span{Start: h.start, End: h.end, Kind: h.rule.id, TestValue: isExample(text[h.start:h.end])})
	}
	return spans
}

// exampleEnds end the keys in vendors' manuals: AWS's two, that of Azure's storage
// emulator, that of Stripe's samples, the token on jwt.io, and HTTP's "open sesame".
var exampleEnds = []string{
	"EXAMPLE", "EXAMPLEKEY", "K1SZFPTOtr/KBHBeksoGMGw==", "HqLyjWDarjtT1zdp7dc", "POk6yJV_adQssw5c",
	"ZGRpbjpvcGVuIHNlc2FtZQ==", "ZGRpbjpvcGVuc2VzYW1l",
}

// imageDefaults are the passwords in the manuals of common container images.
var imageDefaults = []string{"postgres", "guest", "minioadmin"}

func isExample(value string) bool {
	return slices.Contains(imageDefaults, value) || len(value) >= 20 && slices.ContainsFunc(exampleEnds, func(end string) bool { return strings.HasSuffix(value, end) })
}
