package personal

import "strings"

const (
	// reach is how many bytes around a value are read as its context.
	reach = 80
	// labelWords and clauseWords are how many words before a value, fillers
	// aside, may name it and may hint at it.
	labelWords  = 2
	clauseWords = 6
	// clauseDigits is the most digits between a cue and its value; more are a value of their own.
	clauseDigits = 6
)

// context is what the text around a value says about it.
type context struct {
	// label holds the cues of its name; clause, also those of words further off.
	label, clause cue
	// sentence is set where it stands among plain words; alone, where it is the
	// whole of a text that has no telling name.
	sentence, alone bool
	// quiet is set where no other number comes shortly before it on its line, as one does in a log.
	quiet bool
	// cell is set where the cues are those of its column's heading.
	cell bool
}

// foreign reports whether the value is named as some other kind of number.
func (c context) foreign() bool { return c.label&cueOther != 0 }

// context reads around text[start:end].
func (s *scanner) context(start, end int) context {
	if name, ok := s.columnCue(start, end); ok {
		return context{label: name, clause: name, cell: true}
	}
	var c context
	before := s.text[max(0, start-reach):start]
	after := s.text[end:min(len(s.text), end+reach)]
	if words := c.readBack(before); words >= 0 && words < labelWords && start <= reach {
		free := c.readName(s.name, words)
		c.alone = free && strings.TrimSpace(before) == "" && strings.TrimSpace(after) == ""
	}
	c.readSuffix(after)
	if c.sentence = inSentence(before, after); c.sentence {
		line := before[strings.LastIndexByte(before, '\n')+1:]
		c.quiet = nextDigit(line, 0) == len(line)
	}
	return c
}

// readName adds the cues of a field's name, which so many words part from the
// value. It reports whether the field is one of free text.
func (c *context) readName(name string, words int) bool {
	var named context
	named.readBack(name)
	if c.label&cuePersonal == 0 && (words == 0 || !named.foreign()) {
		c.label |= named.label
		c.clause |= named.clause
	}
	return name == "" || named.label&cueBody != 0 || named.label == cueFiller
}

// readBack gathers the cues of the words that end text, the nearest first. It
// returns how many it read, or -1 if it stopped before the start.
func (c *context) readBack(text string) int {
	words, digits, adjacent := 0, 0, true
	for i := len(text); i > 0; {
		if !isLetter(text, i-1) {
			if is(text, i-1, digit) {
				digits, adjacent = digits+1, false
			}
			if digits > clauseDigits || endsClause(text, i, words) {
				return -1
			}
			i--
			continue
		}
		if start := escapeStart(text, i); start < i {
			i = start
			continue
		}
		start := wordStart(text, i)
		found := wordCue(text[start:i])
		i = start
		if found&cueBody != 0 && c.clause&cueLink != 0 {
			found |= cueContact // "a message to"
		}
		c.clause |= found
		if found&cueOther != 0 && adjacent {
			c.label |= found
			return -1
		}
		if words < labelWords && found&cueOther == 0 {
			c.label |= found
		}
		adjacent = adjacent && found&(cueFiller|cueLink) == cueFiller
		if found&cueFiller == 0 {
			words++
		}
		if words == clauseWords {
			return -1
		}
	}
	return words
}

// endsClause reports whether what stands before offset i belongs to another
// field or line.
func endsClause(text string, i, words int) bool {
	switch text[i-1] {
	case '\n':
		// A name on the line above counts where it ends that line.
		last := skipBack(text, i, space) - 1
		return words > 0 || last >= 0 && !isLetter(text, last) && !oneOf(at(text, last), ":?.=#{[(")
	case ';', '}', '&':
		return true
	case ',':
		if words == 0 {
			return !is(text, i-2, letter|quote)
		}
		return !is(text, i-2, letter) || !is(text, i, blank)
	}
	return false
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
			c.label, c.clause = found, found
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
	if oneOf(at(before, len(before)-1), "\"'`(*") {
		before, after = strings.TrimRight(before, "\"'`(*"), strings.TrimLeft(after, "\"'`)*")
	}
	if !is(after, 0, space|nonASCII) && after != "" && !oneOf(after[0], ".,;:!?)\"") {
		return false
	}
	words := 0
	if oneOf(at(after, 0), ".!?") {
		words++ // A full stop says as much as a word.
	}
	for i := len(before); words < 2 && at(before, i-1) == ' '; words++ {
		end := i - 1
		if oneOf(at(before, end-1), ",:?") {
			end--
		}
		i = skipBack(before, end, letter|nonASCII|quote)
		if !is(before, end-1, letter|nonASCII) || i > 0 && !is(before, i-1, space) && !is(before, i, quote) {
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
