package personal

import "strings"

const (
	// reach is how many bytes around a value are read as its context.
	reach = 80
	// labelWords and clauseWords are how many words before a value, fillers
	// aside, may name it and may hint at it.
	labelWords  = 2
	clauseWords = 6
)

// context is what the text around a value says about it.
type context struct {
	// label holds the cues of its name; clause, also those of words further off.
	label, clause cue
	// sentence is set where it stands among plain words; alone, where it is the
	// whole of a text that has no telling name.
	sentence, alone bool
}

// foreign reports whether the value is named as some other kind of number.
func (c context) foreign() bool { return c.label&cueOther != 0 }

// context reads around text[start:end].
func (s *scanner) context(start, end int) context {
	var c context
	if name, ok := s.columnCue(start, end); ok {
		return context{label: name, clause: name}
	}
	before := s.text[max(0, start-reach):start]
	after := s.text[end:min(len(s.text), end+reach)]
	if words := c.readBack(before); words >= 0 && words < labelWords && start <= reach {
		var name context
		name.readBack(s.name)
		if c.label&(cuePersonal|cueOther) == 0 {
			c.label |= name.label
			c.clause |= name.clause
		}
		untold := s.name == "" || name.label&cueBody != 0 || name.label == cueFiller
		c.alone = untold && strings.TrimSpace(before) == "" && strings.TrimSpace(after) == ""
	}
	c.readSuffix(after)
	c.sentence = inSentence(before, after)
	return c
}

// readBack gathers the cues of the words that end text, the nearest first. It
// returns how many it read, or -1 if it stopped before the start.
func (c *context) readBack(text string) int {
	words := 0
	for i := len(text); i > 0; {
		if !is(text, i-1, letter|nonASCII) {
			if endsClause(text, i, words) {
				return -1
			}
			i--
			continue
		}
		start := wordStart(text, i)
		found := wordCue(text[start:i])
		i = start
		if found&cueOther != 0 && (words > 0 || c.label&cuePersonal != 0) {
			// It names something else in the clause, as in "the order was paid by".
			found = 0
		}
		c.clause |= found
		if words < labelWords {
			c.label |= found
		}
		if found&cueFiller == 0 {
			words++
		}
		if found&cueOther != 0 || words == clauseWords {
			return -1
		}
	}
	return words
}

// endsClause reports whether what stands before offset i belongs to another
// field, line or number.
func endsClause(text string, i, words int) bool {
	switch text[i-1] {
	case '\n':
		return words > 0
	case ';', '}', '&':
		return true
	case ',':
		return !is(text, i-2, letter) || !is(text, i, blank)
	}
	return i-skipBack(text, i, digit) > 4
}

// readSuffix takes a label that follows the value, as in "(fax)" or "is my SSN".
func (c *context) readSuffix(after string) {
	for i, words := 0, 0; words < 4; words++ {
		start := i
		for start < i+3 && oneOf(at(after, start), " -(") {
			start++
		}
		i = skip(after, start, letter)
		if i == start || oneOf(at(after, i), ":=_") {
			return
		}
		found := wordCue(after[start:i])
		if found&cueUnit != 0 && words == 0 && c.label&(cueCard|cueSSN|cuePhone) == 0 {
			c.label, c.clause = cueOther, cueOther
			return
		}
		if found&cueFiller == 0 {
			if !c.foreign() {
				c.label |= found & cuePersonal
				c.clause |= found & cuePersonal
			}
			return
		}
	}
}

// inSentence reports whether plain words, two at least, stand beside a value.
func inSentence(before, after string) bool {
	if !is(after, 0, space|nonASCII) && after != "" && !oneOf(after[0], ".,;:!?)") {
		return false
	}
	words := 0
	for i := len(before); words < 2 && at(before, i-1) == ' '; words++ {
		end := i - 1
		if oneOf(at(before, end-1), ",:?") {
			end--
		}
		i = skipBack(before, end, letter|nonASCII|quote)
		if !is(before, end-1, letter|nonASCII) || i > 0 && !is(before, i-1, space) {
			break
		}
	}
	for i := 0; words < 2 && at(after, i) == ' ' && is(after, i+1, lower); words++ {
		i = skip(after, i+1, letter)
		if oneOf(at(after, i), "=_(:") {
			break
		}
	}
	return words == 2
}

// continuesList reports whether only a list's punctuation lies between the last
// value, of the same kind, and start.
func (s *scanner) continuesList(kind string, start int) bool {
	last := s.last()
	if last.Kind != kind || start-last.End > 16 {
		return false
	}
	gap := strings.Trim(s.text[last.End:start], " \t\r\n,;\"'-*/")
	return gap == "" || gap == "and" || gap == "or"
}

// numberBefore reports whether another number, not one already found, stands
// just before start, as in a table of figures.
func (s *scanner) numberBefore(start int) bool {
	i := skipBack(s.text, start, space)
	return is(s.text, i-1, digit) && i != s.last().End
}
