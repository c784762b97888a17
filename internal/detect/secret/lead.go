package secret

import (
	"strings"
	"unicode/utf8"
)

// lead returns how far into a match the pattern can spell out word, or -1 if it never does.
func (s *step) lead(word string) int {
	known := map[*step]int{}
	var from func(*step) int
	from = func(s *step) int {
		if s == nil {
			return -1
		}
		if lead, ok := known[s]; ok {
			return lead
		}
		if i := strings.Index(strings.ToLower(s.literal), word); i >= 0 {
			return i // Every match through here has the word by now.
		}
		known[s] = -1
		lead := max(from(s.next), from(s.other))
		if lead >= 0 {
			lead = min(lead+len(s.literal)+s.most, unbounded)
		}
		for i := len(s.literal) - 1; i > lead; i-- {
			if s.spells(word, i) {
				lead = i
			}
		}
		if lead < 0 && s.op == opRun && s.most == 1 && s.spells(word, 0) {
			lead = 0
		}
		known[s] = lead
		return lead
	}
	return from(s)
}

// spells reports whether the steps from s, less skip bytes of its literal, name each byte of word.
func (s *step) spells(word string, skip int) bool {
	if word == "" {
		return true
	}
	switch s.op {
	case opAccept:
		return false
	case opLiteral:
		n := min(len(word), len(s.literal)-skip)
		return hasPrefixFold(s.literal[skip:], word[:n]) && s.next.spells(word[n:], 0)
	case opRun:
		isWildcard := s.class.has(utf8.RuneSelf)
		takes := s.most == 1 && !isWildcard && (s.class.has(word[0]) || s.class.has(strings.ToUpper(word)[0]))
		return takes && s.next.spells(word[1:], 0) || s.least == 0 && s.most == 1 && s.next.spells(word, 0)
	}
	return s.next.spells(word, 0) || s.other != nil && s.other.spells(word, 0)
}
