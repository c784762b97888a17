package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/hook"
)

// headerWithin is how far down a title or notes may push the header.
const headerWithin = 50

// Spreadsheets use a semicolon where the comma is the decimal sign.
var delimiters = []rune{',', ';', '\t', '|'}

// readCSV gives every cell as text, without the spaces around it.
func readCSV(t *Table, data []byte) ([]hook.JSON, error) {
	text, err := t.text(data)
	if err != nil {
		return nil, err
	}
	for _, delimiter := range delimiters {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
		// With a tab as the delimiter, this would swallow empty cells.
		reader.TrimLeadingSpace = delimiter != '\t'
		if header := t.findHeader(reader); header != nil {
			return t.readRows(reader, header)
		}
	}
	return nil, t.fault(0, fmt.Sprintf("none of its first %d rows is a header with the columns %q, spelled and capitalised so", headerWithin, t.Columns))
}

// findHeader reads up to the first row that names all the table's columns.
func (t *Table) findHeader(reader *csv.Reader) []string {
	for range headerWithin {
		cells, _ := readCells(reader) // A title need not be well formed.
		if !slices.ContainsFunc(t.Columns, func(column string) bool { return !slices.Contains(cells, column) }) {
			return slices.Clone(cells)
		}
	}
	return nil
}

func readCells(reader *csv.Reader) ([]string, error) {
	cells, err := reader.Read()
	if err != nil {
		return nil, err
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, nil
}

func (t *Table) readRows(reader *csv.Reader, header []string) ([]hook.JSON, error) {
	seen := map[string]bool{}
	for _, name := range header {
		if name != "" && seen[name] {
			return nil, t.fault(lineOf(reader), fmt.Sprintf("the header names %.60q twice", name))
		}
		seen[name] = true
	}
	var (
		rows []hook.JSON
		row  []byte
		size int
	)
	for {
		cells, err := readCells(reader)
		var syntax *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case errors.As(err, &syntax):
			return nil, t.fault(syntax.StartLine, syntax.Err.Error())
		case err != nil:
			return nil, err
		case isBlank(cells):
			continue
		case !isBlank(cells[min(len(header), len(cells)):]):
			return nil, t.fault(lineOf(reader), fmt.Sprintf("the row has more cells than the header; put quotes around a value that holds %q", reader.Comma))
		}
		row = appendRow(row[:0], header, cells)
		if size += len(row); size > treeRoom*maxBytes {
			return nil, t.fault(lineOf(reader), "its rows, each with the names of its columns, are larger than 512 MiB")
		}
		rows = append(rows, hook.JSON(row))
	}
}

func lineOf(reader *csv.Reader) int {
	line, _ := reader.FieldPos(0)
	return line
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// appendRow takes the cells that a short row lacks as empty, as spreadsheets do.
func appendRow(out []byte, header, cells []string) []byte {
	out = append(out, '{')
	for i, name := range header {
		cell := ""
		if i < len(cells) {
			cell = cells[i]
		}
		if name != "" {
			out = hook.AppendMember(out, name, cell)
		}
	}
	out[len(out)-1] = '}'
	return out
}
