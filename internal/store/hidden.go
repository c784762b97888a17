package store

import (
	"cmp"
	"strings"

	"github.com/tenter/tenter/internal/hook"
)

// quoteMask stands where a hook quoted hidden text.
const quoteMask = "[withheld]"

// hiddenText is what hooks kept from the model, and so must not be stored.
type hiddenText struct {
	// field names the event's field that was blocked, and blocked is its text.
	field, blocked string
	// replaced are the texts that rewrites took away, and kept is what they left.
	replaced []string
	kept     string
}

func hiddenIn(e *hook.Event, d *hook.Decision) hiddenText {
	h := hiddenText{replaced: e.Replaced}
	switch {
	case e.Moment == hook.UserPromptSubmit && d.Verdict == hook.Block:
		h.field, h.blocked = "prompt", e.Prompt
	case e.Moment == hook.PostToolUse && d.Verdict == hook.Block:
		h.field, h.blocked = "tool_result", e.Result.Text()
	case e.Moment == hook.PostToolUseFailure && d.Result != "" && d.Result.Text() != e.Error:
		h.field, h.blocked = "error", e.Error
	case len(e.Replaced) > 0:
		h.kept = cmp.Or(e.Prompt, e.Result.Text(), e.Error)
	}
	return h
}

func (h *hiddenText) exists() bool { return h.field != "" || len(h.replaced) > 0 }

// phrase is a word and the one before it, or a word alone.
type phrase struct{ before, word string }

// quotes tells, for each phrase of the hooks' remarks, whether it is hidden text.
type quotes map[phrase]bool

// quotedIn looks for the remarks' phrases in the hidden text, which may be far
// too long to index.
func (h *hiddenText) quotedIn(remarks []remark) quotes {
	q := quotes{}
	for _, r := range remarks {
		before := ""
		for w := range words(*r.text) {
			q[phrase{"", w.text}], q[phrase{before, w.text}] = false, false
			before = w.text
		}
	}
	if len(q) == 0 {
		return q
	}
	if h.field != "" {
		q.markTelling(h.blocked)
	}
	for _, text := range h.replaced {
		if h.field != "" {
			q.markTelling(text)
		} else {
			q.markWords(text, true)
		}
	}
	q.markWords(h.kept, false)
	q.markFragments(h)
	return q
}

// markFragments finds the codes and numbers that are part of a hidden word, as a pattern's match or a cut line is.
func (q quotes) markFragments(h *hiddenText) {
	const shortest, mostSearched = 6, 256 << 20
	searched := 0
	for p, known := range q {
		if known || p.before != "" || len(p.word) < shortest || isPlain(p.word) {
			continue
		}
		for _, text := range append([]string{h.blocked}, h.replaced...) {
			// Past the limit, a word is masked unseen.
			if searched += len(text); searched > mostSearched || strings.Contains(text, p.word) && !strings.Contains(h.kept, p.word) {
				q[p] = true
			}
		}
	}
}

func (q quotes) mark(p phrase, hidden bool) {
	if _, used := q[p]; used {
		q[p] = hidden
	}
}

func (q quotes) markWords(text string, hidden bool) {
	for w := range words(text) {
		q.mark(phrase{"", w.text}, hidden)
	}
}

// markTelling passes over plain words that stand alone: any reason shares some
// with a long text, and would be unreadable without them.
func (q quotes) markTelling(text string) {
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

// remove puts one mask in place of each run of quoted words.
func (q quotes) remove(remark string) string {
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
				out.WriteString(quoteMask)
			}
			done = w.end
		}
		before = w
	}
	out.WriteString(remark[done:])
	return out.String()
}
