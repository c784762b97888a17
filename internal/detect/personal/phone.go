package personal

// callingCodes are the ranges of E.164's country codes.
var callingCodes = [...][2]int{
	{1, 1}, {7, 7}, {20, 20}, {27, 27}, {30, 34}, {36, 36}, {39, 41}, {43, 49}, {51, 58}, {60, 66},
	{81, 82}, {84, 84}, {86, 86}, {90, 95}, {98, 98}, {211, 213}, {216, 216}, {218, 218}, {220, 258},
	{260, 269}, {290, 291}, {297, 299}, {350, 359}, {370, 383}, {385, 387}, {389, 389}, {420, 421},
	{423, 423}, {500, 509}, {590, 599}, {670, 692}, {800, 800}, {850, 856}, {880, 883}, {886, 886},
	{960, 968}, {970, 977}, {992, 998},
}

func (s *scanner) phone(first, runEnd int) int {
	text := s.text
	if runEnd-first < minPhone && !groupMayFollow(text, runEnd) {
		return 0
	}
	var p phoneShape
	if s.insideNumber(first) || !p.read(text, first) || p.start < s.last().End {
		return 0
	}
	end := extensionEnd(text, p.end)
	p.extension = end > p.end
	if !startsWord(text, p.start) || !standsApart(text, p.start, end) || at(text, end) == ':' && is(text, end+1, digit) {
		return 0
	}
	var buf [maxPhone]byte
	digits := compact(buf[:0], text[p.start:p.end])
	if p.otherNotation(digits) || !s.believePhone(&p, digits, end) {
		return 0
	}
	return s.add("phone", p.start, end, isTestPhone(digits))
}

// groupMayFollow is a quick test for a separator at i with more digits after it.
func groupMayFollow(text string, i int) bool {
	switch at(text, i) {
	case ' ', '-', '.', '/', '(', ')':
		return is(text, i+1, digit|nonASCII) || is(text, i+2, digit)
	}
	return is(text, i, nonASCII)
}

// insideNumber reports whether the digits at i carry on a number that was turned down.
func (s *scanner) insideNumber(i int) bool {
	if !is(s.text, i-2, digit) || i-1 == s.last().End {
		return false
	}
	if s.text[i-1] == ' ' {
		// After a postal code or a time, a number with dashes or dots is a new one.
		return !oneOf(at(s.text, skip(s.text, i, digit)), "-.")
	}
	return oneOf(s.text[i-1], "-.:/")
}

// believePhone asks more of the context the less the shape says.
func (s *scanner) believePhone(p *phoneShape, digits []byte, end int) bool {
	if p.plus && p.groups > 1 && p.international(digits) {
		return true
	}
	c := s.context(p.start, end)
	switch {
	case c.label&cuePhone != 0:
		return true
	case c.label&(cueCode|cueCard|cueSSN) != 0:
		return false
	case p.northAmerican(digits), p.bracketedArea(digits), p.extension && p.digits == 10:
		return true
	case c.foreign(), at(s.text, p.start-1) == '-' && c.label&cuePlace == 0:
		return false
	case p.plus:
		return p.international(digits) && (p.digits > 10 || c.sentence || c.alone || c.clause&cueContact != 0)
	case p.groups == 1:
		return believeBareDigits(digits, c)
	}
	return s.believeGroups(p, digits, c)
}

// believeGroups judges groups of digits in no shape that only phones have.
func (s *scanner) believeGroups(p *phoneShape, digits []byte, c context) bool {
	switch {
	case p.houseNumber() && c.label&(cueContact|cuePlace) != cueContact && streetFollows(s.text, p.end):
		return false
	case c.label&cueContact != 0, c.clause&cuePhone != 0, !c.cell && s.continuesList("phone", p.start):
		return true
	case c.clause&cueContact != 0 && c.sentence:
		return true
	case p.figures(digits), p.inHexDump(s.text):
		return false
	case c.quiet:
		return p.groups > 2 || c.clause&cueFiller != 0 && !isYear(decimal(digits[:p.sizes[0]]))
	}
	return p.trunkPrefixed(digits) && p.groups > 2 && !s.numberBefore(p.start) && !is(s.text, skip(s.text, p.end, space), digit)
}

// believeBareDigits judges a number with no separator, which ids and times also are.
func believeBareDigits(digits []byte, c context) bool {
	unixTime := digits[0] == '1' && len(digits) == 10
	switch {
	case len(digits) < 8 || len(digits) > 12 || unixTime:
		return false
	case c.label&cuePlace != 0:
		return true
	case c.clause&cuePhone != 0:
		return c.sentence
	}
	trunkPrefixed := digits[0] == '0' && digits[1] != '0' && len(digits) >= 10 && len(digits) <= 11
	return c.quiet && (c.clause&cueContact != 0 || trunkPrefixed && c.label&cueFiller != 0)
}

// international reports whether the digits are a country code and a number of a likely length.
func (p *phoneShape) international(digits []byte) bool {
	if len(digits) < 8 || len(digits) > 15 || digits[0] == '0' {
		return false
	}
	if p.groups == 2 && p.joints[1] == '.' && p.digits > 12 {
		return false // A signed decimal.
	}
	if digits[0] == '1' || digits[0] == '7' {
		return len(digits) == 11
	}
	two, three := decimal(digits[:2]), decimal(digits[:3])
	for _, r := range callingCodes {
		if two >= r[0] && two <= r[1] || three >= r[0] && three <= r[1] {
			return true
		}
	}
	return false
}

// bracketedArea is an area code in brackets and a subscriber's number.
func (p *phoneShape) bracketedArea(digits []byte) bool {
	return p.brackets && p.digits >= 8 && p.digits <= 13 && p.sizes[0] <= 5 && !isYear(decimal(digits[:p.sizes[0]])) &&
		(p.groups > 2 || digits[0] == '0' || p.digits == 10) && p.sizes[p.groups-1] > 1
}

// trunkPrefixed is a national number that starts with 0, as in most of the world.
func (p *phoneShape) trunkPrefixed(digits []byte) bool {
	return digits[0] == '0' && digits[1] != '0' && p.digits >= 9 && p.digits <= 12 && p.sizes[0] >= 2 && p.sizes[0] <= 5
}

// inHexDump reports whether the groups are bytes, with another byte beside them.
func (p *phoneShape) inHexDump(text string) bool {
	if p.joints[1] != ' ' || p.sizes[0] != 2 || p.digits != 2*p.groups {
		return false
	}
	before, after := skipBack(text, p.start, blank), skip(text, p.end, blank)
	return skipBack(text, before, hex) == before-2 && !is(text, before-3, alnum) ||
		skip(text, after, hex) == after+2 && !is(text, after+2, alnum)
}

// houseNumber reports whether the groups could be those of a unit and a house.
func (p *phoneShape) houseNumber() bool {
	return p.joints[1] == ' ' && (p.groups == 2 && p.sizes[1] <= 5 || p.groups == 3 && p.digits < 9)
}

// streetFollows reports whether a name comes next, as after a unit and a house number.
func streetFollows(text string, i int) bool {
	if at(text, i) != ' ' {
		return false
	}
	word := text[i+1 : skip(text, i+1, letter|nonASCII)]
	return word != "" && (!is(word, 0, lower) || word == "rue" || word == "avenue") && wordCue(word)&cuePersonal == 0
}
