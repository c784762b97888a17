package document

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Field is a value at its place in a file. A method that finds the wrong kind
// of value reports it and returns a zero value, so that reading goes on and one
// pass finds every error.
type Field struct {
	// Key is as written, and Name is the key in camelCase.
	Key, Name string
	// Path is what messages call the field, such as sandbox.memory.
	Path string
	Line int

	node   *node
	report *Report
	hook   string
	// prefix starts the paths of the fields inside.
	prefix string
}

// InHook makes the findings in and under f name a hook.
func (f Field) InHook(name string) Field {
	f.hook, f.prefix = name, ""
	return f
}

// Written reports whether the key is in the file, even with a null value.
func (f Field) Written() bool { return f.node != nil }

// IsSet reports whether the field has a value. Null is none.
func (f Field) IsSet() bool { return f.node != nil && f.node.kind != nullKind }

// IsMap reports whether the value is a map.
func (f Field) IsMap() bool { return f.is(mapKind) }

// IsList reports whether the value is a list.
func (f Field) IsList() bool { return f.is(listKind) }

// IsBlank reports whether the field has no value, or only white space.
func (f Field) IsBlank() bool { return !f.IsSet() || f.is(scalarKind) && f.Peek() == "" }

func (f Field) is(k kind) bool { return f.node != nil && f.node.kind == k }

// Peek returns a scalar's trimmed text, or "". It reports nothing.
func (f Field) Peek() string {
	if !f.is(scalarKind) {
		return ""
	}
	return strings.TrimSpace(f.node.text)
}

// Describe is the start of a message about the value: `timeout is "soon"`.
func (f Field) Describe() string {
	subject := f.Path
	if subject == WholeFile {
		subject = "the document"
	}
	switch {
	case f.IsMap():
		return subject + " is a map"
	case f.IsList():
		return subject + " is a list"
	case f.IsBlank():
		return subject + " is empty"
	default:
		return fmt.Sprintf("%s is %.60q", subject, f.Peek())
	}
}

// Get returns the first of the named fields that a map has, in camelCase or
// snake_case. A missing one stands on the map's line.
func (f Field) Get(names ...string) Field {
	if f.IsMap() {
		for _, name := range names {
			if i := slices.IndexFunc(f.node.members, func(m member) bool { return m.name == name }); i >= 0 {
				return f.child(f.node.members[i])
			}
		}
	}
	return f.child(member{key: names[0], name: names[0], line: f.Line})
}

func (f Field) child(m member) Field {
	f.Key, f.Name, f.Line, f.node = m.key, m.name, m.line, m.value
	f.Path = f.prefix + m.key
	f.prefix = f.Path + "."
	return f
}

// Fields returns a map's fields in order, the null ones too.
func (f Field) Fields() []Field {
	if !f.IsMap() {
		if f.IsSet() {
			f.Fail(f.Describe()+"; it must be a map", "Write key: value pairs, each on a line of its own.")
		}
		return nil
	}
	fields := make([]Field, 0, len(f.node.members))
	spelling := map[string]string{}
	for _, m := range f.node.members {
		field := f.child(m)
		if other, twice := spelling[m.name]; twice {
			field.Fail(fmt.Sprintf("%s is set twice, also as %s", field.Path, other), "Keep one of the two.")
			continue
		}
		spelling[m.name] = m.key
		fields = append(fields, field)
	}
	return fields
}

// Items returns a list's items. Any other value is a list of one.
func (f Field) Items() []Field {
	if !f.IsSet() {
		return nil
	}
	if !f.IsList() {
		return []Field{f}
	}
	items := make([]Field, len(f.node.items))
	for i, item := range f.node.items {
		items[i] = f
		items[i].node, items[i].Line = item, item.line
	}
	return items
}

// Raw returns a scalar as written, which may be empty.
func (f Field) Raw() string {
	if f.IsMap() || f.IsList() {
		f.Fail(f.Describe()+"; it must be text", "Put quotes around the value, or write it as a | block.")
	}
	if !f.is(scalarKind) {
		return ""
	}
	// A JSON string can carry Windows line ends as escapes.
	return strings.ReplaceAll(f.node.text, "\r\n", "\n")
}

// Text is [Field.Raw] for a value that must not be blank.
func (f Field) Text() string {
	if f.IsBlank() {
		f.Fail(f.Describe(), "Give it a value, or remove it.")
		return ""
	}
	return f.Raw()
}

// Trimmed is [Field.Text] without the white space around it.
func (f Field) Trimmed() string { return strings.TrimSpace(f.Text()) }

// Int returns a whole number between least and most.
func (f Field) Int(least, most int) int {
	fix := fmt.Sprintf("Write a whole number from %d to %d, with no unit.", least, most)
	n, err := strconv.ParseFloat(f.Peek(), 64)
	switch {
	case err != nil || n != math.Trunc(n):
		f.Fail(f.Describe()+"; it must be a whole number", fix)
	case n < float64(least):
		f.Fail(fmt.Sprintf("%s is %.60s; the least is %d", f.Path, f.Peek(), least), fix)
	case n > float64(most):
		f.Fail(fmt.Sprintf("%s is %.60s; the most is %d", f.Path, f.Peek(), most), fix)
	default:
		return int(n)
	}
	return 0
}

var flags = map[string]bool{
	"true": true, "yes": true, "on": true, "1": true,
	"false": false, "no": false, "off": false, "0": false,
}

// Flag returns the value as a boolean, if it is one. It reports nothing.
func (f Field) Flag() (value, ok bool) {
	value, ok = flags[strings.ToLower(f.Peek())]
	return value, ok
}

// Bool returns a boolean.
func (f Field) Bool() bool {
	value, ok := f.Flag()
	if !ok {
		f.Fail(f.Describe()+"; it must be true or false", "Write true or false.")
	}
	return value
}

// Is reports whether the value is the word, in any letter case and with any separators.
func (f Field) Is(word string) bool { return f.is(scalarKind) && fold(f.Peek()) == fold(word) }

// Choice returns the one of the words that the value [Field.Is].
func (f Field) Choice(words ...string) string {
	if i := slices.IndexFunc(words, f.Is); i >= 0 {
		return words[i]
	}
	f.FailWord(f.Describe(), f.Peek(), words)
	return ""
}
