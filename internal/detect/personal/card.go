package personal

// The fewest and most digits in a card's number.
const minCard, maxCard = 12, 19

// trust is how far an issuer's range alone marks a number as a card.
type trust uint8

const (
	noIssuer trust = iota
	// rare ranges are wide, and shared with account ids and snowflakes: they need a name.
	rare
	// uncommon ones are also believed as the only number of a sentence.
	uncommon
	common
)

// issuers are ranges of the first four digits, with their lengths. The first match holds.
var issuers = [...]struct {
	from, to          int
	shortest, longest int
	trust             trust
}{
	{4000, 4999, 16, 16, common},   // Visa
	{5100, 5599, 16, 16, common},   // Mastercard
	{2221, 2720, 16, 16, common},   // Mastercard
	{3400, 3499, 15, 15, common},   // American Express
	{3700, 3799, 15, 15, common},   // American Express
	{6011, 6011, 16, 16, common},   // Discover
	{6440, 6599, 16, 16, common},   // Discover, RuPay
	{6200, 6299, 16, 16, common},   // UnionPay
	{3500, 3599, 16, 16, common},   // JCB, RuPay
	{2200, 2205, 16, 16, common},   // Mir, BORICA
	{3000, 3059, 14, 14, common},   // Diners Club
	{3600, 3699, 14, 14, common},   // Diners Club
	{3800, 3999, 14, 14, common},   // Diners Club
	{4000, 4999, 13, 13, uncommon}, // Visa
	{4000, 4999, 19, 19, uncommon}, // Visa
	{1800, 1800, 15, 15, uncommon}, // JCB, of old
	{2131, 2131, 15, 15, uncommon}, // JCB, of old
	{5000, 6999, 16, 16, uncommon}, // Maestro, Dankort, Verve, Elo
	{3000, 4999, 14, 19, rare},     // Other lengths of Diners Club, JCB and Visa
	{2200, 2205, 17, 19, rare},     // Mir
	{5000, 5099, 12, 19, rare},     // Maestro
	{5600, 6999, 12, 19, rare},     // Maestro, Discover, UnionPay
	{604, 604, 12, 19, rare},       // Maestro
	{1000, 1499, 15, 15, rare},     // UATP
	{8100, 8299, 16, 19, rare},     // UnionPay, RuPay
	{8600, 8699, 15, 16, rare},     // UzCard, Voyager
	{9704, 9860, 16, 19, rare},     // Napas, Troy, Humo
}

// cardLayouts are the ways to group a card's digits, the longest first.
var cardLayouts = [...][]int{
	{4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 4, 4, 3}, {4, 4, 4, 2}, {4, 4, 4, 1}, {4, 4, 5}, {4, 4, 4},
	{4, 6, 5}, {4, 6, 4}, {4, 3, 3, 3},
}

// cardNumber is a run or groups of digits with an issuer and a right check digit.
type cardNumber struct {
	end   int
	joint byte
	trust trust
}

func (s *scanner) card(start, runEnd int) int {
	if runEnd-start == 4 && s.followsGroup(start) && !is(s.text, start-7, letter) {
		return 0
	}
	card, ok := readCard(s.text, start, runEnd)
	if !ok || !standsApart(s.text, start, card.end) || !s.believeCard(start, card) {
		return 0
	}
	var buf [maxCard]byte
	digits := compact(buf[:0], s.text[start:card.end])
	return s.add("card", start, card.end, isTestCard(digits))
}

// believeCard weighs the context, since one number in ten passes Luhn's check.
func (s *scanner) believeCard(start int, card cardNumber) bool {
	c := s.context(start, card.end)
	isCommon, inGroups := card.trust == common, card.joint == ' ' || card.joint == '-'
	switch {
	case c.label&cueCard != 0:
		return true
	case c.label&cueCode != 0, c.foreign() && (!isCommon || !inGroups):
		return false
	case c.clause&cueCard != 0 && (c.sentence || isCommon):
		return true
	case c.clause&cuePayment != 0 && (c.sentence || isCommon && c.label&cuePayment != 0):
		return true
	case !c.cell && s.continuesList("card", start):
		return true
	case card.trust == rare, card.joint == '.':
		return false
	case c.alone, expiryFollows(s.text, card.end):
		return true
	case c.sentence && (inGroups || c.clause&cueOther == 0 || c.quiet && c.clause&cueLink == 0):
		return isCommon || c.quiet
	case card.joint == ' ':
		return isCommon && !s.numberBefore(start) && !figuresFollow(s.text, card.end)
	}
	return isCommon && inGroups
}

func readCard(text string, start, runEnd int) (cardNumber, bool) {
	if runEnd-start >= minCard {
		card := cardNumber{end: runEnd, trust: checkCard(text[start:runEnd])}
		return card, card.trust != noIssuer
	}
	if !is(text, runEnd+3, digit) && !is(text, runEnd, nonASCII) {
		return cardNumber{}, false
	}
	groups := readGroups(text, start)
	for _, layout := range cardLayouts {
		end := groups.end(layout...)
		if end == 0 {
			continue
		}
		if trust := checkCard(text[start:end]); trust != noIssuer {
			return cardNumber{end, groups.joint, trust}, true
		}
		if len(layout) == 4 && layout[3] == 4 {
			break // A part of sixteen digits is no card of twelve.
		}
	}
	return cardNumber{}, false
}

// checkCard returns the trust in value's issuer, if it passes Luhn's check.
func checkCard(value string) trust {
	// Each second digit from the right is doubled, and its digits are added.
	weighted := [2][10]int{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {0, 2, 4, 6, 8, 1, 3, 5, 7, 9}}
	sum, count := 0, 0
	for i := len(value) - 1; i >= 0; i-- {
		if d := value[i] - '0'; d <= 9 {
			sum, count = sum+weighted[count&1][d], count+1
		}
	}
	if sum%10 != 0 {
		return noIssuer
	}
	prefix := decimal(value[:4])
	for i := range issuers {
		if r := &issuers[i]; prefix >= r.from && prefix <= r.to && count >= r.shortest && count <= r.longest {
			return r.trust
		}
	}
	return noIssuer
}

// followsGroup reports whether four digits of no card, and a space, come before start.
func (s *scanner) followsGroup(start int) bool {
	return at(s.text, start-1) == ' ' && skipBack(s.text, start-1, digit) == start-5 &&
		(start == 5 || is(s.text, start-6, space)) && s.last().End != start-1
}

// expiryFollows reports whether a month and year, such as 04/31, come next.
func expiryFollows(text string, i int) bool {
	for limit := i + 3; i < limit && oneOf(at(text, i), " \t,;|"); {
		i++
	}
	if skip(text, i, digit) != i+2 || !oneOf(at(text, i+2), "/|") {
		return false
	}
	month, end := decimal(text[i:i+2]), skip(text, i+3, digit)
	return month >= 1 && month <= 12 && (end == i+5 || end == i+7) && at(text, end) != '/'
}

// figuresFollow reports whether four more digits, which begin no card, come next.
func figuresFollow(text string, i int) bool {
	i = skip(text, i, space)
	if skip(text, i, digit) != i+4 || !is(text, i+4, space) && i+4 < len(text) {
		return false
	}
	_, isCard := readCard(text, i, i+4)
	return !isCard
}
