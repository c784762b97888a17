package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/guard"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/shell"
)

const pathKeys shell.Set = "file_path filepath path paths file files filename notebook_path absolute_path dir_path directory " +
	"source destination src dst dest target source_path destination_path target_file old_path new_path"

// fileVerbs gives what a tool does from a word in its name. The first row that fits holds, and any other tool may change its files.
var fileVerbs = []struct {
	words []string
	use   guard.Use
}{
	{[]string{"delete", "remove", "move", "rename"}, guard.Removes},
	{[]string{"write", "edit", "create", "replace", "patch", "update"}, guard.Changes},
	{[]string{"grep"}, guard.Searches},
	{[]string{"list", "glob", "tree", "info", "stat", "search", "find", "ls"}, guard.Lists},
	{[]string{"read", "view", "get", "open", "show"}, guard.Reads},
}

func useOf(tool string) guard.Use {
	tool = strings.ToLower(tool[strings.LastIndex(tool, "__")+1:])
	for _, row := range fileVerbs {
		if slices.ContainsFunc(row.words, func(word string) bool { return strings.Contains(tool, word) }) {
			return row.use
		}
	}
	return guard.Changes
}

func judgeFiles(call *guard.Call, e *hook.Event, input gjson.Result) {
	file := guard.FileCall{Use: useOf(e.Tool)}
	var paths []string
	input.ForEach(func(key, value gjson.Result) bool {
		switch name := strings.ToLower(key.Str); {
		case pathKeys.Has(name):
			for _, item := range value.Array() {
				paths = append(paths, item.Str)
			}
		case name == "content" || name == "file_text":
			file.Content, file.Whole = value.Str, value.Type == gjson.String
		case name == "delete" && value.Bool():
			file.Use = guard.Removes
		case name == "old_string" || name == "old_str":
			file.Edits = append(file.Edits, editIn(input))
		case name == "edits":
			for _, edit := range value.Array() {
				file.Edits = append(file.Edits, editIn(edit))
			}
		}
		return true
	})
	for _, file.Path = range paths {
		if file.Path != "" {
			call.File(file)
		}
	}
}

func editIn(object gjson.Result) guard.Edit {
	return guard.Edit{
		Old: cmp.Or(object.Get("old_string").Str, object.Get("old_str").Str, object.Get("oldText").Str),
		New: cmp.Or(object.Get("new_string").Str, object.Get("new_str").Str, object.Get("newText").Str),
		All: object.Get("replace_all").Bool(),
	}
}
