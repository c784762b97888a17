package secret

// byteSet is a set of bytes, small enough for each step of a pattern to hold two.
type byteSet [4]uint64

var anyByte = byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}

const (
	digits       = "0123456789"
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters      = lowerLetters + upperLetters
)

var (
	wordBytes   = setOf(letters + digits + "_")
	tokenBytes  = setOf(letters + digits + "_-")
	nameBytes   = setOf(letters + digits + "_-.")
	base64Bytes = setOf(letters + digits + "_-+/")
	hexBytes    = setOf(digits + "abcdefABCDEF")
)

func setOf(members string) (s byteSet) {
	for i := range len(members) {
		s.add(members[i])
	}
	return s
}

func (s *byteSet) add(c byte)      { s[c>>6] |= 1 << (c & 63) }
func (s *byteSet) has(c byte) bool { return s[c>>6]&(1<<(c&63)) != 0 }

func (s *byteSet) addAll(other *byteSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *byteSet) meets(other *byteSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// runEnd returns where the run of members that starts at text[i] ends.
func (s *byteSet) runEnd(text string, i int) int {
	for i < len(text) && s.has(text[i]) {
		i++
	}
	return i
}

// runStart returns where the run of members that ends before text[i] starts, most bytes back at most.
func (s *byteSet) runStart(text string, i, most int) int {
	for floor := max(0, i-most); i > floor && s.has(text[i-1]); {
		i--
	}
	return i
}

func (s *byteSet) holdsAll(text string) bool { return s.runEnd(text, 0) == len(text) }

func lower(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}

// hasPrefixFold takes a prefix in lower case.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}
