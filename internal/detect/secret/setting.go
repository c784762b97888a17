package secret

import (
	"strings"
)

// setting is how a name was given its value.
type setting int

const (
	inCode       setting = iota // password = x
	inVariable                  // DB_PASSWORD=x
	inParameters                // ;Password=x; or &password=x
	onItsOwnLine                // password: x
)

// setting also ends a bare value where its setting does.
func (f *finding) setting() setting {
	name, start := f.name(), f.nameStart()
	sign := strings.TrimRight(f.text[start+len(name):f.secret.start], `"'`)
	before := strings.TrimSuffix(f.text[:start], " ")
	switch {
	case sign == "=" && before != "" && strings.IndexByte(";&?", before[len(before)-1]) >= 0 && !settingKey().occursIn(name):
		f.endAtAny(";&")
		return inParameters
	case sign == "=" && (settingKey().occursIn(name) || strings.HasPrefix(name, "--")):
		f.takeQuotes()
		f.trim(",;")
		return inVariable
	}
	if f.trim(",;)}]") {
		return inCode
	}
	after := strings.TrimSpace(f.lineAfter())
	if f.isQuoted() || after != "" && after[0] != '#' {
		return inCode
	}
	if line := f.lineBefore(); !lineStart().occursIn(line[:max(0, len(line)-(f.secret.start-start))]) {
		return inCode
	}
	if settingKey().occursIn(name) && sign == ": " {
		return inVariable
	}
	return onItsOwnLine
}

// endAt moves the match's end too, so that the value still counts as bare.
func (f *finding) endAt(end int) { f.secret.end, f.groups[1] = end, int32(end) }

func (f *finding) endAtAny(stops string) {
	if i := strings.IndexAny(f.value(), stops); i >= 0 && !f.isQuoted() {
		f.endAt(f.secret.start + i)
	}
}

// takeQuotes follows a bare value over the quotes and backslashes inside it.
func (f *finding) takeQuotes() {
	rest := matcher{text: f.text[:min(len(f.text), f.secret.end+glance)]}
	if !f.isQuoted() && !f.isExpression() && rest.matchAt(restOfValue(), f.secret.end) {
		f.endAt(rest.groups.at(0).end)
	}
}

// trim takes punctuation off the end of a bare value, and reports whether there was any.
func (f *finding) trim(marks string) bool {
	end := f.secret.start + len(strings.TrimRight(f.value(), marks))
	if f.isQuoted() || end == f.secret.end {
		return false
	}
	f.endAt(end)
	return true
}
