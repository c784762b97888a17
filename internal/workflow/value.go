package workflow

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
)

// value is data from a workflow's file, with expressions where it has ${...}.
type value interface {
	// Eval returns no value for an empty optional.
	Eval(context.Context, *expr.Vars) (hook.JSON, error)
}

func (r *reader) value(f document.Field) value {
	switch {
	case !strings.Contains(f.JSON(), "${"):
		return constant(f.JSON())
	case f.IsMap():
		return r.object(f)
	case f.IsList():
		var list array
		for _, item := range f.Items() {
			list = append(list, r.value(item))
		}
		return list
	}
	t := r.template(f)
	if len(t) == 1 && t[0].isExpression {
		return t[0].expression
	}
	return t
}

// data is [reader.value] for a place that takes JSON, which must not be pasted together.
func (r *reader) data(f document.Field) value {
	v := r.value(f)
	if _, pasted := v.(template); pasted {
		f.Fail(f.Path+" is text with ${...} inside it", "Write it as a map, with each expression as a value.")
	}
	return v
}

type constant hook.JSON

func (c constant) Eval(context.Context, *expr.Vars) (hook.JSON, error) { return hook.JSON(c), nil }

type member struct {
	name  string
	value value
}

// object leaves out a member that has no value.
type object []member

func (r *reader) object(f document.Field) object {
	var o object
	for _, m := range f.Members() {
		if strings.Contains(m.Key, "${") {
			m.Fail("a key cannot hold ${...}", "Build the whole map in one expression.")
		}
		o = append(o, member{m.Key, r.value(m)})
	}
	return o
}

func (o object) Eval(ctx context.Context, vars *expr.Vars) (hook.JSON, error) {
	var out []byte
	for _, m := range o {
		v, err := m.value.Eval(ctx, vars)
		if err != nil {
			return "", err
		}
		if v != "" {
			out = hook.AppendMember(out, m.name, v)
		}
		if len(out) > hook.MaxEventBytes {
			return "", expr.ErrTooLarge
		}
	}
	return enclose("{", out, "}"), nil
}

type array []value

func (a array) Eval(ctx context.Context, vars *expr.Vars) (hook.JSON, error) {
	var out []byte
	for _, item := range a {
		v, err := item.Eval(ctx, vars)
		if err != nil {
			return "", err
		}
		if out = append(append(out, cmp.Or(v, "null")...), ','); len(out) > hook.MaxEventBytes {
			return "", expr.ErrTooLarge
		}
	}
	return enclose("[", out, "]"), nil
}

// enclose takes items that each end in a comma.
func enclose(opening string, items []byte, closing string) hook.JSON {
	return hook.JSON(opening + strings.TrimSuffix(string(items), ",") + closing)
}

// plain returns a value as the text for a header, a query or a path.
func plain(v hook.JSON) (string, error) {
	if v.IsObject() || strings.HasPrefix(string(v), "[") {
		return "", errors.New("a map or a list stands where text belongs")
	}
	return inText(v), nil
}

// inText is what a value reads as among words.
func inText(v hook.JSON) string {
	if v == "null" {
		return ""
	}
	return v.Text()
}

// condition is an expression that needs no ${ } around it, like a hook's `when`.
type condition struct{ *expr.Expression }

func (r *reader) bareExpression(f document.Field) *expr.Expression {
	source := f.Trimmed()
	if inner, ok := strings.CutPrefix(source, "${"); ok && closingBrace(inner) == len(inner)-1 {
		source = inner[:len(inner)-1]
	}
	if source == "" {
		return nil
	}
	return r.expression(f, source)
}

func (r *reader) condition(f document.Field) condition {
	x := r.bareExpression(f)
	if x != nil && !x.Boolean {
		f.Fail(f.Path+" does not give true or false", `Compare it with something, as in prompt != "".`)
	}
	return condition{x}
}

func (c condition) holds(ctx context.Context, vars *expr.Vars) (bool, error) {
	v, err := c.Eval(ctx, vars)
	if err == nil && v != "true" && v != "false" {
		err = errors.New("its condition did not give true or false")
	}
	return v == "true", err
}
