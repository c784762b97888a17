package secret

import (
	"regexp/syntax"
	"slices"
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
	// byByte, on the first of many opEither, leads to only those that can start with a byte.
	byByte *[256]*step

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
		var choices []*step
		for _, sub := range re.Sub {
			choices = append(choices, build(sub, next))
		}
		return oneOf(choices)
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

// manyChoices is where a table beats trying each in turn.
const manyChoices = 6

func oneOf(choices []*step) *step {
	all := chain(choices, &anyByte)
	if len(choices) >= manyChoices {
		all.byByte = new([256]*step)
		for c := range all.byByte {
			var only byteSet
			only.add(byte(c))
			all.byByte[c] = chain(choices, &only)
		}
	}
	return all
}

// chain joins the choices that can start with one of starts, or all for anyByte. With none it returns nil.
func chain(choices []*step, starts *byteSet) (rest *step) {
	for _, choice := range slices.Backward(choices) {
		switch {
		case *starts != anyByte && !choice.first.meets(starts):
		case rest == nil:
			rest = choice
		default:
			rest = either(choice, rest, false)
		}
	}
	return rest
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
