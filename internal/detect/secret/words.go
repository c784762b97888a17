package secret

import "iter"

// wordIndex finds many words in one pass, in any case. It sees a byte as its low
// five bits, so that one table lookup rules out nearly every position.
type wordIndex struct {
	words []string
	// fourth holds, for three bytes, one bit for each byte that follows them in a word.
	fourth [1 << 15]uint32
	// byPair lists the words by their first two bytes.
	byPair [1 << 10][]int32
}

// newWordIndex takes words in lower case, of two bytes or more.
func newWordIndex(words []string) *wordIndex {
	x := &wordIndex{words: words}
	for id, word := range words {
		pair := int(word[0]&31)<<5 | int(word[1]&31)
		x.byPair[pair] = append(x.byPair[pair], int32(id))
		switch len(word) {
		case 2:
			for third := range 32 {
				x.fourth[pair<<5|third] = ^uint32(0)
			}
		case 3:
			x.fourth[pair<<5|int(word[2]&31)] = ^uint32(0)
		default:
			x.fourth[pair<<5|int(word[2]&31)] |= 1 << (word[3] & 31)
		}
	}
	return x
}

// all yields the position and the index of each word in text, in order of position.
func (x *wordIndex) all(text string) iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		for i := x.candidate(text, 0); i < len(text)-1; i = x.candidate(text, i+1) {
			for _, id := range x.byPair[int(text[i]&31)<<5|int(text[i+1]&31)] {
				if hasPrefixFold(text[i:], x.words[id]) && !yield(i, id) {
					return
				}
			}
		}
	}
}

// candidate returns the first position from i on where a word may start. The last three always may.
func (x *wordIndex) candidate(text string, i int) int {
	if i+3 >= len(text) {
		return i
	}
	three := uint(text[i]&31)<<10 | uint(text[i+1]&31)<<5 | uint(text[i+2]&31)
	rest := text[i+3:]
	for j := range len(rest) {
		c := uint(rest[j] & 31)
		if x.fourth[three&(1<<15-1)]&(1<<c) != 0 {
			return i + j
		}
		three = three<<5 | c
	}
	return len(text) - 3
}

func (x *wordIndex) occursIn(text string) bool {
	for range x.all(text) {
		return true
	}
	return false
}
