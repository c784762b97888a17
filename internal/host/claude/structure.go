package claude

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
)

// enumerations are the fields of Claude Code's responses that take only certain words.
var enumerations = []string{
	"type", "status", "mode", "action", "kind", "level", "severity", "verdict", "outcome", "unanswered",
	"cell_type", "old_cell_type", "edit_mode", "taskType", "mediaType", "notText", "disabledReason",
}

// echoes are fields that only repeat the model's own input.
var echoes = []string{"filePath", "questions"}

// maxBlankDepth bounds the work on a broken response. No tool's schema is as deep.
const maxBlankDepth = 8

// blank empties every text and list in a response, which then still fits its
// tool's schema. It reports false if the response is too broken for that.
func blank(response hook.JSON) (hook.JSON, bool) {
	out := appendBlank(nil, "", gjson.Parse(string(response)), 0)
	return hook.JSON(out), jsontext.Value(out).IsValid(jsontext.AllowInvalidUTF8(true))
}

func appendBlank(out []byte, name string, value gjson.Result, depth int) []byte {
	switch {
	case depth == 1 && slices.Contains(echoes, name), slices.Contains(enumerations, name) && isWord(value):
		return append(out, value.Raw...)
	case value.Type == gjson.String:
		return append(out, `""`...)
	case value.Type == gjson.Number:
		return append(out, '0')
	case value.IsArray():
		return append(out, "[]"...)
	case !value.IsObject():
		return append(out, value.Raw...)
	}
	out = append(out, '{')
	if depth < maxBlankDepth {
		separator := ""
		value.ForEach(func(key, member gjson.Result) bool {
			out = append(out, separator+key.Raw+":"...)
			out, separator = appendBlank(out, key.Str, member, depth+1), ","
			return true
		})
	}
	return append(out, '}')
}

// isWord tells the value of an enumeration from text in a field of the same name.
func isWord(value gjson.Result) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz_-/"
	return value.Type == gjson.String && len(value.Str) <= 24 && strings.Trim(value.Str, letters) == ""
}

// sameShape reports whether two values differ only in their texts, numbers and
// flags, so that a schema that one fits takes the other too.
func sameShape(a, b hook.JSON) bool {
	if a == "" || b == "" || a[0] != b[0] {
		return false
	}
	left, right := sortedTokens(a), sortedTokens(b)
	field := ""
	for {
		x, errX := left.ReadToken()
		y, errY := right.ReadToken()
		if errX != nil || errY != nil || kindOf(x) != kindOf(y) {
			return false
		}
		container, length := left.StackIndex(left.StackDepth())
		isName := container == '{' && length%2 == 1
		if (isName || slices.Contains(enumerations, field)) && x.String() != y.String() {
			return false
		}
		if left.StackDepth() == 0 {
			return true
		}
		if field = ""; isName {
			field = x.String()
		}
	}
}

func sortedTokens(value hook.JSON) *jsontext.Decoder {
	lenient := jsontext.AllowInvalidUTF8(true)
	// A value that cannot be sorted cannot be decoded either, which reports it.
	sorted, _ := jsontext.AppendFormat(nil, value, lenient, jsontext.ReorderRawObjects(true))
	return jsontext.NewDecoder(strings.NewReader(string(sorted)), lenient)
}

func kindOf(t jsontext.Token) jsontext.Kind {
	if t.Kind() == 'f' {
		return 't'
	}
	return t.Kind()
}
