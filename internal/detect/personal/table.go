package personal

import "strings"

// delimiters part the cells of CSV, TSV, Markdown and database clients' tables.
const delimiters = ",\t|;"

// table follows the rows of one delimiter through a text. It only moves
// forward, so that all look-ups together read the text once.
type table struct {
	// row is the current line, rowEnd the offset after it, and width its count of delimiters.
	row           string
	rowEnd, width int
	// header is the first of the latest rows of this width, and names its cells' cues.
	header   string
	isHeader bool
	names    []cue
	// personal is set where some column is named for personal data.
	personal bool
	// column is the latest cell read of the row, and cellEnd the offset of its end.
	column, cellEnd int
}

// columnCue returns the cues in the heading of the column that text[start:end]
// is a cell of, if it is one and the table's header says anything of it.
func (s *scanner) columnCue(start, end int) (cue, bool) {
	left := at(s.text, skipPadding(s.text, start-1, -1))
	right := at(s.text, skipPadding(s.text, end, 1))
	const edges = delimiters + "\r\n\x00"
	// A tool may put a line's number, and a colon or an arrow, before the first cell.
	if !oneOf(right, edges) || !oneOf(left, edges+":\x92") {
		return 0, false
	}
	which := strings.IndexByte(delimiters, right)
	if which < 0 {
		which = strings.IndexByte(delimiters, left)
	}
	if which < 0 {
		return 0, false
	}
	if s.tables == nil {
		s.tables = new([len(delimiters)]table)
	}
	t := &s.tables[which]
	found := t.cueAt(s.text, start, delimiters[which])
	return found, found&cueOther != 0 || !t.isHeader && t.personal
}

func skipPadding(text string, i, step int) int {
	for at(text, i) == ' ' || is(text, i, quote) {
		i += step
	}
	return i
}

// cueAt returns the cues in the heading above an offset.
func (t *table) cueAt(text string, offset int, delimiter byte) cue {
	for t.rowEnd <= offset {
		t.nextRow(text, delimiter)
	}
	if t.isHeader {
		return 0
	}
	if len(t.names) == 0 {
		t.readHeader(delimiter)
	}
	for t.cellEnd <= offset {
		t.column, t.cellEnd = t.column+1, cellEnd(text[:t.rowEnd], t.cellEnd+1, delimiter)
	}
	if t.column >= len(t.names) {
		return 0
	}
	return t.names[t.column]
}

func (t *table) nextRow(text string, delimiter byte) {
	t.row, _, _ = strings.Cut(text[t.rowEnd:], "\n")
	t.column, t.cellEnd = -1, t.rowEnd-1
	t.rowEnd = min(len(text), t.rowEnd+len(t.row)+1)
	if oneOf(at(t.row, 0), "+-") && strings.Trim(t.row, "+-=\r") == "" {
		return // A rule under the header.
	}
	width := countDelimiters(t.row, delimiter)
	t.isHeader = width != t.width
	if t.isHeader {
		t.header, t.width, t.names = t.row, width, t.names[:0]
	}
}

func (t *table) readHeader(delimiter byte) {
	const longestName = 48
	t.personal = false
	for i := 0; i <= len(t.header); {
		end := cellEnd(t.header, i, delimiter)
		var name context
		if cell := strings.TrimSpace(t.header[i:end]); len(cell) <= longestName && !strings.ContainsAny(cell, ":=") {
			name.readBack(cell)
		}
		t.names = append(t.names, name.clause)
		t.personal = t.personal || name.clause&cuePersonal != 0
		i = end + 1
	}
}

func countDelimiters(row string, delimiter byte) int {
	if !strings.Contains(row, `"`) {
		return strings.Count(row, string(rune(delimiter)))
	}
	count := 0
	for i := cellEnd(row, 0, delimiter); i < len(row); i = cellEnd(row, i+1, delimiter) {
		count++
	}
	return count
}

// cellEnd returns the offset of the first delimiter from i on that is outside
// double quotes, or len(row).
func cellEnd(row string, i int, delimiter byte) int {
	for quoted := false; i < len(row); i++ {
		if row[i] == '"' {
			quoted = !quoted
		} else if row[i] == delimiter && !quoted {
			break
		}
	}
	return i
}
