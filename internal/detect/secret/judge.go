package secret

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
)

func isPassword(f *finding) bool {
	if !f.eager && f.isExpression() {
		return false
	}
	place, name := f.setting(), f.name()
	isPwd := strings.EqualFold(name, "pwd") && (f.eager || place == inParameters)
	if !isPwd && notPassword().occursIn(name) || f.isStandIn() {
		return false
	}
	v := f.value()
	switch {
	case f.eager && len(v) >= shortestSecret:
		return true
	case place != inVariable && place != inParameters && version().occursIn(v):
		return false // A package such as parse-passwd.
	case place == inVariable || place == inParameters:
		return place == inVariable || !strings.HasSuffix(strings.ToLower(v), "password")
	case f.isQuoted() || strings.EqualFold(name, "pass") && place == onItsOwnLine:
		return looksChosen(v) || len(name) > len("pass") && !aboutKeys().occursIn(v) && (plainWords().occursIn(v) || strings.ContainsAny(v, digits) && len(v) >= 8)
	case strings.EqualFold(name, "pass") && place == inCode || strings.HasSuffix(f.lineBefore(), ":= "):
		return false
	case place == onItsOwnLine && (strings.HasSuffix(f.lineBefore(), ": ") || isProperty(name, f.lineBefore())):
		return looksChosen(v) || plainWords().occursIn(v) && !aboutKeys().occursIn(v)
	}
	return looksChosen(v) && !variable().occursIn(v)
}

// isProperty reports whether a line is like spring.datasource.password=x.
func isProperty(name, before string) bool {
	return strings.Count(name, ".") >= 2 && strings.HasSuffix(before, name+"=")
}

func isVariableValue(f *finding) bool { return !f.isStandIn() && !f.isExpression() }

// isNamedSecret asks more than [isPassword], since "token" and "key" have many other meanings.
func isNamedSecret(f *finding) bool {
	name := f.name()
	if len(f.value()) < shortestSecret {
		return false
	}
	if !f.eager && !settingKey().occursIn(name) && (strings.EqualFold(name, "token") || !looksChosen(f.value())) {
		return false
	}
	if !f.eager && f.isExpression() || !IsSecretName(name) && !secretName().occursIn(name) {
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
	case notSecret().occursIn(name) || repeatsName(name, v) || !f.isQuoted() && keyVariable().occursIn(v):
		return false
	case place == inVariable || len(v) >= longestBare: // No variable has so long a name.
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
	return !f.isStandIn() && !strings.Contains(f.text[f.groups.at(0).start:f.secret.end], "[REDACTED")
}

func isCredential(f *finding) bool {
	v := f.value()
	if !f.eager && strings.HasSuffix(strings.ToLower(f.lineBefore()), "basic ") {
		plain, _ := base64.StdEncoding.DecodeString(v) // What decodes of a cut value is enough.
		return bytes.IndexByte(plain, ':') >= 0 && !slices.ContainsFunc(plain[:bytes.IndexByte(plain, ':')], isBinary)
	}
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
