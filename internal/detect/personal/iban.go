package personal

import (
	"strings"
	"sync"
)

const minIBAN, maxIBAN = 14, 34

// ibanLengths lists each country's code and length: the ISO 13616 registry,
// then the countries that use the format outside it.
const ibanLengths = `
	AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27
	DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28
	IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22
	MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24
	SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30
	AO25 BF28 BJ28 CF27 CG27 CI28 CM27 CV25 DZ26 GA27 GQ27 GW25 IR26 KM27 MA28 MG27 ML28 MZ25
	NE28 SN28 TD27 TG28`

var ibanLength = sync.OnceValue(func() *[26][26]int {
	var lengths [26][26]int
	for entry := range strings.FieldsSeq(ibanLengths) {
		lengths[entry[0]-'A'][entry[1]-'A'] = decimal(entry[2:])
	}
	return &lengths
})

// iban takes a country's code at start and as many characters as its IBANs
// have, whole or in groups, where the check digits are right.
func (s *scanner) iban(start int) int {
	text := s.text
	if classes[text[start]]&letter != classes[text[start+1]]&letter {
		return 0
	}
	const toLower = 'a' - 'A'
	length := ibanLength()[text[start]|toLower-'a'][text[start+1]|toLower-'a']
	end := skip(text, start, alnum)
	if end-start == 4 {
		end = ibanGroupsEnd(text, end, length-4)
	} else if end-start != length && !s.namedIBAN(start, end) {
		return 0
	}
	if end == 0 {
		return 0
	}
	var buf [maxIBAN]byte
	iban := compact(buf[:0], text[start:end])
	if mod97(mod97(0, iban[4:]), iban[:4]) != 1 || !plausibleIBAN(text, start, end) {
		return 0
	}
	return s.add("iban", start, end, exampleIBANs()[string(iban)])
}

// ibanGroupsEnd returns the end of the groups after offset end that hold just
// so many characters, or 0.
func ibanGroupsEnd(text string, end, characters int) int {
	for characters > 0 {
		_, size := separator(text, end)
		if size == 0 || !is(text, end+size, alnum) {
			return 0
		}
		start := end + size
		end = skip(text, start, alnum)
		characters -= end - start
	}
	if characters < 0 {
		return 0
	}
	return end
}

// namedIBAN reports whether a word of a length that the table lacks is called an IBAN.
func (s *scanner) namedIBAN(start, end int) bool {
	return end-start >= minIBAN && end-start <= maxIBAN && is(s.text, start, upper) &&
		s.context(start, end).label&cueIBAN != 0
}

// plausibleIBAN turns down the hashes and encoded data that pass the check, as
// one in 97 does: they mix the cases, run on, or are hexadecimal in lower case.
func plausibleIBAN(text string, start, end int) bool {
	var seen class
	digits, hexLetters, letters := 0, 0, 0
	for i := start + 2; i < end; i++ {
		seen |= classes[text[i]]
		switch {
		case is(text, i, digit):
			digits++
		case is(text, i, hex):
			hexLetters++
		case is(text, i, letter):
			letters++
		}
	}
	if seen&letter == letter || digits < hexLetters+letters {
		return false
	}
	// Of the codes that are hexadecimal too, only AD may have letters after it.
	looksHex := is(text, start, hex) && is(text, start+1, hex) && hexLetters > 0 && letters == 0
	runsOn := at(text, start-1) == '+' || at(text, end) == '+'
	return !looksHex && !runsOn
}

// mod97 carries the remainder of ISO 7064 over more characters; A is 10.
func mod97(remainder int, chars []byte) int {
	for _, b := range chars {
		if b <= '9' {
			remainder = (remainder*10 + int(b-'0')) % 97
		} else {
			remainder = (remainder*100 + int(b-'A') + 10) % 97
		}
	}
	return remainder
}
