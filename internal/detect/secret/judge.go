package secret

import (
	"strings"
	"sync"
)

// What a value or a name looks like.
var (
	mask = lazyPattern(`^["']?(?:\[(?:REDACTED|scrubbed)|\*{3})`)
	// reference stands for a value that is kept elsewhere.
	reference = lazyPattern(`^(?:\$(?:[{(]|\d$|[A-Z_][A-Z\d_]*\b|[A-Za-z_:.]+(?:$|\W))|[<{(\[=]|[#@%]\{|%[\w(]*[%)]|%[a-z]$|` +
		`\.{0,2}/[\w.-]+(?:/|$)|~/|[A-Z]:\\|[a-z+]{2,10}://|arn:|ENC[\[(]|![A-Za-z]+$|[-*&@:][A-Za-z_-]+$)`)
	filler = lazyPattern(`^(?i:(?:my|the|a|some|new|old|no|bad|wrong|test|fake)?[_ -]?(?:pass(?:w(?:or)?d|phrase)?|pwd|pw|secret|token|key)s?|` +
		`x+|\W+|user|foo|bar|baz|test|true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|string|str|text|bytes|int|bool|boolean|` +
		`number|object|any|value|required|optional|disabled|enabled|hidden|default|auto|ask|prompt|todo|write|read|inherit)$`)
	fillerWords = sync.OnceValue(func() *wordIndex {
		return newWordIndex([]string{
			"your", "example", "placeholder", "changeme", "change_me", "change-me", "changeit", "replace", "redacted",
			"dummy", "xxx", "***", "...", "…", "${", "{{", "_here", "-here", "%s", "%v",
		})
	})
	// code is a call, an index, or a name of several parts.
	code = lazyPattern(`^[*&!]?(?:[A-Za-z_][\w.:>?-]{0,80}[(\[<{]|[A-Za-z_]\w{0,40}(?:(?:\??\.|->|::)[A-Za-z_]+\d?)+\W*$|[A-Z]+_[A-Z_\d]+\W*$)`)
	// variable is a name, with at most the number of a type or a digit after it.
	variable   = lazyPattern(`^[*&!]?(?:[A-Za-z_]+(?:\d|16|32|64|256)?|0x[\da-fA-F]{1,8}|\d{1,5})[?!]?(?:[,;:.)\]}]|$)`)
	plainWords = lazyPattern(`^[a-z]{6,}$|^[a-z]+(?:[ -][a-z]+){2,}$`)
	aboutKeys  = lazyPattern(`(?i)passw|secret|token|key|invalid|incorrect|required|must |enter `)
	settingKey = lazyPattern(`^[A-Z][A-Z\d_]*$`)
	// lineStart is what may stand before a setting: an indent, a line's number, a file's name, or a diff's sign.
	lineStart = lazyPattern(`^(?:[\w./-]{1,100}:)?[^A-Za-z]*$`)

	notPassword = lazyPattern(`(?:[a-z]pass|[A-Z]PASS|^[Pp]ass|^PASS|(?i:^(?:old)?pwd|nopasswd|/passwd|` +
		`(?:proxy|fastcgi|uwsgi|grpc|first|second|last|next|render|single|multi|low|high|must|should)[_-]?pass))\d*$`)
	secretName = lazyPattern(`(?i)(?:` + keyName + `)` + nameSuffix + `$`)
	// notSecret names what cloud APIs and databases hand out freely.
	notSecret = lazyPattern(`(?i)(?:(?:next|page|continuation|pagination|starting|sync|forward|backward|idempotency|client_?request|` +
		`bos|eos|pad|unk)[_-]?token|(?:idempotency|partition|row|cache|sort|object|s3)[_-]?key)$|^(?-i:ClientToken)$`)
	commitSign = lazyPattern(`(?i)(?:commit|tree|parent|merge|sha1?|shasum|hash|rev|revision|ref|reference|head|from|checksum)\W{1,4}$|[@#/]$`)
	keyBody    = lazyPattern(`[A-Za-z0-9+/]{32}`)
	noKeyBody  = lazyPattern(`^(?:(?:\\n)?["'\x60](?:[,;:)]|\s)|\s*(?:\[|\.\.\.|<\w|\$\{)[\w.]| [a-z]+ )`)
	userAndID  = lazyPattern(`^(?:\d+|[a-z]+)$`)
)

// shortestPassword, and the longer shortestSecret, keep flags and counts out.
const (
	shortestPassword = 4
	shortestSecret   = 6
)

// isMask reports whether Tenter has already masked this.
func isMask(value string) bool { return mask().occursIn(value) }

// isStandIn reports whether the value only stands for a secret. For [Suspect] a filler word may be one.
func (f *finding) isStandIn() bool {
	v := f.value()
	if len(v) < shortestPassword || reference().occursIn(v) {
		return true
	}
	if f.eager {
		return len(v) < shortestSecret && filler().occursIn(v)
	}
	return filler().occursIn(v) || fillerWords().occursIn(v) && !isExample(v)
}

func (f *finding) isQuoted() bool { return f.secret.end < f.groups.at(0).end }

// looksChosen reports whether a value has what a name or a word lacks: letters, and digits or signs.
func looksChosen(value string) bool {
	return len(value) >= shortestSecret && strings.ContainsAny(value, digits+"!@#$%^&*+=?~") && !strings.Contains(value, " ")
}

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
		f.trim(",;")
		return inVariable
	}
	if f.trim(",;)}]") {
		return inCode
	}
	after := strings.TrimSpace(f.lineAfter())
	if f.isQuoted() || after != "" && after[0] != '#' || sign == " := " {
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

func (f *finding) endAtAny(stops string) {
	if i := strings.IndexAny(f.value(), stops); i >= 0 && !f.isQuoted() {
		f.secret.end = f.secret.start + i
		f.groups[1], f.resume = int32(f.secret.end), f.secret.end
	}
}

// trim takes punctuation off the end of a bare value, and reports whether there was any.
func (f *finding) trim(marks string) bool {
	end := f.secret.start + len(strings.TrimRight(f.value(), marks))
	if f.isQuoted() || end == f.secret.end {
		return false
	}
	f.secret.end, f.groups[1] = end, int32(end)
	return true
}

func isPassword(f *finding) bool {
	place := f.setting()
	if place != inParameters && notPassword().occursIn(f.name()) && !(f.eager && strings.EqualFold(f.name(), "pwd")) || f.isStandIn() {
		return false
	}
	v := f.value()
	switch {
	case f.eager && len(v) >= shortestSecret:
		return true
	case !f.isQuoted() && code().occursIn(v):
		return false
	case place == inVariable || place == inParameters:
		return true
	case f.isQuoted():
		return looksChosen(v) || !aboutKeys().occursIn(v) && (plainWords().occursIn(v) || strings.ContainsAny(v, digits) && len(v) >= 8)
	case place == onItsOwnLine && strings.HasSuffix(f.lineBefore(), ": "):
		return looksChosen(v) || plainWords().occursIn(v) && !aboutKeys().occursIn(v)
	}
	return looksChosen(v) && !variable().occursIn(v)
}

// isNamedSecret asks more than [isPassword], since "token" and "key" have many other meanings.
func isNamedSecret(f *finding) bool {
	name := f.name()
	if len(f.value()) < shortestSecret || !IsSecretName(name) && !secretName().occursIn(name) {
		f.resume = min(f.resume, f.secret.start+glance)
		return false
	}
	if !f.eager && !settingKey().occursIn(name) && (strings.EqualFold(name, "token") || !looksChosen(f.value())) {
		return false
	}
	place := f.setting()
	if f.isStandIn() {
		return false
	}
	v := f.value()
	switch {
	case f.eager:
		return true
	case notSecret().occursIn(name) || !f.isQuoted() && code().occursIn(v):
		return false
	case place == inVariable:
		return !strings.Contains(v, " ") && (len(v) >= 8 || looksChosen(v))
	case strings.EqualFold(name, "secret") && !f.isQuoted():
		return false // In Kubernetes it names one.
	}
	return len(v) >= 8 && looksChosen(v) && (f.isQuoted() || place != inCode && !variable().occursIn(v))
}

// secretNames end the name of a member whose whole value is a secret.
var secretNames = []string{
	"password", "passwd", "secret", "token", "authorization",
	"apikey", "accountkey", "accesskey", "privatekey", "secretkey",
}

// IsSecretName reports whether a name alone, such as dbPassword or API-KEY, says that its value is a secret.
func IsSecretName(name string) bool {
	if n := len(name) - len("_key"); n > 0 && (name[n] == '_' || name[n] == '-') {
		name = name[:n] + name[n+1:]
	}
	for _, end := range secretNames {
		if n := len(name) - len(end); n >= 0 && hasPrefixFold(name[n:], end) {
			return true
		}
	}
	return false
}

func isURLPassword(f *finding) bool {
	return !f.isStandIn() && !strings.Contains(f.value(), "[REDACTED")
}

func isCredential(f *finding) bool {
	v := f.value()
	return !f.isStandIn() && (f.eager || len(v) >= 12 && !code().occursIn(v) && (looksChosen(v) || entropy(v) > 4))
}

// isArgument tells a value from the prose that may follow an option's name.
func isArgument(f *finding) bool {
	v := f.value()
	return !f.isStandIn() && v[0] != '-' && (looksChosen(v) || len(v) >= shortestSecret && (f.eager || f.isQuoted() && !code().occursIn(v)))
}

// isUserPassword leaves a user and group alone, as in docker run -u 1000:1000.
func isUserPassword(f *finding) bool {
	return isArgument(f) && (f.eager || !userAndID().occursIn(f.value()))
}

// holdsPassword narrows curl's user:password to the password.
func holdsPassword(f *finding) bool {
	user, password, _ := strings.Cut(f.value(), ":")
	if isMask(user) {
		return false
	}
	if strings.Trim(password, `"'`) != "" && len(user) < 20 {
		f.secret.start += len(user) + 1
	}
	v := f.value()
	f.secret.start += len(v) - len(strings.TrimLeft(v, `"'`))
	f.secret.end = f.secret.start + len(strings.Trim(v, `"'`))
	return f.secret.end > f.secret.start
}

func isNamedAsSecret(f *finding) bool { return f.eager || !notSecret().occursIn(f.name()) }

// isNotCommit is for a rule that takes any 40 hex digits in a text that names its vendor.
func isNotCommit(f *finding) bool {
	return !hexBytes.holdsAll(f.value()) || !commitSign().occursIn(f.text[max(0, f.secret.start-16):f.secret.start])
}

// holdsKey tells a key from code or prose that names its BEGIN line.
func holdsKey(f *finding) bool {
	_, body, _ := strings.Cut(f.value()[len("-----"):], "-----")
	f.resume = f.secret.end - len(body)
	return !isMask(body) && (!noKeyBody().occursIn(body) || keyBody().occursIn(body))
}
