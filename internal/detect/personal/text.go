package personal

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// class is a set of classes of bytes.
type class uint8

const (
	digit class = 1 << iota
	lower
	upper
	hex
	blank
	newline
	quote
	nonASCII

	letter = lower | upper
	alnum  = letter | digit
	space  = blank | newline
)

// classes gives each byte's classes.
var classes = func() (table [256]class) {
	mark := func(c class, members string) {
		for _, b := range []byte(members) {
			table[b] |= c
		}
	}
	mark(digit|hex, "0123456789")
	mark(lower, "abcdefghijklmnopqrstuvwxyz")
	mark(upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	mark(hex, "abcdefABCDEF")
	mark(blank, " \t")
	mark(newline, "\r\n")
	mark(quote, "\"'`")
	for b := 0x80; b < len(table); b++ {
		table[b] = nonASCII
	}
	return table
}()

// at returns text[i], or 0 outside the text.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func is(text string, i int, c class) bool {
	return uint(i) < uint(len(text)) && classes[text[i]]&c != 0
}

func oneOf(b byte, set string) bool {
	for i := range len(set) {
		if set[i] == b {
			return true
		}
	}
	return false
}

// skip returns the end of the run of class c that starts at i.
func skip(text string, i int, c class) int {
	for is(text, i, c) {
		i++
	}
	return i
}

// skipBack returns the start of the run of class c that ends at i.
func skipBack(text string, i int, c class) int {
	for is(text, i-1, c) {
		i--
	}
	return i
}

// highBits has the high bit of each of eight bytes.
const highBits = 0x8080808080808080

// digitBits sets the high bit of each byte of b[:8] that is a digit.
func digitBits(b string) uint64 {
	const ones = highBits >> 7
	// Digits become 0 to 9, and adding 118 sets the high bit of all else.
	word := binary.LittleEndian.Uint64([]byte(b[:8])) ^ '0'*ones
	return ^(word&^highBits + 118*ones | word) & highBits
}

// nextDigit returns the offset of the first digit from i on, or len(text).
func nextDigit(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if found := digitBits(text[i:]); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && !is(text, i, digit) {
		i++
	}
	return i
}

// digitsEnd is skip for digits, eight bytes at a time.
func digitsEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if found := digitBits(text[i:]) ^ highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return skip(text, i, digit)
}

// startsWord reports whether no word runs into offset i.
func startsWord(text string, i int) bool {
	return !is(text, i-1, alnum) || escapeStart(text, i) < i
}

// escapeStart returns the start of the escaped line break or tab, or the
// terminal's colour code, that ends at offset end; or else end.
func escapeStart(text string, end int) int {
	switch text[end-1] {
	case 'n', 'r', 't':
		if at(text, end-2) == '\\' {
			return end - 2
		}
	case 'm', 'K':
		i := end - 1
		for is(text, i-1, digit) || at(text, i-1) == ';' {
			i--
		}
		if at(text, i-1) == '[' && at(text, i-2) == 0x1b {
			return i - 2
		}
	}
	return end
}

// standsApart reports whether text[start:end] is a value of its own, rather
// than a part of a decimal, a longer number or an identifier.
func standsApart(text string, start, end int) bool {
	before, after := at(text, start-1), at(text, end)
	switch {
	case is(text, end, alnum), after == '_', before == '_':
		return false
	case oneOf(after, ".-") && is(text, end+1, digit):
		return false
	case before == '.':
		// "No.123" is a label, and ".123" a fraction.
		return is(text, start-2, letter)
	}
	return before != '-' || !is(text, start-2, digit)
}

// separator returns the space, dash or dot at i and its size in bytes, or zeros.
// Word processors' spaces and dashes count as the plain ones.
func separator(text string, i int) (plain byte, size int) {
	switch b := at(text, i); b {
	case ' ', '-', '.':
		return b, 1
	case 0xc2, 0xe2:
		for _, t := range typographic {
			if strings.HasPrefix(text[i:], t.text) {
				return t.plain, len(t.text)
			}
		}
	}
	return 0, 0
}

var typographic = [...]struct {
	text  string
	plain byte
}{
	{"\u00a0", ' '}, {"\u2009", ' '}, {"\u202f", ' '},
	{"\u2010", '-'}, {"\u2011", '-'}, {"\u2012", '-'}, {"\u2013", '-'},
}

// digitGroups are the first few runs of digits that one kind of separator joins.
type digitGroups struct {
	sizes, ends [5]int
	joint       byte
}

func readGroups(text string, i int) (g digitGroups) {
	for n := range g.sizes {
		end := skip(text, i, digit)
		g.sizes[n], g.ends[n] = end-i, end
		plain, width := separator(text, end)
		if end == i || width == 0 || n > 0 && plain != g.joint {
			break
		}
		g.joint, i = plain, end+width
	}
	return g
}

// end returns the end of the first groups if they have these sizes, or else 0.
func (g *digitGroups) end(sizes ...int) int {
	for n, size := range sizes {
		if g.sizes[n] != size {
			return 0
		}
	}
	return g.ends[len(sizes)-1]
}

// compact appends the letters and digits of value to buf, in upper case.
func compact(buf []byte, value string) []byte {
	for _, b := range []byte(value) {
		switch {
		case classes[b]&lower != 0:
			buf = append(buf, b-'a'+'A')
		case classes[b]&alnum != 0:
			buf = append(buf, b)
		}
	}
	return buf
}

// decimal returns the value of a few digits.
func decimal[T string | []byte](digits T) int {
	n := 0
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// setOf returns a set of the words in list.
func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
