package secret

import (
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A pattern is a regular expression as a graph of steps over bytes. Package regexp
// needs microseconds to try one at a given place, and keywords such as "key" come
// every few bytes; a [matcher] needs tens of nanoseconds.
type step struct {
	op op
	// first holds every byte that can come next in a match that goes on from here.
	first byteSet
	// next follows; for opEither, other is tried if that fails.
	next, other *step

	literal     string // in lower case, if fold
	fold        bool
	class       byteSet
	least, most int
	lazy        bool
	slot        int
	assertion   syntax.EmptyOp
}

type op uint8

const (
	opAccept op = iota
	opLiteral
	opRun
	opEither
	opSave
	opAssert
)

// unbounded is a length that no text reaches.
const unbounded = 1 << 30

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// compile panics on a bad expression: all are fixed at build time, and a test compiles each.
func compile(expression string) *step {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return build(tree, &step{op: opAccept, first: anyByte})
}

// lazyPattern compiles on first use.
func lazyPattern(expression string) func() *step {
	return sync.OnceValue(func() *step { return compile(expression) })
}

// build returns the steps that match re and go on to next.
func build(re *syntax.Regexp, next *step) *step {
	if class, ok := classOf(re); ok {
		return run(class, 1, 1, false, next)
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return literal(re, next)
	case syntax.OpConcat:
		for i := len(re.Sub) - 1; i >= 0; i-- {
			next = build(re.Sub[i], next)
		}
		return next
	case syntax.OpAlternate:
		rest := build(re.Sub[len(re.Sub)-1], next)
		for i := len(re.Sub) - 2; i >= 0; i-- {
			rest = either(build(re.Sub[i], next), rest, false)
		}
		return rest
	case syntax.OpCapture:
		return save(2*re.Cap, build(re.Sub[0], save(2*re.Cap+1, next)))
	case syntax.OpQuest:
		return repeat(re, 0, 1, next)
	case syntax.OpStar:
		return repeat(re, 0, -1, next)
	case syntax.OpPlus:
		return repeat(re, 1, -1, next)
	case syntax.OpRepeat:
		return repeat(re, re.Min, re.Max, next)
	}
	s := &step{op: opAssert, assertion: assertions[re.Op], first: next.first, next: next}
	if re.Op == syntax.OpEndText {
		s.first = byteSet{}
	}
	return s
}

// classOf returns the bytes that re matches, if it is a class. Beyond ASCII a class holds all or nothing.
func classOf(re *syntax.Regexp) (class byteSet, ok bool) {
	ranges := re.Rune
	switch re.Op {
	case syntax.OpCharClass:
	case syntax.OpAnyChar:
		return anyByte, true
	case syntax.OpAnyCharNotNL:
		ranges = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	default:
		return class, false
	}
	for i := 0; i < len(ranges); i += 2 {
		for c := ranges[i]; c <= min(ranges[i+1], unicode.MaxASCII); c++ {
			class.add(byte(c))
		}
		if ranges[i] <= utf8.RuneError && utf8.RuneError <= ranges[i+1] {
			class.addAll(&byteSet{2: anyByte[2], 3: anyByte[3]})
		}
	}
	return class, true
}

func literal(re *syntax.Regexp, next *step) *step {
	s := &step{op: opLiteral, literal: string(re.Rune), fold: re.Flags&syntax.FoldCase != 0, next: next}
	if s.fold {
		s.first.add(strings.ToUpper(s.literal)[0])
		s.literal = strings.ToLower(s.literal)
	}
	s.first.add(s.literal[0])
	return s
}

func run(class byteSet, least, most int, lazy bool, next *step) *step {
	s := &step{op: opRun, class: class, first: class, least: least, most: most, lazy: lazy, next: next}
	if least == 0 {
		s.first.addAll(&next.first)
	}
	return s
}

func either(a, b *step, reversed bool) *step {
	if reversed {
		a, b = b, a
	}
	s := &step{op: opEither, first: a.first, next: a, other: b}
	s.first.addAll(&b.first)
	return s
}

func save(slot int, next *step) *step {
	if slot >= len(groups{}) {
		return next
	}
	return &step{op: opSave, slot: slot, first: next.first, next: next}
}

// repeat takes a negative most for no limit.
func repeat(re *syntax.Regexp, least, most int, next *step) *step {
	body, lazy := re.Sub[0], re.Flags&syntax.NonGreedy != 0
	if class, ok := classOf(body); ok {
		if most < 0 {
			most = unbounded
		}
		return run(class, least, most, lazy, next)
	}
	rest := next
	if most < 0 {
		rest = &step{first: anyByte}
		*rest = *either(build(body, rest), next, lazy)
	}
	for range most - least {
		rest = either(build(body, rest), next, lazy)
	}
	for range least {
		rest = build(body, rest)
	}
	return rest
}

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
