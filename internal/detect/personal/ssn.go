package personal

// ssn takes 3-2-4 digits with dashes anywhere, and other spellings by name.
func (s *scanner) ssn(start, end int) int {
	var joint byte
	if end-start == 3 {
		if !is(s.text, end+2, digit|nonASCII) {
			return 0
		}
		groups := readGroups(s.text, start)
		end, joint = groups.end(3, 2, 4), groups.joint
	}
	if end == 0 || !standsApart(s.text, start, end) {
		return 0
	}
	c := s.context(start, end)
	named := c.label&cueSSN != 0 || c.clause&cueSSN != 0 && c.sentence
	if !named && joint != '-' && (c.cell || !s.continuesList("ssn", start)) {
		return 0
	}
	var buf [9]byte
	digits := compact(buf[:0], s.text[start:end])
	area, group, serial := decimal(digits[:3]), decimal(digits[3:5]), decimal(digits[5:])
	neverIssued := area == 0 || area == 666 || group == 0 || serial == 0
	placeholder := isTestSSN(digits)
	if !named {
		// Areas from 900 are taxpayer numbers, which only a name tells from other codes.
		unlikely := neverIssued || area >= 900 && !placeholder
		inIdentifier := at(s.text, start-1) == '-' && is(s.text, start-2, letter)
		if unlikely || inIdentifier || c.label&(cueCode|cuePhone) != 0 {
			return 0
		}
	}
	return s.add("ssn", start, end, neverIssued || placeholder)
}
