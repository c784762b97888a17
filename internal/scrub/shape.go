package scrub

import (
	"regexp"
	"strings"
	"sync"
)

// shape is a kind of secret, found by a literal and confirmed by a pattern.
type shape struct {
	// marks are in lower case, and match in any case.
	marks []string
	// pattern is anchored at the mark; its first group is the secret. It must
	// match within a glance, however long the secret is.
	pattern string
	// word shapes must not follow a letter or digit.
	word bool
}

const (
	secretName = `(?i:passw(?:or)?d|secret(?:_key)?|token|api[_-]?key|accountkey|access_key)`
	// A quote is escaped where the text is JSON inside JSON.
	quote  = `\\?["']`
	equals = `(?:` + quote + `)?[ \t]*[:=][ \t]*`
	// argument is the value of a command's option.
	argument = `(?:` + quote + `)?([^\s"'\\$<-][^\s"'\\]{5,})`
)

var secretNames = []string{
	"password", "passwd", "secret", "token", "api_key", "apikey", "api-key", "accountkey", "access_key",
}

var shapes = []shape{
	{[]string{"-----begin"}, `-----BEGIN[A-Z ]* PRIVATE KEY[A-Z ]*-----((?:[^-]|-[^-])+)`, false},
	{[]string{"://"}, `://[^\s:/@"']{0,200}:([^\s/@"']{1,300})@`, false},
	{[]string{"akia", "asia"}, `(A[KS]IA[A-Z0-9]{16})\b`, true},
	{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, `(\w{30,})`, true},
	{[]string{"glpat-", "xox", "sk-", "sk_live_", "rk_live_", "npm_", "hf_", "aiza"},
		`((?:glpat-|xox[a-z]-|sk-|[sr]k_live_|AIza)[\w-]{20,}|(?:npm|hf)_[A-Za-z0-9]{30,})`, true},
	{[]string{"eyj"}, `(eyJ[\w-]{8,}\.eyJ[\w.-]{8,}|eyJ[\w.-]{400,})`, true},
	{[]string{"bearer "}, `(?i:bearer) +([\w.~+/-]{16,}=*)`, true},
	{[]string{"authorization: basic "}, `(?i:authorization: basic) +([\w+/]{6,}=*)`, true},
	{[]string{"--password ", "--token ", "--secret ", "--api-key ", "--client-secret "}, `--[a-z-]+ +` + argument, false},
	{[]string{"-u ", "--user "}, `(?:-u|--user) +["']?[\w.@+-]+:([^\s"'\\$]{6,})`, true},
	{[]string{"mysql", "sshpass ", "login "}, `(?:mysql\w*|sshpass|login)(?: [^\n;&|]*?)? -p ?` + argument, true},
	{[]string{"pwd=", "_pass="}, `(?i:pwd|_pass)=["']?([^\s"',;&\\$/][^\s"',;&\\]{5,})`, false},
	{secretNames, secretName + equals + quote + `([^\s"'\\$<({][^\n"'\\]{5,})`, false},
	{secretNames, secretName + equals + `([^\s"',;&\\$<({=][^\s"',;&\\]{5,})`, false},
}

type finder struct {
	mark    string
	pattern *regexp.Regexp
	word    bool
}

type finderTable struct {
	starts  [1 << 16]bool
	byStart map[uint16][]finder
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

// pair folds the case of two bytes into one key.
func pair(a, b byte) uint16 { return uint16(a|0x20)<<8 | uint16(b|0x20) }

// appendShaped adds the secrets of a known shape whose mark is before limit.
func appendShaped(spans []span, text string, limit int) []span {
	table := finders()
	for i := 0; i < min(limit, len(text)-1); i++ {
		key := pair(text[i], text[i+1])
		if !table.starts[key] {
			continue
		}
		for _, f := range table.byStart[key] {
			if secret, ok := f.find(text, i); ok {
				spans = append(spans, secret)
				i = secret.end - 1
				break
			}
		}
	}
	return spans
}

// A failed match reads at most a glance, so the scan stays linear on any input.
// A secret that fills the glance is followed to its end, or that of the window.
const (
	glance = 512
	window = 64 << 10
)

// find returns the secret whose mark is at text[i].
func (f *finder) find(text string, i int) (span, bool) {
	rest := text[i:]
	if len(rest) < len(f.mark) || !strings.EqualFold(rest[:len(f.mark)], f.mark) || f.word && followsWord(text, i) {
		return span{}, false
	}
	m := f.pattern.FindStringSubmatchIndex(rest[:min(len(rest), glance)])
	if m != nil && m[3] >= glance-1 {
		m = f.pattern.FindStringSubmatchIndex(rest[:min(len(rest), window)])
	}
	if m == nil {
		return span{}, false
	}
	return span{i + m[2], i + m[3]}, true
}

// followsWord does not count the letter of an escape such as \n.
func followsWord(text string, i int) bool {
	if i == 0 || i > 1 && text[i-2] == '\\' {
		return false
	}
	c := text[i-1]
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// secretKeys end the name of a JSON member whose whole value is a secret.
var secretKeys = []string{
	"password", "passwd", "secret", "token", "authorization",
	"apikey", "accountkey", "accesskey", "privatekey", "secretkey",
}

func isSecretKey(name string) bool {
	if n := len(name) - len("_key"); n > 0 && (name[n] == '_' || name[n] == '-') {
		name = name[:n] + name[n+1:]
	}
	for _, key := range secretKeys {
		if n := len(name) - len(key); n >= 0 && strings.EqualFold(name[n:], key) {
			return true
		}
	}
	return false
}
