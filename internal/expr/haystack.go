package expr

import (
	"strings"
	"sync"
	"sync/atomic"
	"weak"
)

const (
	// longText is the size from which the patterns of one event share what they learn of a text.
	longText = 4 << 10
	// searchesBeforeIndex is about how many plain searches the index costs.
	searchesBeforeIndex = 3
	indexBits           = 18
)

// haystack is a text that many patterns search.
type haystack struct {
	text     string
	searches atomic.Int32
	// index has the hash of every four bytes in the text, which rules most literals out at once.
	index func() *[1 << indexBits]bool
	lower func() *haystack
}

// lastHaystack is weak, so that a large event's text goes with the event.
var lastHaystack atomic.Pointer[weak.Pointer[haystack]]

func sharedHaystack(text string) *haystack {
	if last := lastHaystack.Load(); last != nil {
		if h := last.Value(); h != nil && h.text == text {
			return h
		}
	}
	h := newHaystack(text)
	pointer := weak.Make(h)
	lastHaystack.Store(&pointer)
	return h
}

func newHaystack(text string) *haystack {
	return &haystack{
		text:  text,
		lower: sync.OnceValue(func() *haystack { return newHaystack(lowered(text)) }),
		index: sync.OnceValue(func() *[1 << indexBits]bool {
			index := new([1 << indexBits]bool)
			for i := 0; i+4 <= len(text); i++ {
				index[hash(text[i:i+4])] = true
			}
			return index
		}),
	}
}

func hash(four string) uint32 {
	word := uint32(four[0]) | uint32(four[1])<<8 | uint32(four[2])<<16 | uint32(four[3])<<24
	return word * 2654435761 >> (32 - indexBits)
}

func (h *haystack) has(l literal) bool {
	if l.anyCase {
		h = h.lower()
	}
	if h.searches.Add(1) > searchesBeforeIndex {
		index := h.index()
		for i := 0; i+4 <= len(l.text); i++ {
			if !index[hash(l.text[i:i+4])] {
				return false
			}
		}
	}
	return strings.Contains(h.text, l.text)
}

// lowered also replaces the long s, the one letter that folds to ASCII but is not lowered to it.
func lowered(text string) string { return strings.ReplaceAll(strings.ToLower(text), "ſ", "s") }
