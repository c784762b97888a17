package personal

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The longest local part and domain of RFC 5321.
const maxLocal, maxDomain = 64, 255

// notDomains end the names of files and systemd units, such as logo@2x.png.
var notDomains = sync.OnceValue(func() map[string]bool {
	return setOf(`png jpg jpeg gif svg webp ico js mjs ts tsx jsx css json yaml yml html txt go patch
		tgz gz tar lock service socket timer target slice scope mount`)
})

func (s *scanner) scanEmails() {
	text := s.text
	for i := 0; ; {
		next := strings.IndexByte(text[i:], '@')
		if next < 0 {
			return
		}
		sign := i + next
		i = sign + 1
		if !is(text, i, alnum|nonASCII) {
			continue
		}
		end := domainEnd(text, i)
		if end == 0 {
			continue
		}
		if start := localStart(text, sign); start < sign && !isLogin(text, start, sign, end) {
			s.add("email", start, end, isTestDomain(text[i:end]))
		}
	}
}

// isAddressLetter leaves out scripts written without spaces, where the words
// around an address would be taken for a part of it.
func isAddressLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r]&alnum != 0
	}
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Mn)
}

// localStart returns the start of the local part before the @ at sign.
func localStart(text string, sign int) int {
	start := sign
	for start > 0 && sign-start <= 4*maxLocal {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !isAddressLetter(r) && !inLocalPart(text, start-1) {
			break
		}
		if start < sign && is(text, start-1, letter) && escapeStart(text, start) < start {
			break
		}
		start -= size
	}
	for start < sign && oneOf(text[start], ".+-%'") {
		start++
	}
	return start
}

// inLocalPart reports whether the punctuation at i belongs to an address.
func inLocalPart(text string, i int) bool {
	switch text[i] {
	case '.':
		return at(text, i-1) != '.'
	case '\'':
		// O'Name, but not a string with a prefix, such as b'name.
		prefixed := oneOf(at(text, i-1), "bfruEN") && startsWord(text, i-1)
		return is(text, i-1, letter) && !prefixed
	}
	return oneOf(text[i], "_+-%")
}

// domainEnd returns the end of the domain name at start, or 0 if there is none.
func domainEnd(text string, start int) int {
	end, top := 0, 0
	for i := start; ; i++ {
		label, lettersEnd := i, i
		for i < len(text) && i-start <= maxDomain {
			r, size := utf8.DecodeRuneInString(text[i:])
			if !isAddressLetter(r) && r != '-' {
				break
			}
			if lettersEnd == i && r > '9' {
				lettersEnd += size
			}
			i += size
		}
		if label > start && lettersEnd-label >= 2 && !is(text, lettersEnd, digit) {
			top, end = label, lettersEnd
			if strings.HasPrefix(text[label:i], "xn--") {
				end = i
			}
		}
		if i == label || at(text, i) != '.' {
			break
		}
	}
	if end == 0 || oneOf(at(text, end), "_(") || notDomains()[text[top:end]] || isPackageVersion(text, start) {
		return 0
	}
	return end
}

// isPackageVersion reports whether a version, such as v1.2 or 1.2, is at i.
func isPackageVersion(text string, i int) bool {
	if text[i] == 'v' {
		i++
	}
	end := skip(text, i, digit)
	return end > i && at(text, end) == '.' && is(text, end+1, digit)
}

// isLogin reports whether user@host is a place to connect to: in a URL, in
// scp's host:path, or after ssh.
func isLogin(text string, start, sign, end int) bool {
	if text[start:sign] == "git" {
		return true
	}
	if at(text, end) == ':' && oneOf(at(text, end+1), "/~") {
		return true
	}
	before := text[max(0, start-reach):start]
	if strings.HasSuffix(before, "ssh ") || strings.HasSuffix(before, "sftp ") {
		return true
	}
	slash := strings.LastIndexByte(before, '/')
	return slash >= 2 && before[slash-2:slash] == ":/" && !strings.ContainsAny(before[slash:], " \t\n?,;\"'<>")
}
