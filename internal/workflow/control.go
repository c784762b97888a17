package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
)

// set names values in order, so that each can read those before it.
type set []member

func readSet(r *reader, entry document.Field) action {
	var s set
	for _, f := range entry.Get("set").Members() {
		v := r.value(f)
		s = append(s, member{r.define(f, f.Key), v})
	}
	return s
}

func (s set) do(ctx context.Context, r *run) (string, error) {
	for _, m := range s {
		v, err := m.value.Eval(ctx, r.vars)
		if err != nil {
			return "", err
		}
		r.vars.Set(m.name, cmp.Or(v, "null"))
	}
	return "", nil
}

// require fails unless its expression is true, or gives a value that fits its schema.
type require struct {
	subject condition
	schema  *schema
	message string
}

func readRequire(r *reader, entry document.Field) action {
	q := &require{message: fixedText(entry.Get("message"))}
	if f := entry.Get("schema"); f.Written() {
		q.subject, q.schema = condition{r.bareExpression(entry.Get("require"))}, readSchema(f)
	} else {
		q.subject = r.condition(entry.Get("require"))
	}
	return q
}

func (q *require) do(ctx context.Context, r *run) (string, error) {
	err := q.test(ctx, r.vars)
	if err != nil && q.message != "" {
		err = fmt.Errorf("%s (%w)", q.message, err)
	}
	return "", err
}

func (q *require) test(ctx context.Context, vars *expr.Vars) error {
	if q.schema == nil {
		holds, err := q.subject.holds(ctx, vars)
		if err == nil && !holds {
			err = fmt.Errorf("`%.120s` is false", q.subject.Source)
		}
		return err
	}
	v, err := q.subject.Eval(ctx, vars)
	if err != nil {
		return err
	}
	if err := q.schema.check(cmp.Or(v, "null")); err != nil {
		return fmt.Errorf("`%.120s` does not fit the schema: %w", q.subject.Source, err)
	}
	return nil
}

type branch struct {
	condition       condition
	then, otherwise []*step
}

func readBranch(r *reader, entry document.Field) action {
	b := &branch{condition: r.condition(entry.Get("if"))}
	var afterThen, afterElse *reader
	b.then, afterThen = r.nested(stepsIn(entry, "if", "then"))
	b.otherwise, afterElse = r.nested(entry.Get("else"))
	r.join(afterThen, afterElse)
	return b
}

// stepsIn returns a list of steps that a kind of step must have.
func stepsIn(entry document.Field, kind, key string) document.Field {
	list := entry.Get(key)
	if !list.IsSet() {
		list.Fail(fmt.Sprintf("a step with %s needs steps under %s", kind, key), "Add them, as a list.")
	}
	return list
}

func (b *branch) do(ctx context.Context, r *run) (string, error) {
	holds, err := b.condition.holds(ctx, r.vars)
	switch {
	case err != nil:
		return "", err
	case holds:
		return "true", r.steps(ctx, b.then)
	default:
		return "false", r.steps(ctx, b.otherwise)
	}
}

// paths settles a test of the event's name at load, so that one workflow can serve events with different fields.
func (b *branch) paths(m *hook.Moment) [][]*step {
	both := [][]*step{b.then, b.otherwise}
	if b.condition.Expression == nil || !slices.Equal(b.condition.Reads, []string{"hook_event_name"}) {
		return both
	}
	switch holds, err := b.condition.holds(context.Background(), expr.NewVars(&hook.Event{Moment: m})); {
	case err != nil:
		return both
	case holds:
		return both[:1]
	default:
		return both[1:]
	}
}

// failureName is the value that tells the steps under catch what went wrong.
const failureName = "failure"

type try struct{ body, catch []*step }

func readTry(r *reader, entry document.Field) action {
	t := &try{}
	var afterBody, afterCatch *reader
	t.body, afterBody = r.nested(stepsIn(entry, "try", "try"))
	t.catch, afterCatch = r.nested(stepsIn(entry, "try", "catch"), failureName)
	r.join(afterBody, afterCatch)
	return t
}

func (t *try) do(ctx context.Context, r *run) (string, error) {
	err := r.steps(ctx, t.body)
	var failed *stepError
	if !errors.As(err, &failed) || ctx.Err() != nil {
		return "", err
	}
	members := hook.AppendMember(hook.AppendMember(nil, "step", failed.step), "message", failed.cause.Error())
	r.vars.Set(failureName, enclose("{", members, "}"))
	return fmt.Sprintf("caught the error of step %q", failed.step), r.steps(ctx, t.catch)
}

func (t *try) paths(*hook.Moment) [][]*step { return [][]*step{t.body, t.catch} }
