package secret

import "strings"

// valueMember is a member named value, after at most three plain ones of the same object.
const valueMember = gap + `(?:"\w{1,20}": ?[^\n,{}]{1,60},` + gap + `){0,3}"?(?:[vV]|ParameterV)alue"?(?:: {0,8}|=)` + value

// toolRules find secrets in the files and the output of common tools, where no name is assigned to them.
func toolRules() []*rule {
	return []*rule{
		{
			// As in .netrc, redis.conf, a Dockerfile's ENV, Vault's tables, and a sentence.
			id: "password", keywords: []string{"password ", "password\t", "requirepass ", "masterauth "}, check: isSpacedPassword,
			expression: `(?i)(?:password is:? |password |password\t|requirepass |masterauth )[ \t]{0,40}` + value,
		},
		{
			id: "password", keywords: []string{":5432:", ":5433:", ":6432:", ":*:"}, check: isPgpassLine,
			expression: `:(?:5432|5433|6432|\*):[\w*.-]{1,63}:[\w*.@-]{1,63}:([^\s:"\\]{6,200})\r?(?m:$)`,
		},
		{
			id: "url-password", keywords: []string{"oracle:thin:", "sqlplus "}, check: isURLPassword,
			expression: `(?:oracle:thin:|sqlplus (?:-[A-Za-z] ){0,2})\w{1,40}/([^\s/@"'\\]{1,100})@`,
		},
		{
			// A token in place of the user. The 32 digits of a Sentry address are public.
			id: "url-password", keywords: []string{"s://"}, check: isURLPassword,
			expression: `s://([A-Za-z0-9]{40,100})@`,
		},
		{
			// A setting as a pair of name and value, in JSON, YAML or XML.
			id: "named-secret", keywords: []string{"password", "secret", "token", "_key", "apikey"}, check: isPairedValue,
			expression: `(?i:password|secret|token|_key|apikey)(?:"[, ]|": ?\{|\r?\n)` + valueMember,
		},
		{
			// What SSM, Terraform and Azure's storage accounts mark as secret.
			id: "marked-secret", keywords: []string{`"securestring"`, `"sensitive"`, `"keyname"`}, check: isVariableValue,
			expression: `(?:"SecureString"|"sensitive": ?true|"keyName": ?"(?:key|kerb)[12]"),` + valueMember,
		},
		{
			id: "marked-secret", keywords: []string{`"sensitive"`}, check: isVariableValue,
			expression: `"value": ?"([^"\n\\]{1,200})",` + gap + `"type": ?"string",` + gap + `"sensitive": ?true`,
		},
		{
			id: "marked-secret", keywords: []string{`"random_password"`}, check: isWholeValue,
			expression: `"random_password",(?s:.{0,1000}?)"result": ?(?:` + quotedValue + `)`,
		},
		{
			id: "marked-secret", keywords: []string{"vault.azure.net/secrets/"}, check: isWholeValue,
			expression: `vault\.azure\.net/secrets/[\w/-]{1,200}",(?s:.{0,600}?)"value": ?(?:` + quotedValue + `)`,
		},
		{
			id: "azure-key", keywords: []string{`key"`, `key1"`, `key2"`},
			expression: `(?:aryKey": ?"([A-Za-z0-9+/]{43}=)|"key[12]": ?"([A-Za-z0-9]{84}|[0-9a-f]{32}|[A-Za-z0-9+/]{86}==))"`,
		},
		{
			id: "azure-sas", keywords: []string{"sig="},
			expression: `[?&;]sig=([A-Za-z0-9%+/]{43,130}=?)`, check: isSharedAccessSignature,
		},
		{
			// The secret half of a key, as in the console's CSV file and the CLI's text output.
			id: "aws-secret-key", keywords: []string{"akia"},
			expression: `AKIA[A-Z2-7]{16}(?:\t[\d:T+Z-]{20,25})?[,:\t ]([A-Za-z0-9+/]{40})(?:[\s,"]|$)`,
		},
		{
			id: "session-cookie", keywords: []string{"session", "sessid", "sid="}, check: isCookie,
			expression: `(?i)(?:session[\w-]{0,8}=|sessid=|sid=)([\w%.+/:-]{16,}=*)`,
		},
		{
			id: "google-oauth-token", keywords: []string{"ya29."}, check: isWholeValue,
			expression: `\bya29\.[\w.-]{40,}`,
		},
		{
			id: "webhook-secret", keywords: []string{"whsec_"}, check: isWholeValue,
			expression: `\bwhsec_[A-Za-z0-9+/]{32,}=*`,
		},
	}
}

var (
	// technicalWord has digits, and follows "password" in prose and in declarations.
	technicalWord = lazyPattern(`^(?i:base\d|sha-?\d|utf-?\d|md5|argon2|pbkdf2|aes-?\d|n?varchar|\d+(?:-|char|bit|byte))|^[\w.*\[\]]+\.[A-Za-z]\w*$`)
	pgpassStart   = lazyPattern(`(?:^|[\s"+]|→|pgpass:(?:\d+:)?)[\w.*/-]+:[\d*]+:[^:]+:[^:]+:$`)
	sessionCookie = lazyPattern(`(?i)(?:^|[_.-])(?:j?session|(?:php)?sessid|sid)`)
	pairName      = lazyPattern(`(?i)(?:name|key)"?(?:: {0,8}|=)"?$`)
)

// isSpacedPassword asks for letters and digits, since any word can follow "password".
func isSpacedPassword(f *finding) bool {
	if v := f.value(); len(v) < 8 || !strings.ContainsAny(v, digits) || !strings.ContainsAny(v, letters) || strings.Contains(v, " ") {
		return false
	}
	if strings.Contains(f.text[f.groups.at(0).start:f.secret.start], " is") {
		f.trim(".,;)")
	} else if strings.Trim(f.lineAfter(), "\"' \t\r") != "" {
		return false
	}
	v := f.value()
	return v[0] != '-' && !f.isStandIn() && !f.isExpression() && !variable().occursIn(v) && !technicalWord().occursIn(v)
}

func isPgpassLine(f *finding) bool { return pgpassStart().occursIn(f.lineBefore()) && !f.isStandIn() }

// isPairedValue asks that the name be given as one, or be that of the object which holds the value.
func isPairedValue(f *finding) bool {
	name := f.name()
	if !IsSecretName(name) && !secretName().occursIn(name) || notSecret().occursIn(name) {
		return false
	}
	start := f.nameStart()
	before := strings.TrimRight(f.text[max(0, start-glance):start], letters+digits+"/_.-")
	holdsValue := strings.HasPrefix(f.text[start+len(name):], `":`)
	isPair := holdsValue || pairName().occursIn(strings.TrimRight(before, "/")) || strings.HasSuffix(before, ":")
	return isPair && looksChosen(f.value()) && isVariableValue(f)
}

// isWholeValue is for a place that holds only real values, which may start like a reference.
func isWholeValue(f *finding) bool { return !isPlaceholder(f.value()) }

// isSharedAccessSignature looks for the version or the expiry that each one has.
func isSharedAccessSignature(f *finding) bool {
	url := f.lineBefore() + f.lineAfter()
	return strings.Contains(url, "sv=20") || strings.Contains(url, "se=20")
}

// isCookie takes the names that the common web frameworks use.
func isCookie(f *finding) bool {
	return sessionCookie().occursIn(f.name()) && strings.Contains(f.lineBefore(), "ookie") && looksChosen(f.value()) && isVariableValue(f)
}
