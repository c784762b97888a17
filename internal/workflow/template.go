package workflow

import (
	"context"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
)

// template is text with expressions in it. What they give is never read as a template again.
type template []piece

type piece struct {
	text         string
	isExpression bool
	expression   *expr.Expression
}

// template takes $${ for the text ${.
func (r *reader) template(f document.Field) template {
	var t template
	for rest := f.Raw(); rest != ""; {
		before, after, found := strings.Cut(rest, "${")
		if escaped, ok := strings.CutSuffix(before, "$"); found && ok {
			t, rest = append(t, piece{text: escaped + "${"}), after
			continue
		}
		// A block of YAML ends in a line break, which must not turn its one expression into text.
		if before != "" && (before != "\n" || found || len(t) != 1) {
			t = append(t, piece{text: before})
		}
		if !found {
			break
		}
		end := closingBrace(after)
		if end < 0 {
			f.Fail(f.Path+" has a ${ that does not close", "Add the }, and quote a value that holds \" #\". For the text ${ write $${.")
			break
		}
		t, rest = append(t, piece{isExpression: true, expression: r.expression(f, after[:end])}), after[end+1:]
	}
	return t
}

// closingBrace returns the index of the } that ends an expression, or -1.
func closingBrace(source string) int {
	depth := 0
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '"', '\'':
			i = stringEnd(source, i)
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// stringEnd returns the index of the last byte of the CEL string that opens at start.
func stringEnd(source string, start int) int {
	quote := source[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(source[start:], triple) {
		quote = triple
	}
	raw := start > 0 && (source[start-1] == 'r' || source[start-1] == 'R')
	for i := start + len(quote); i < len(source); i++ {
		if strings.HasPrefix(source[i:], quote) {
			return i + len(quote) - 1
		}
		if source[i] == '\\' && !raw {
			i++
		}
	}
	return len(source)
}

func (t template) Eval(ctx context.Context, vars *expr.Vars) (hook.JSON, error) {
	text, err := t.fill(ctx, vars, func(v hook.JSON) (string, error) { return inText(v), nil })
	return hook.Text(text), err
}

// fill writes the value of each expression as spell gives it.
func (t template) fill(ctx context.Context, vars *expr.Vars, spell func(hook.JSON) (string, error)) (string, error) {
	var out strings.Builder
	for _, p := range t {
		if p.isExpression {
			v, err := p.expression.Eval(ctx, vars)
			if err == nil {
				p.text, err = spell(v)
			}
			if err != nil {
				return "", err
			}
		}
		if out.WriteString(p.text); out.Len() > hook.MaxEventBytes {
			return "", expr.ErrTooLarge
		}
	}
	return out.String(), nil
}
