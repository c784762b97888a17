package personal

// The fewest and most digits in a card's number.
const minCard, maxCard = 12, 19

// issuer is a range of a card network's first four digits, with its lengths.
type issuer struct {
	from, to          int
	shortest, longest int
	// common ranges are narrow or used enough to be believed with no name.
	common bool
}

var issuers = [...]issuer{
	{4000, 4999, 16, 16, true},  // Visa
	{5100, 5599, 16, 16, true},  // Mastercard
	{2221, 2720, 16, 16, true},  // Mastercard
	{3400, 3499, 15, 15, true},  // American Express
	{3700, 3799, 15, 15, true},  // American Express
	{6011, 6011, 16, 16, true},  // Discover
	{6440, 6599, 16, 16, true},  // Discover, RuPay
	{6200, 6299, 16, 16, true},  // UnionPay
	{3528, 3589, 16, 16, true},  // JCB
	{2200, 2205, 16, 16, true},  // Mir, BORICA
	{3000, 3059, 14, 14, true},  // Diners Club
	{3600, 3699, 14, 14, true},  // Diners Club
	{3800, 3999, 14, 14, true},  // Diners Club
	{4000, 4999, 13, 19, false}, // Visa's other lengths
	{3000, 3999, 14, 19, false}, // Diners Club's and JCB's
	{2200, 2205, 17, 19, false}, // Mir's
	{5000, 5099, 12, 19, false}, // Maestro, Dankort, Verve, Elo
	{5600, 6999, 12, 19, false}, // Maestro, Discover, UnionPay, RuPay
	{604, 604, 12, 19, false},   // Maestro
	{1800, 1800, 15, 15, false}, // JCB, of old
	{2131, 2131, 15, 15, false}, // JCB, of old
	{1000, 1499, 15, 15, false}, // UATP
	{8100, 8299, 16, 19, false}, // UnionPay, RuPay
	{8600, 8699, 15, 16, false}, // UzCard, Voyager
	{9704, 9860, 16, 19, false}, // Napas, Troy, Humo
}

// cardLayouts are the ways to group a card's digits, the longest first.
var cardLayouts = [...][]int{
	{4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 4, 4, 3}, {4, 4, 4, 2}, {4, 4, 4, 1}, {4, 4, 5}, {4, 4, 4},
	{4, 6, 5}, {4, 6, 4}, {4, 3, 3, 3},
}

// cardNumber is a run or groups of digits with an issuer and a right check digit.
type cardNumber struct {
	end    int
	joint  byte
	common bool
}

func (s *scanner) card(start, runEnd int) int {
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
	switch {
	case c.label&cueCard != 0:
		return true
	case c.foreign():
		return card.common && card.joint != 0 && c.label&cueHolder != 0
	case c.clause&cueCard != 0 && (c.sentence || card.common):
		return true
	case c.clause&cuePayment != 0 && (c.sentence || card.common && c.label&cuePayment != 0):
		return true
	case s.continuesList("card", start):
		return true
	case !card.common, card.joint == '.':
		return false
	case card.joint == '-', c.sentence, c.alone, expiryFollows(s.text, card.end):
		return true
	}
	return card.joint == ' ' && !s.numberBefore(start) && !figuresFollow(s.text, card.end)
}

func readCard(text string, start, runEnd int) (cardNumber, bool) {
	if runEnd-start >= minCard {
		common, ok := checkCard(text[start:runEnd])
		return cardNumber{end: runEnd, common: common}, ok
	}
	if _, size := separator(text, runEnd); size == 0 || !is(text, runEnd+size+2, digit) {
		return cardNumber{}, false
	}
	for _, layout := range cardLayouts {
		end, joint := grouped(text, start, layout)
		if end == 0 {
			continue
		}
		if common, ok := checkCard(text[start:end]); ok {
			return cardNumber{end, joint, common}, true
		}
		if len(layout) == 4 && layout[3] == 4 {
			break // A part of sixteen digits is no card of twelve.
		}
	}
	return cardNumber{}, false
}

// checkCard reports whether value passes Luhn's check and has an issuer.
func checkCard(value string) (common, ok bool) {
	doubled := [...]int{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}
	sum, count := 0, 0
	for i := len(value) - 1; i >= 0; i-- {
		d := int(value[i] - '0')
		if d > 9 {
			continue
		}
		if count%2 == 1 {
			d = doubled[d]
		}
		sum, count = sum+d, count+1
	}
	if sum%10 != 0 {
		return false, false
	}
	prefix := decimal(value[:4])
	for _, r := range issuers {
		if prefix >= r.from && prefix <= r.to && count >= r.shortest && count <= r.longest {
			return r.common, true
		}
	}
	return false, false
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
