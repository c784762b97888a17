package personal

import (
	"net/netip"
	"strings"
)

const maxIPv6 = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255")

func (s *scanner) ipv4(start int) int {
	text := s.text
	addr, end := readIPv4(text, start)
	if end == 0 || is(text, end, alnum) || at(text, end) == '.' && is(text, end+1, digit) {
		return 0
	}
	if at(text, start-1) == '.' && is(text, start-2, alnum) || !isPersonal(addr) || isVersion(text, start, end, s.name) {
		return 0
	}
	return s.add("ip", start, end, isTestAddress(addr))
}

// readIPv4 returns the address at i and its end, or zeros.
func readIPv4(text string, i int) (netip.Addr, int) {
	var octets [4]byte
	for n := range octets {
		if n > 0 {
			if at(text, i) != '.' {
				return netip.Addr{}, 0
			}
			i++
		}
		end := skip(text, i, digit)
		// Leading zeros are for addresses padded to three digits; 1.02.3.4 is a version.
		if end == i || end-i > 3 || end-i == 2 && text[i] == '0' || decimal(text[i:end]) > 255 {
			return netip.Addr{}, 0
		}
		octets[n], i = byte(decimal(text[i:end])), end
	}
	return netip.AddrFrom4(octets), i
}

// isVersion reports whether four numbers are a version or a section's number.
func isVersion(text string, start, end int, name string) bool {
	before := text[max(0, start-24):start]
	switch {
	case strings.HasSuffix(before, "§"), strings.HasSuffix(before, "§ "):
		return true
	case strings.HasSuffix(before, "==") && is(text, start-3, alnum):
		return true
	case at(text, start-1) == '-' && is(text, start-2, letter) && oneOf(at(text, end), ".-") && is(text, end+1, letter):
		return true // pkg-1.2.3.4.tgz
	case at(text, start-1) == '/' && is(text, start-2, letter) && strings.HasSuffix(text[start:end], ".0.0"):
		return true // Browser/120.0.0.0
	case start == 0:
		before = name
	}
	before = strings.TrimRight(before, " \t\"':=>-")
	return wordCue(before[wordStart(before, len(before)):])&cueVersion != 0
}

// isPersonal leaves out what is the same on every machine: loopback,
// unspecified, masks, and IPv6's groups on a link.
func isPersonal(addr netip.Addr) bool {
	if addr.Is4() {
		if first := addr.As4()[0]; first == 0 || first == 255 {
			return false
		}
	}
	isGroup := addr.Is6() && addr.IsLinkLocalMulticast()
	return !addr.IsLoopback() && !addr.IsUnspecified() && !isGroup
}

// scanIPv6 visits each run of hexadecimal digits and colons.
func (s *scanner) scanIPv6() {
	text := s.text
	for i := 0; ; {
		next := strings.IndexByte(text[i:], ':')
		if next < 0 {
			return
		}
		colon, colons := i+next, 0
		for i = colon; at(text, i) == ':'; colons++ {
			i = skip(text, i+1, hex)
		}
		if colons >= 2 && i-colon <= maxIPv6 {
			s.ipv6(colon, i)
		}
	}
}

// ipv6 tries the run from the group before colon to end.
func (s *scanner) ipv6(colon, end int) {
	text := s.text
	start := skipBack(text, colon, hex)
	if (start == colon || !startsWord(text, start)) && at(text, colon+1) != ':' {
		start = colon + 1 // The colon ends a label, as in "addr:".
	}
	if at(text, end) == '.' {
		_, dotted := readIPv4(text, skipBack(text, end, digit))
		end = max(end, dotted)
	}
	if text[end-1] == ':' && text[end-2] != ':' {
		end--
	}
	if !startsWord(text, start) || at(text, start-1) == '_' || is(text, end, alnum) || oneOf(at(text, end), "_(") {
		return
	}
	value := text[start:end]
	if !strings.Contains(value, "::") && strings.Count(value, ":") < 6 || !looksLikeIPv6(value) {
		return
	}
	addr, err := netip.ParseAddr(value)
	if addr = addr.Unmap(); err == nil && isPersonal(addr) {
		s.add("ip", start, end, isTestAddress(addr))
	}
}

// looksLikeIPv6 tells addresses from scopes (a::b), slices ([1::2]), bare
// prefixes and bytes with colons between them.
func looksLikeIPv6(value string) bool {
	groups, longest := 0, 0
	for group := range strings.SplitSeq(value, ":") {
		if group != "" {
			groups, longest = groups+1, max(longest, len(group))
		}
	}
	if groups < 2 || longest < 3 || nextDigit(value, 0) == len(value) {
		return false
	}
	return groups > 2 || strings.IndexByte(value, ':') == 4 && oneOf(value[0], "23fF") || longest > 4
}
