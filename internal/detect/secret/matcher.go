package secret

import (
	"regexp/syntax"
	"strings"
)

type extent struct{ start, end int }

// groups holds the start and end of a match, then those of its first groups.
type groups [20]int32

func (g *groups) at(n int) extent { return extent{int(g[2*n]), int(g[2*n+1])} }

// matcher tries patterns on one text by backtracking, with the preferences of package regexp.
type matcher struct {
	text   string
	groups groups
	// deadEnds holds the last long stretch in which each unbounded run led to no
	// match. Not walking it again keeps a scan linear.
	deadEnds map[*step]extent
}

// longStretch is the shortest dead end that is worth remembering.
const longStretch = 48

// longestJudged bounds the time, and the depth of recursion, that judging one finding takes.
const longestJudged = 2 << 10

// matchAt reports whether the pattern matches from text[i], and fills m.groups.
func (m *matcher) matchAt(pattern *step, i int) bool {
	m.groups = groups{int32(i)}
	return m.follow(pattern, i)
}

// occursIn reports whether the pattern matches anywhere in the start of text.
func (s *step) occursIn(text string) bool {
	text = text[:min(len(text), longestJudged)]
	m := matcher{text: text}
	if s.assertion == syntax.EmptyBeginText {
		return m.mayStart(s, 0) && m.follow(s, 0)
	}
	for i := range len(text) + 1 {
		if m.mayStart(s, i) && m.follow(s, i) {
			return true
		}
	}
	return false
}

func (m *matcher) mayStart(s *step, i int) bool { return i >= len(m.text) || s.first.has(m.text[i]) }

func (m *matcher) follow(s *step, i int) bool {
	for ; ; s = s.next {
		for s.op == opEither {
			switch {
			case s.byByte != nil && i < len(m.text):
				if s = s.byByte[m.text[i]]; s == nil {
					return false
				}
			case !m.mayStart(s.next, i):
				s = s.other
			case !m.mayStart(s.other, i):
				s = s.next
			case m.follow(s.next, i):
				return true
			default:
				s = s.other
			}
		}
		switch s.op {
		case opAccept:
			m.groups[1] = int32(i)
			return true
		case opLiteral:
			if s.fold && !hasPrefixFold(m.text[i:], s.literal) || !s.fold && !strings.HasPrefix(m.text[i:], s.literal) {
				return false
			}
			i += len(s.literal)
		case opAssert:
			if !m.holds(s.assertion, i) {
				return false
			}
		case opSave:
			return m.followSave(s, i)
		default:
			if s.least > 0 || i < len(m.text) && s.class.has(m.text[i]) {
				return m.followRun(s, i)
			}
		}
	}
}

func (m *matcher) followSave(s *step, i int) bool {
	old := m.groups[s.slot]
	m.groups[s.slot] = int32(i)
	if m.follow(s.next, i) {
		return true
	}
	m.groups[s.slot] = old
	return false
}

func (m *matcher) followRun(s *step, i int) bool {
	if s.most == unbounded && m.deadEnds != nil {
		if dead, ok := m.deadEnds[s]; ok && dead.start <= i && i <= dead.end {
			return false
		}
	}
	reach, end := m.text[:min(len(m.text), i+s.most)], i
	if s.lazy {
		for ; ; end++ {
			if end-i >= s.least && m.mayStart(s.next, end) && m.follow(s.next, end) {
				return true
			}
			if end == len(reach) || !s.class.has(reach[end]) {
				break
			}
		}
	} else {
		end = s.class.runEnd(reach, i)
		for j := end; j >= i+s.least; j-- {
			if m.mayStart(s.next, j) && m.follow(s.next, j) {
				return true
			}
		}
	}
	if s.most == unbounded && end-i >= longStretch {
		if m.deadEnds == nil {
			m.deadEnds = map[*step]extent{}
		}
		m.deadEnds[s] = extent{i, end}
	}
	return false
}

func (m *matcher) holds(assertion syntax.EmptyOp, i int) bool {
	if assertion == syntax.EmptyWordBoundary && i > 0 && i < len(m.text) {
		return wordBytes.has(m.text[i-1]) != wordBytes.has(m.text[i])
	}
	before, after := rune(-1), rune(-1)
	if i > 0 {
		before = rune(m.text[i-1])
	}
	if i < len(m.text) {
		after = rune(m.text[i])
	}
	return syntax.EmptyOpContext(before, after)&assertion != 0
}
