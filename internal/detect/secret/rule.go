package secret

import (
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// rule is one kind of secret. It costs nothing until one of its keywords appears.
type rule struct {
	id string
	// keywords are in lower case, and match in any.
	keywords   []string
	expression string
	// The secret is the whole match, or this group, or else the first that is not empty.
	whole bool
	group int
	// check confirms a match, and may move the ends of its secret.
	check func(*finding) bool
	// expand replaces a match with the secrets that it points to, and says how far it read.
	expand func(*finding) (secrets []extent, end int)
	// assigns says that each match is a name, a sign and a long value, which [scan.assignsAt] rules out cheaply.
	assigns bool
	// nests says that a value which is no secret may hold one, as a URL does.
	nests bool
	// eagerOnly rules serve [Suspect] alone.
	eagerOnly bool

	// rank is the rule's place among all, the most specific first.
	rank    int
	once    sync.Once
	pattern *step
	// lead is how far before a keyword a match can start.
	lead int
}

type ruleSet struct {
	count     int
	keywords  *wordIndex
	byKeyword [][]*rule
}

var rules = sync.OnceValue(func() *ruleSet {
	specific, generic := gitleaksRules()
	all := slices.Concat(specific, placedRules(), []*rule{generic}, namedRules(), toolRules())
	set := &ruleSet{count: len(all)}
	var words []string
	for rank, r := range all {
		r.rank = rank
		for _, word := range r.keywords {
			i := slices.Index(words, word)
			if i < 0 {
				i, words, set.byKeyword = len(words), append(words, word), append(set.byKeyword, nil)
			}
			set.byKeyword[i] = append(set.byKeyword[i], r)
		}
	}
	set.keywords = newWordIndex(words)
	return set
})

func (r *rule) prepare() {
	r.pattern = compile(r.expression)
	for _, word := range r.keywords {
		lead := r.pattern.lead(word)
		if lead < 0 {
			lead = unbounded
		}
		r.lead = max(r.lead, lead)
	}
}

// try looks for the matches that hold the keyword at text[at]. Where the keyword
// is no part of a match, it may be anywhere in the text, and so all is searched.
func (r *rule) try(s *scan, at int) {
	r.once.Do(r.prepare)
	if r.assigns && r.lead == 0 && !s.assignsAt(at) {
		return
	}
	i, last := max(int(s.tried[r.rank]), at-r.lead), at
	if r.lead == unbounded {
		last = len(s.text) - 1
	}
	startsWord := r.pattern.assertion == syntax.EmptyWordBoundary
	for ; i <= last; i++ {
		switch {
		case startsWord && i > 0 && wordBytes.has(s.text[i-1]) && wordBytes.has(s.text[i]):
			i = wordBytes.runEnd(s.text, i) - 1
		case r.pattern.first.has(s.text[i]) && s.matchAt(r.pattern, i):
			i = max(i, r.report(s)-1)
		}
	}
	s.tried[r.rank] = int32(i)
}

var (
	beforeSign = setOf(letters + digits + "_-. \t\r\n\f'\"")
	signs      = setOf("=>:|?,")
	afterSign  = setOf("=>:|?, \t\r\n\f'\"`")
	valueBytes = setOf(letters + digits + "_-.=+/:%")
)

// shortestValue is less than any of gitleaks' rules takes after a sign.
const shortestValue = 8

// assignsAt reports whether a sign and a long value may follow the name at text[at].
// The answer holds for every keyword up to that sign.
func (s *scan) assignsAt(at int) bool {
	if at >= s.sign {
		s.sign = beforeSign.runEnd(s.text, at)
		near := s.text[:min(len(s.text), s.sign+glance)]
		value := afterSign.runEnd(near, s.sign)
		s.assigned = value > s.sign && signs.has(near[s.sign]) &&
			value+shortestValue <= len(near) && valueBytes.holdsAll(near[value:value+shortestValue])
	}
	return s.assigned && s.sign-at <= 2*longestName
}

// report judges the match that s holds, and returns where the search goes on.
func (r *rule) report(s *scan) int {
	f := &s.finding
	if r.expand != nil {
		secrets, end := r.expand(f)
		for _, secret := range secrets {
			s.hits = append(s.hits, hit{secret, r})
		}
		return end
	}
	f.secret = r.secretIn(&f.groups)
	f.resume = f.secret.end
	if n := len(s.hits) - 1; r.nests && n >= 0 && s.hits[n].extent == f.secret && s.hits[n].rule.rank < r.rank && f.endsCleanly() {
		return f.secret.end
	}
	if r.nests {
		f.resume = f.secret.start
	}
	if r.check != nil && !r.check(f) || isMask(f.value()) {
		return f.resume
	}
	// A secret may be longer than its rule expects.
	switch {
	case r.nests && !f.isQuoted() && len(f.value()) >= longestBare:
		f.secret.end = bareBytes().runEnd(f.text, f.secret.end)
	case tokenBytes.has(f.text[f.secret.end-1]) && r.id != PrivateKey:
		f.secret.end = tokenBytes.runEnd(f.text, f.secret.end)
	}
	s.hits = append(s.hits, hit{f.secret, r})
	return f.secret.end
}

func (r *rule) secretIn(g *groups) extent {
	for n := max(1, r.group); !r.whole && n < len(g)/2; n++ {
		if group := g.at(n); group.end > group.start {
			return group
		}
	}
	return g.at(0)
}

// finding is a match that awaits judgement.
type finding struct {
	matcher
	secret extent
	// resume is where the search goes on if this is no secret.
	resume int
	eager  bool
}

// glance is how much of its line a check sees on each side of a secret.
const glance = 200

func (f *finding) value() string { return f.text[f.secret.start:f.secret.end] }

// endsCleanly reports whether the secret cannot go on past its match.
func (f *finding) endsCleanly() bool {
	return f.isQuoted() || f.secret.end == len(f.text) || f.text[f.secret.end] <= ' '
}

// nameStart returns the start of the name in which the match begins.
func (f *finding) nameStart() int {
	return nameBytes.runStart(f.text, f.groups.at(0).start, longestName)
}

// name returns the name in which the match begins.
func (f *finding) name() string {
	return f.text[f.nameStart():nameBytes.runEnd(f.text[:f.secret.start], f.groups.at(0).start)]
}

func (f *finding) lineBefore() string {
	before := f.text[max(0, f.secret.start-glance):f.secret.start]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (f *finding) lineAfter() string {
	after, _, _ := strings.Cut(f.text[f.secret.end:min(len(f.text), f.secret.end+glance)], "\n")
	return after
}
