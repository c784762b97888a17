package document

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonTree builds nodes from JSON's tokens.
type jsonTree struct {
	budget
	decoder *jsontext.Decoder
	text    string
	// line is the line of the byte at offset.
	offset, line int
}

func parseJSON(text string, b budget) ([]*node, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	tree := jsonTree{budget: b, decoder: decoder, text: text, line: 1}
	var roots []*node
	for {
		root, err := tree.value()
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, tree.describe(err)
		}
		roots = append(roots, root)
	}
}

func (t *jsonTree) describe(err error) error {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return err
	}
	return &parseError{
		line:    t.lineAt(syntax.ByteOffset),
		field:   WholeFile,
		message: "the JSON is malformed: " + syntax.Err.Error(),
		fix:     "Check the commas, quotes and brackets there. JSON has no comments or trailing commas; a .yaml file may have both.",
	}
}

func (t *jsonTree) lineAt(offset int64) int {
	end := min(max(int(offset), t.offset), len(t.text))
	t.line += strings.Count(t.text[t.offset:end], "\n")
	t.offset = end
	return t.line
}

func (t *jsonTree) value() (*node, error) {
	depth := t.decoder.StackDepth()
	token, err := t.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{line: t.lineAt(t.decoder.InputOffset()), text: token.String()}
	if err := t.spend(n, depth); err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		n.kind = mapKind
		err = t.members(n)
	case '[':
		n.kind = listKind
		err = t.items(n)
	case 'n':
	default:
		n.kind, n.bare = scalarKind, token.Kind() != '"'
	}
	return n, err
}

func (t *jsonTree) items(list *node) error {
	for t.decoder.PeekKind() != ']' {
		item, err := t.value()
		if err != nil {
			return err
		}
		list.items = append(list.items, item)
	}
	_, err := t.decoder.ReadToken()
	return err
}

func (t *jsonTree) members(object *node) error {
	seen := keyLines{}
	for t.decoder.PeekKind() != '}' {
		key, err := t.value()
		if err != nil {
			return err
		}
		m, err := seen.add(key.text, key.line)
		if err != nil {
			return err
		}
		if m.value, err = t.value(); err != nil {
			return err
		}
		object.members = append(object.members, m)
	}
	_, err := t.decoder.ReadToken()
	return err
}
