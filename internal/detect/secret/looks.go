package secret

import (
	"strings"
	"sync"
)

// What a value or a name looks like.
var (
	mask = lazyPattern(`^["']?(?:\[(?:REDACTED|scrubbed)|\*{3})`)
	// reference stands for a value that is kept elsewhere.
	reference = lazyPattern(`^(?:\$(?:[{(]|\d$)|[#@%]\{|%[a-z]$|` +
		`\.{1,2}/|/(?:[a-z._-]+|Users|Library)(?:/|$)|~/|[A-Z]:\\|[a-z+]{2,10}://|arn:|ENC[\[(]|![A-Za-z]+$|[-*&@:][A-Za-z_-]+$)`)
	// template is a bracket, a variable or a format's verb, which a generated password can have too.
	template = lazyPattern(`^(?:[<{(\[=]|\$(?:[A-Z_][A-Z\d_]*\b|[A-Za-z_:.]+(?:$|\W))|%[\w(]*[%)])|%[sv]`)
	filler   = lazyPattern(`^(?i:(?:my|the|a|some|new|old|no|bad|wrong|test|fake)?(?:[_ -]|%20)?(?:p[a@]ss(?:w(?:or)?d|phrase)?|pwd|pw|secr[e3]t|token|key)s?|` +
		`p(?:a|%\w\w|\W){1,2}ss?\W?w\W?o\W?r\W?d|` + // "password" with a stray sign
		`.{16,}123456789\d?|x+|\W+|user|foo|bar|baz|test|true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|string|str|text|bytes|int|bool|boolean|` +
		`number|object|any|value|required|optional|disabled|enabled|hidden|default|auto|ask|prompt|todo|write|read|inherit)$`)
	fillerWords = sync.OnceValue(func() *wordIndex {
		return newWordIndex([]string{
			"your", "example", "placeholder", "changeme", "change_me", "change-me", "changeit", "replace", "redacted",
			"dummy", "xxx", "***", "...", "…", "${", "{{", "_here", "-here",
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
	// recordName is a key such as order-9e3779b1.
	recordName  = lazyPattern(`^(?:[a-z]{2,20}[_.-]){1,4}[\da-f]{1,12}$`)
	fileName    = lazyPattern(`\.(?:png|jpe?g|gif|webp|svg|pdf|csv|json|xml|ya?ml|txt|log|gz|zip|tar|parquet|mp[34]|html|css|[jt]sx?|py|go|rb|rs|java)$`)
	version     = lazyPattern(`^[v^~]?\d{1,4}\.\d{1,4}\.\d`)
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

// isReference reports whether the value stands for one that is kept elsewhere.
func isReference(value string) bool {
	return reference().occursIn(value) || template().occursIn(value) && !looksGenerated(value)
}

// looksGenerated reports whether a value changes between capitals, small letters, digits and signs as often as a random one.
func looksGenerated(value string) bool {
	if len(value) < 12 || len(value) > longestBare || strings.Contains(value, " ") || !strings.ContainsAny(value, digits) {
		return false
	}
	if strings.ToUpper(value) == value || strings.ToLower(value) == value {
		return false
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		if sortOf(value[i]) != sortOf(value[i-1]) {
			changes++
		}
	}
	return changes*2 > len(value) && !closedTemplate().occursIn(value)
}

var closedTemplate = lazyPattern(`^(?:<.*>|\{.*\}|\[.*\]|\(.*\))\W{0,2}$|%[sv](?:\W|$)`)

// sortOf returns one byte for all capitals, one for small letters, one for digits and one for the rest.
func sortOf(c byte) byte {
	for _, ends := range [...]string{"AZ", "az", "09"} {
		if ends[0] <= c && c <= ends[1] {
			return ends[0]
		}
	}
	return ' '
}

// isStandIn reports whether the value only stands for a secret. For [Suspect] a filler word may be one.
func (f *finding) isStandIn() bool {
	v := f.value()
	if len(v) < shortestPassword || isReference(v) {
		return true
	}
	if f.eager {
		return len(v) < shortestSecret && filler().occursIn(v)
	}
	return filler().occursIn(v) || isPlaceholder(v) && !isExample(v)
}

// isPlaceholder reports whether a value has a word such as "your", and is not so long and random as to have it by chance.
func isPlaceholder(value string) bool {
	return fillerWords().occursIn(value) && (len(value) < 40 || entropy(value) < 4.6 || strings.Contains(value, ".."))
}

// isExpression tells code from a generated password with a bracket in it, which seldom ends as code does.
func (f *finding) isExpression() bool {
	v := f.value()
	return !f.isQuoted() && code().occursIn(v) && (strings.ContainsAny(v[len(v)-1:], "()[]{}>,;") || !looksGenerated(v))
}

func (f *finding) isQuoted() bool { return f.secret.end < f.groups.at(0).end }

// looksChosen reports whether a value has what a name or a word lacks: letters, and digits or signs.
func looksChosen(value string) bool {
	return len(value) >= shortestSecret && strings.ContainsAny(value, digits+"!@#$%^&*+=?~") && !strings.Contains(value, " ")
}
