package quote

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is a run of letters and digits, with its place in a text.
type word struct {
	text       string
	start, end int
}

// words reads through backslash escapes, so that a text gives the same words
// when a script prints it as JSON.
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for at := 0; at < len(text); {
			w, next := wordAt(text, at)
			if w.text != "" && !yield(w) {
				return
			}
			at = next
		}
	}
}

// wordAt returns the word that starts at an index, if any, and where to look next.
func wordAt(text string, start int) (w word, next int) {
	end := start
	for end < len(text) {
		r, size := runeAt(text[end:])
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !inWord && end == start {
			return word{}, end + size
		}
		if !inWord || standsAlone(r) && end > start {
			break
		}
		end += size
		if standsAlone(r) {
			break
		}
	}
	w = word{text[start:end], start, end}
	if strings.Contains(w.text, `\`) {
		w.text, _ = strconv.Unquote(`"` + w.text + `"`) // runeAt has read each of its escapes.
	}
	return w, end
}

func runeAt(text string) (r rune, size int) {
	if text[0] == '\\' {
		// Not a doubled backslash: in JSON inside JSON, its second half starts an escape.
		if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil && r != '\\' {
			return r, len(text) - len(rest)
		}
	}
	return utf8.DecodeRuneInString(text)
}

// standsAlone reports whether r belongs to a script that has no spaces between words.
func standsAlone(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// isPlain reports whether a word looks like ordinary language, not like a number or a code.
func isPlain(word string) bool {
	const longest = 12
	for i, r := range word {
		if !unicode.IsLetter(r) || i > 0 && unicode.IsUpper(r) {
			return false
		}
	}
	return utf8.RuneCountInString(word) <= longest
}
