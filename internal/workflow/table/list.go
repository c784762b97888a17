package table

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
)

// treeRoom is how many bytes of tree a byte of YAML may become: enough for the
// shortest keys and values, and too little for a flood of aliases.
const treeRoom = 16

const notRows = "it must be a list of rows, or a map that holds one such list"

// readJSON builds no tree: the rows are pieces of the file's text.
func readJSON(t *Table, data []byte) ([]hook.JSON, error) {
	text, err := t.text(data)
	if err != nil {
		return nil, err
	}
	if !jsontext.Value(text).IsValid() {
		// The slower reader knows the line of the fault.
		return readYAML(t, data)
	}
	return t.rowsOf(strings.TrimSpace(text))
}

func readYAML(t *Table, data []byte) ([]hook.JSON, error) {
	report := &document.Report{File: t.Path, ExtraRoom: treeRoom * len(data)}
	documents := report.Documents(data)
	if err := t.reported(report); err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, t.fault(0, fmt.Sprintf("it has %d documents; %s", len(documents), notRows))
	}
	return t.rowsOf(documents[0].JSON())
}

func (t *Table) rowsOf(text string) (rows []hook.JSON, err error) {
	list := gjson.Parse(text)
	if list.IsObject() {
		list = onlyList(list)
	}
	if !list.IsArray() {
		return nil, t.fault(0, notRows)
	}
	list.ForEach(func(_, row gjson.Result) bool {
		rows = append(rows, hook.JSON(row.Raw))
		if !row.IsObject() {
			err = t.fault(0, fmt.Sprintf("row %d is not a map of columns to values", len(rows)))
		}
		return err == nil
	})
	return rows, err
}

func onlyList(object gjson.Result) gjson.Result {
	var lists []gjson.Result
	for _, member := range object.Map() {
		if member.IsArray() {
			lists = append(lists, member)
		}
	}
	if len(lists) != 1 {
		return gjson.Result{}
	}
	return lists[0]
}
