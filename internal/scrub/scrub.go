// Package scrub takes credentials out of text before Tenter stores it.
package scrub

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "[scrubbed]"

// minSecret is the shortest known value that is masked. Shorter ones would
// match ordinary words.
const minSecret = 8

// shape is a kind of secret, found by a literal and confirmed by a pattern.
type shape struct {
	// marks are in lower case, and match in any case.
	marks []string
	// pattern is anchored at the mark; its first group is the secret.
	pattern string
	// word shapes must not follow a letter or digit.
	word bool
}

const assigned = `["']?[ \t]*[:=][ \t]*["']?([^\s"',;&\\$<({][^\s"',;&\\]{5,})`

var shapes = []shape{
	{[]string{"-----begin"}, `-----BEGIN[A-Z ]* PRIVATE KEY[A-Z ]*-----((?:[^-]|-[^-])+)`, false},
	{[]string{"://"}, `://[^\s:/@"']{0,200}:([^\s/@"']{1,300})@`, false},
	{[]string{"akia", "asia"}, `(A[KS]IA[A-Z0-9]{16})\b`, true},
	{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, `(\w{30,})`, true},
	{[]string{"glpat-", "xox", "sk-", "sk_live_", "rk_live_", "npm_", "hf_", "aiza"},
		`((?:glpat-|xox[a-z]-|sk-|[sr]k_live_|AIza)[\w-]{20,}|(?:npm|hf)_[A-Za-z0-9]{30,})`, true},
	{[]string{"eyj"}, `(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)`, true},
	{[]string{"bearer ", "authorization: basic "}, `(?i:bearer|authorization: basic) +([\w.~+/-]{16,}=*)`, true},
	{[]string{"password", "passwd", "secret", "token", "api_key", "apikey", "api-key", "accountkey", "access_key"},
		`(?i:passw(?:or)?d|secret(?:_key)?|token|api[_-]?key|accountkey|access_key)` + assigned, false},
}

// secretKey matches the name of a JSON member whose whole value is a secret.
var secretKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(passw(or)?d|secret|token|api[_-]?key|(account|access|private|secret)[_-]?key|authorization)$`)
})

type finder struct {
	mark    string
	pattern *regexp.Regexp
	word    bool
}

// finders holds the marks by their first two letters, so one pass finds them all.
var finders = sync.OnceValue(func() *finderTable {
	table := &finderTable{byStart: map[uint16][]finder{}}
	for _, s := range shapes {
		pattern := regexp.MustCompile("^" + s.pattern)
		for _, mark := range s.marks {
			key := pair(mark[0], mark[1])
			table.starts[key] = true
			table.byStart[key] = append(table.byStart[key], finder{mark, pattern, s.word})
		}
	}
	return table
})

type finderTable struct {
	starts  [1 << 16]bool
	byStart map[uint16][]finder
}

// pair folds the case of two bytes into one key.
func pair(a, b byte) uint16 { return uint16(a|0x20)<<8 | uint16(b|0x20) }

// Scrubber masks secrets of well-known shapes, and values that it was told about.
type Scrubber struct{ known []string }

// New returns a scrubber that also masks these values.
func New(values ...string) *Scrubber { return (&Scrubber{}).With(values...) }

// With returns a scrubber that masks these values too.
func (s *Scrubber) With(values ...string) *Scrubber {
	known := slices.Clone(s.known)
	for _, v := range values {
		if v = strings.TrimSpace(v); len(v) >= minSecret {
			known = append(known, v)
		}
	}
	slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return &Scrubber{known}
}

// Text returns text with its secrets masked.
func (s *Scrubber) Text(text string) string {
	for _, value := range s.known {
		text = strings.ReplaceAll(text, value, Mask)
	}
	table := finders()
	var out strings.Builder
	done := 0
	for i := 0; i+1 < len(text); i++ {
		key := pair(text[i], text[i+1])
		if !table.starts[key] {
			continue
		}
		if start, end := find(table.byStart[key], text, i); end > 0 {
			out.WriteString(text[done:start])
			out.WriteString(Mask)
			done, i = end, end-1
		}
	}
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}

// window bounds one match, so that the scan stays linear on any input.
const window = 16 << 10

// find returns the bounds of the secret whose mark is at text[i], or zeros.
func find(candidates []finder, text string, i int) (start, end int) {
	for _, f := range candidates {
		if len(text)-i < len(f.mark) || !strings.EqualFold(text[i:i+len(f.mark)], f.mark) {
			continue
		}
		if f.word && i > 0 && isWordByte(text[i-1]) {
			continue
		}
		// The library's matcher clears memory in proportion to its input, so try a little first.
		for _, size := range []int{512, window} {
			limit := min(len(text), i+size)
			m := f.pattern.FindStringSubmatchIndex(text[i:limit])
			if m == nil {
				break
			}
			if i+m[3] < limit-1 || limit == len(text) || size == window {
				return i + m[2], i + m[3]
			}
		}
	}
	return 0, 0
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
