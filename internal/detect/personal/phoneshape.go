package personal

import "slices"

// The fewest digits in a local number, and the most in one with its exit code.
const minPhone, maxPhone = 7, 17

// maxPlainPhone is the most digits in one that starts with neither + nor 0.
const maxPlainPhone = 13

// phoneShape is how a run of groups of digits is written.
type phoneShape struct {
	start, end int
	// sizes holds the number of digits in each group, and joints the separator before it.
	sizes          [9]uint8
	joints         [9]byte
	groups, digits int
	plus, brackets bool
	extension      bool
}

// read takes the groups from the digits at first on, and reports whether they
// could be a phone number.
func (p *phoneShape) read(text string, first int) bool {
	p.start = first
	if p.plus = at(text, first-1) == '+'; p.plus {
		p.start--
	}
	open := at(text, p.start-1) == '(' && closesGroup(text, skip(text, first, digit))
	if open {
		p.start--
	}
	if open && at(text, p.start-1) == '+' {
		p.plus, p.start = true, p.start-1
	}
	var joint byte
	for i := first; p.groups < len(p.sizes); {
		end := digitsEnd(text, i)
		if end == i || p.digits+end-i > maxPhone || open && !closesGroup(text, end) {
			break
		}
		if joint == ' ' && p.endsBefore(text, i, end) {
			break
		}
		p.sizes[p.groups], p.joints[p.groups] = uint8(end-i), joint
		p.groups, p.digits, p.end = p.groups+1, p.digits+end-i, end
		if open {
			p.brackets, end = true, end+1
		}
		var size int
		joint, size = separator(text, end)
		if at(text, end) == '/' && p.groups <= 2 && (p.plus || open || text[first] == '0') {
			joint, size = '/', 1
		}
		if open {
			joint = ')'
		}
		i = end + size
		if open = at(text, i) == '(' && p.groups <= 2 && (p.plus || p.digits == 1 || text[first] == '0'); open {
			i++
		}
	}
	return p.digits >= minPhone && (p.digits <= maxPlainPhone || p.plus || text[first] == '0')
}

// closesGroup reports whether a bracket at i has more digits after it.
func closesGroup(text string, i int) bool {
	_, size := separator(text, i+1)
	return at(text, i) == ')' && (is(text, i+1+size, digit) || at(text, i+1) == '/' && is(text, i+2, digit))
}

// endsBefore reports whether the digits text[start:end], after a space, begin
// something else: a time, a word, or the next number.
func (p *phoneShape) endsBefore(text string, start, end int) bool {
	if p.digits < minPhone {
		return false
	}
	if oneOf(at(text, end), ":/") && is(text, end+1, digit) || is(text, end, letter) && extensionEnd(text, end) == end {
		return true
	}
	joint := p.joints[p.groups-1]
	return p.digits >= 9 && (joint != ' ' && joint != ')' || end-start > 4 || p.digits > 11 && end-start == 1)
}

// extensionEnd returns the end of an extension, such as x12 or ext. 12, at i; or i.
func extensionEnd(text string, i int) int {
	start := i
	if at(text, start) == ' ' {
		start++
	}
	end := skip(text, start, letter)
	switch text[start:end] {
	case "x", "ext", "Ext", "EXT", "extension":
	default:
		return i
	}
	for limit := end + 2; end < limit && oneOf(at(text, end), ". ") && text[start] != 'x'; {
		end++
	}
	if last := skip(text, end, digit); last > end && last-end <= 6 {
		return last
	}
	return i
}

// has reports whether the groups have just these sizes.
func (p *phoneShape) has(sizes ...uint8) bool {
	return string(p.sizes[:p.groups]) == string(sizes)
}

// northAmerican is 3-3-4 with dashes or dots, perhaps after 1 or 001.
func (p *phoneShape) northAmerican(digits []byte) bool {
	shaped := p.has(3, 3, 4) || p.has(1, 3, 3, 4) && digits[0] == '1' || p.has(3, 3, 3, 4) && string(digits[:3]) == "001"
	return shaped && (p.brackets || p.joints[p.groups-1] != ' ' && p.joints[p.groups-2] != ' ')
}

// otherNotation reports whether the groups are surely something else.
func (p *phoneShape) otherNotation(digits []byte) bool {
	if p.brackets || p.groups == 1 {
		return false
	}
	if p.plus {
		isDecimal := p.groups == 2 && p.joints[1] == '.'
		return isDecimal && (p.sizes[0] > 3 || p.sizes[1] < 9)
	}
	// One last digit is a check digit, as in an ISBN, or a version's last part.
	lone := p.sizes[p.groups-1] == 1 && p.joints[p.groups-1] != ' '
	return lone || p.decimalOrAddress() || p.date(digits) || p.interval(digits)
}

func (p *phoneShape) decimalOrAddress() bool {
	return p.joints[1] == '.' && (p.joints[2] != '.' || p.groups == 4 && slices.Max(p.sizes[:]) <= 3)
}

func (p *phoneShape) date(digits []byte) bool {
	if p.groups < 3 || p.sizes[1] > 2 {
		return false
	}
	a, b, c := int(p.sizes[0]), int(p.sizes[1]), int(p.sizes[2])
	first, second, third := decimal(digits[:a]), decimal(digits[a:a+b]), decimal(digits[a+b:a+b+c])
	yearFirst := (isYear(first) || first > 1000 && p.has(4, 2, 2) && p.joints[1] == '-') && second <= 12 && third <= 31
	yearLast := isYear(third) && first <= 31 && second <= 31 && a <= 2
	return yearFirst || yearLast
}

// interval is from one year to another, or from a round number upward.
func (p *phoneShape) interval(digits []byte) bool {
	if !p.has(4, 4) || p.joints[1] != '-' {
		return false
	}
	from, to := decimal(digits[:4]), decimal(digits[4:])
	return from < to && (isYear(from) && isYear(to) || from%1000 == 0)
}

func isYear(n int) bool { return n >= 1900 && n < 2100 }

// figures reports whether the groups may as well be a quantity in thousands, a
// range, a postal code, a version, bits, or a row of small numbers.
func (p *phoneShape) figures(digits []byte) bool {
	if slices.Max(digits) <= '1' || p.sizes[0] > 6 {
		return true
	}
	thousands := digits[0] != '0' && p.sizes[0] <= 3 && (p.sizes[0] < 3 || p.joints[1] == '.')
	for n := 1; n < p.groups; n++ {
		if p.sizes[n] == 1 && (digits[0] != '0' || n > 2) || p.joints[n] == '.' && p.groups < 4 {
			return true
		}
		thousands = thousands && p.sizes[n] == 3
	}
	return thousands || p.groups == 2 && p.joints[1] == '-' && p.digits < 10 || p.has(3, 2, 4)
}
