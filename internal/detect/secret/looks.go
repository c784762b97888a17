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
		`\.{1,2}/|/(?:[a-z._-]+|Users|Library)(?:/|$)|~/|[A-Z]:\\|[a-z+]{2,10}://|arn:|ENC[\[(]|![A-Za-z]+$|[-*&@:][A-Za-z_-]+$)`)
	filler = lazyPattern(`^(?i:(?:my|the|a|some|new|old|no|bad|wrong|test|fake)?(?:[_ -]|%20)?(?:p[a@]ss(?:w(?:or)?d|phrase)?|pwd|pw|secr[e3]t|token|key)s?|` +
		`p(?:a|%\w\w|\W){1,2}ss?\W?w\W?o\W?r\W?d|` + // "password" with a stray sign
		`.{16,}123456789\d?|x+|\W+|user|foo|bar|baz|test|true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|string|str|text|bytes|int|bool|boolean|` +
		`number|object|any|value|required|optional|disabled|enabled|hidden|default|auto|ask|prompt|todo|write|read|inherit)$`)
	fillerWords = sync.OnceValue(func() *wordIndex {
		return newWordIndex([]string{
			"your", "example", "placeholder", "changeme", "change_me", "change-me", "changeit", "replace", "redacted",
			"dummy", "xxx", "***", "...", "…", "${", "{{", "_here", "-here", "%s", "%v",
		})
	})
	// code is a call, an index, or a name of several parts.
	code = lazyPattern(`^[*&!]?(?:[A-Za-z_][\w.:>?-]{0,80}[(\[<{](?:$|[A-Za-z_$)\]]|.*[)\],]$)|[A-Za-z_]\w{0,40}(?:(?:\??\.|->|::)[A-Za-z_]+\d?)+\W*$|\w{1,3}(?:\?\?|\|\||&&)\w|[A-Z]+_[A-Z_\d]+\W*$)`)
	// variable is a name, with at most the number of a type or a digit after it.
	variable   = lazyPattern(`^[*&!]?(?:[A-Za-z_]+(?:\d|16|32|64|256)?|-?0x[\da-fA-F]{1,8}|-?\d+)[?!]?(?:[,;:.)\]}]|$)`)
	plainWords = lazyPattern(`^[a-z]{6,}$|^[a-z]+(?:[ -][a-z]+){2,}$`)
	aboutKeys  = lazyPattern(`(?i)passw|secret|token|key|invalid|incorrect|required|must |enter `)
	settingKey = lazyPattern(`^[A-Z][A-Z\d_]*$`)
	// lineStart is what may stand before a setting: an indent, a line's number, a file's name, or a diff's sign.
	lineStart = lazyPattern(`^(?:[\w./-]{1,100}:)?[^A-Za-z]*$`)

	notPassword = lazyPattern(`(?:[a-z]pass|(?:BY|COM|SUR)PASS|^PASS|(?i:^(?:old)?pwd|nopasswd|/passwd|` +
		`(?:proxy|fastcgi|uwsgi|grpc|first|second|last|next|render|single|multi|low|high|must|should)[_-]?pass))\d*$`)
	secretName = lazyPattern(`(?i)(?:` + keyName + `)` + nameSuffix + `$`)
	// notSecret names what cloud APIs and databases hand out freely.
	notSecret = lazyPattern(`(?i)(?:(?:next|page|continuation|pagination|starting|sync|forward|backward|idempotency|client_?request|` +
		`bos|eos|pad|unk)[_-]?token|(?:idempotency|partition|row|cache|sort|object|s3)[_-]?key)$|^(?-i:ClientToken)$`)
	// keyVariable is a name such as testRSA2048PrivateKey.
	keyVariable = lazyPattern(`^[A-Za-z][\w.]{0,60}[a-z\d](?:Key|Token|Secret|Password)s?\d{0,4}$|^[a-z]\w{0,20}\.[A-Z][a-z]{2}[A-Za-z]+\d{0,4}$`)
	version     = lazyPattern(`^v?\d{1,4}\.\d{1,4}\.\d`)
	restOfValue = lazyPattern(`(?:(?:["'\x60]\w|\\[^\snrtu"\\])[^\s"'\x60\\]*)+`)
	commitSign  = lazyPattern(`(?i)(?:commit|tree|parent|merge|sha1?|shasum|hash|rev|revision|ref|reference|head|from|checksum)\W{1,4}$|[@#/]$`)
	nextKeyLine = lazyPattern(keyLine)
	lastKeyLine = lazyPattern(`\r?\n([A-Za-z0-9+/]{1,31}={0,2})(?:[\r\n"\\]|$)`)
	keyBody     = lazyPattern(`[A-Za-z0-9+/]{32}`)
	noKeyBody   = lazyPattern(`^(?:(?:\\n)?["'\x60](?:[,;:)]|\s)|\s*(?:\[|\.\.\.|<\w|\$\{)[\w.]| [a-z]+ )`)
	userAndID   = lazyPattern(`^(?:\d+|[a-z]+)$`)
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

func (f *finding) isExpression() bool { return !f.isQuoted() && code().occursIn(f.value()) }

func (f *finding) isQuoted() bool { return f.secret.end < f.groups.at(0).end }

// looksChosen reports whether a value has what a name or a word lacks: letters, and digits or signs.
func looksChosen(value string) bool {
	return len(value) >= shortestSecret && strings.ContainsAny(value, digits+"!@#$%^&*+=?~") && !strings.Contains(value, " ")
}
