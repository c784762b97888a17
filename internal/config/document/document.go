// Package document reads YAML and JSON into one tree that knows its lines, and
// collects what is wrong with it. Start with [Report.Documents], and read each
// document through its [Field].
package document

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one file, with its aliases written out. A value counts as its
// text and nodeWeight bytes more.
const (
	maxDepth   = 64
	maxWeight  = 8 << 20
	nodeWeight = 32
)

type kind int

const (
	nullKind kind = iota
	scalarKind
	listKind
	mapKind
)

// node keeps scalars as written: the field that reads one knows its type.
type node struct {
	kind kind
	// bare scalars have no quotes, so they may be numbers or booleans.
	bare    bool
	line    int
	text    string
	items   []*node
	members []member
}

type member struct {
	// key is as written, and name is the key in camelCase.
	key, name string
	line      int
	value     *node
}

// parseError is a fault that ends the reading of a file.
type parseError struct {
	line                int
	field, message, fix string
}

func (e *parseError) Error() string { return e.message }

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes the file, with Unix line ends.
func (r *Report) Text(data []byte) (string, bool) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		line := 1 + bytes.Count(decoded, []byte("\n"))
		r.At(WholeFile, line).Fail("the file is not UTF-8 text", "Save it as UTF-8.")
		return "", false
	}
	return newlines.Replace(string(decoded)), true
}

// Documents returns the file's documents, less the empty ones.
func (r *Report) Documents(data []byte) []Field {
	text, ok := r.Text(data)
	if !ok {
		return nil
	}
	parse := parseYAML
	// YAML's parser refuses some legal JSON, such as escaped surrogate pairs.
	if strings.EqualFold(filepath.Ext(r.File), ".json") || jsontext.Value(text).IsValid() {
		parse = parseJSON
	}
	roots, err := parse(text, budget{room: maxWeight + r.ExtraRoom})
	if err != nil {
		fault := &parseError{field: WholeFile, message: err.Error(), fix: "Mend the file's syntax."}
		errors.As(err, &fault)
		r.At(fault.field, fault.line).Fail(fault.message, fault.fix)
		return nil
	}
	var documents []Field
	for _, root := range roots {
		if root.kind != nullKind {
			documents = append(documents, Field{Path: WholeFile, Line: root.line, node: root, report: r})
		}
	}
	return documents
}

// budget bounds the tree that a parser builds.
type budget struct{ weight, room int }

func (b *budget) spend(n *node, depth int) error {
	b.weight += nodeWeight + len(n.text)
	switch {
	case depth > maxDepth:
		message := fmt.Sprintf("the file is nested more than %d levels deep", maxDepth)
		return &parseError{n.line, WholeFile, message, "Flatten it, and let no alias stand inside its own anchor."}
	case b.weight > b.room:
		message := "the file holds too many values, counting each use of an alias"
		return &parseError{n.line, WholeFile, message, "Use fewer aliases, or split the file."}
	}
	return nil
}

// keyLines remembers where each key of one map stands.
type keyLines map[string]int

func (seen keyLines) add(key string, line int) (member, error) {
	if first, twice := seen[key]; twice {
		message := fmt.Sprintf("%.60q is set twice; it is on line %d too", key, first)
		return member{}, &parseError{line, key, message, "Keep one of the two, or join them."}
	}
	seen[key] = line
	return member{key: key, name: camelCase(key), line: line}, nil
}

func camelCase(key string) string {
	if !strings.Contains(key, "_") {
		return key
	}
	words := strings.Split(key, "_")
	for i, word := range words[1:] {
		if word == "" {
			return key
		}
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
