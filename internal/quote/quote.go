// Package quote takes out of a hook's remarks what they quote of hidden text. Start with [Hidden.In].
package quote

import "strings"

// mask stands where hidden text was quoted.
const mask = "[withheld]"

// Hidden is what hooks kept from the model.
type Hidden struct {
	// Blocked is a text that was refused whole.
	Blocked string
	// Replaced are the texts that rewrites took away, and Kept is what they left.
	Replaced []string
	Kept     string
}

// phrase is a word and the one before it, or a word alone.
type phrase struct{ before, word string }

// Quotes tells, for each phrase of the hooks' remarks, whether it is hidden text.
type Quotes map[phrase]bool

// In looks for the remarks' phrases in the hidden text, which may be far
// too long to index.
func (h *Hidden) In(remarks ...string) Quotes {
	q := Quotes{}
	for _, r := range remarks {
		before := ""
		for w := range words(r) {
			q[phrase{"", w.text}], q[phrase{before, w.text}] = false, false
			before = w.text
		}
	}
	if len(q) == 0 {
		return q
	}
	if h.Blocked != "" {
		q.markTelling(h.Blocked)
	}
	for _, text := range h.Replaced {
		if h.Blocked != "" {
			q.markTelling(text)
		} else {
			q.markWords(text, true)
		}
	}
	q.markWords(h.Kept, false)
	q.markFragments(h)
	return q
}

// markFragments finds the codes and numbers that are part of a hidden word, as a pattern's match or a cut line is.
func (q Quotes) markFragments(h *Hidden) {
	const shortest, mostSearched = 6, 256 << 20
	searched := 0
	for p, known := range q {
		if known || p.before != "" || len(p.word) < shortest || isPlain(p.word) {
			continue
		}
		for _, text := range append([]string{h.Blocked}, h.Replaced...) {
			// Past the limit, a word is masked unseen.
			if searched += len(text); searched > mostSearched || strings.Contains(text, p.word) && !strings.Contains(h.Kept, p.word) {
				q[p] = true
			}
		}
	}
}

func (q Quotes) mark(p phrase, hidden bool) {
	if _, used := q[p]; used {
		q[p] = hidden
	}
}

func (q Quotes) markWords(text string, hidden bool) {
	for w := range words(text) {
		q.mark(phrase{"", w.text}, hidden)
	}
}

// markTelling passes over plain words that stand alone: any reason shares some
// with a long text, and would be unreadable without them.
func (q Quotes) markTelling(text string) {
	before, count := "", 0
	for w := range words(text) {
		if !isPlain(w.text) {
			q.mark(phrase{"", w.text}, true)
		}
		if before != "" {
			q.mark(phrase{before, w.text}, true)
		}
		before = w.text
		count++
	}
	if count == 1 {
		q.mark(phrase{"", before}, true)
	}
}

// Remove puts one mask in place of each run of quoted words.
func (q Quotes) Remove(remark string) string {
	var (
		out    strings.Builder
		before word
		done   int
	)
	for w := range words(remark) {
		paired := q[phrase{before.text, w.text}] && before.text != ""
		if paired || q[phrase{"", w.text}] {
			start := w.start
			if paired {
				start = before.start
			}
			if continues := done > 0 && done == before.end; !continues {
				out.WriteString(remark[done:start])
				out.WriteString(mask)
			}
			done = w.end
		}
		before = w
	}
	out.WriteString(remark[done:])
	return out.String()
}
