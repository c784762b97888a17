package secret

import (
	"strings"
)

// longestCommand is how far before its option a command's name is looked for.
const longestCommand = 4 << 10

// endsWithToken is for a rule whose match takes in what follows the secret.
func endsWithToken(f *finding) bool {
	f.secret.end = f.secret.start + len(strings.TrimRightFunc(f.value(), func(c rune) bool {
		return c != '=' && (c > '~' || !base64Bytes.has(byte(c)))
	}))
	return true
}

// holdsPassword narrows curl's user:password to the password.
func holdsPassword(f *finding) bool {
	user, password, _ := strings.Cut(f.value(), ":")
	if isMask(user) || !strings.Contains(f.text[max(0, f.secret.start-longestCommand):f.secret.start], "curl") {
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

// isNamedAsSecret spares what the generic rule takes from code and from cloud APIs.
func isNamedAsSecret(f *finding) bool {
	if f.eager {
		return true
	}
	name, v := f.name(), f.value()
	if strings.EqualFold(name, "key") && recordName().occursIn(v) || fileName().occursIn(v) || isDigest(f, name) {
		return false
	}
	if strings.HasSuffix(f.text[:f.secret.start], " h1:") || version().occursIn(v) {
		return false // Lock files are full of these, and gitleaks skips them by their path.
	}
	if notSecret().occursIn(name) || isListed(f, name) || v == "0123456789abcdef" {
		return false
	}
	isBare := repeatsName(name, v) || f.text[f.secret.start-1] == ' ' && !strings.HasSuffix(f.text[:f.secret.start], ": ")
	return !isBare || !keyVariable().occursIn(v)
}

// isDigest reports whether the value is the hash of a file, or the fingerprint of a public key.
func isDigest(f *finding, name string) bool {
	v := f.value()
	if len(v) != 40 && len(v) != 64 || !hexBytes.holdsAll(v) {
		return false
	}
	return fileName().occursIn(name) || strings.HasSuffix(name, "GPG_KEY") || strings.HasSuffix(f.text[:f.nameStart()], "checksum/")
}

// isListed reports whether name and value are only neighbours in a list with one item a line.
func isListed(f *finding, name string) bool {
	between := f.text[f.groups.at(0).start:f.secret.start]
	return strings.Contains(between, "\",\n") && !IsSecretName(name) && !strings.HasSuffix(strings.ToLower(name), "key")
}

// repeatsName reports whether a value is its own name, give or take a number.
func repeatsName(name, value string) bool {
	return strings.TrimRight(name, digits) == strings.TrimRight(value, digits)
}

// isNotCommit is for a rule that takes any 40 hex digits in a text that names its vendor.
func isNotCommit(f *finding) bool {
	return !hexBytes.holdsAll(f.value()) || !commitSign().occursIn(f.text[max(0, f.secret.start-16):f.secret.start])
}

// takeKeyLines follows a key to the last of its lines.
func takeKeyLines(f *finding) bool {
	for f.matchAt(nextKeyLine(), f.secret.end) {
		f.secret.end = f.groups.at(0).end
	}
	if f.matchAt(lastKeyLine(), f.secret.end) {
		f.secret.end = f.groups.at(1).end
	}
	return true
}

// takeKeyLinesAbove follows a key from its END line up to the first of its lines. Only the last may be short.
func takeKeyLinesAbove(f *finding) bool {
	const shortestLine = 60
	found := false
	for end, n := f.secret.start, 0; ; n++ {
		near := max(0, end-glance)
		lineBreak := strings.LastIndexByte(f.text[near:end], '\n')
		if lineBreak < 0 {
			return found
		}
		end = near + len(strings.TrimRight(f.text[near:near+lineBreak], "=\r"))
		if strings.HasSuffix(f.text[:end], "-----") {
			return false // It has a BEGIN line, which says what it is.
		}
		start := base64Bytes.runStart(f.text, end, glance)
		if end-start >= shortestLine {
			f.secret.start, found = start, true
		} else if n > 0 {
			return found
		}
		end = start
	}
}

// holdsKey tells a key from code or prose that names its BEGIN line.
func holdsKey(f *finding) bool {
	_, body, _ := strings.Cut(f.value()[len("-----"):], "-----")
	f.resume = f.secret.end - len(body)
	return !isMask(body) && (!noKeyBody().occursIn(body) || keyBody().occursIn(body))
}
