package workflow

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
)

// The limits of one workflow. No step runs twice, so they bound a run too.
const (
	maxSteps   = 200
	maxNesting = 8
)

// kind is one kind of step, named by the key that holds its main value.
type kind struct {
	name string
	// beside are the other keys that such a step may have.
	beside []string
	read   func(r *reader, entry document.Field) action
}

// kinds is a function because the steps that hold steps lead back to it.
func kinds() []kind {
	return []kind{
		{"http", []string{"as"}, readCall},
		{"lookup", []string{"as"}, readLookup},
		{"redact", []string{"as"}, readRedact},
		{"set", nil, readSet},
		{"require", []string{"schema", "message"}, readRequire},
		{"if", []string{"then", "else"}, readBranch},
		{"try", []string{"catch"}, readTry},
		{"respond", nil, readRespond},
	}
}

// step is one entry of a list of steps.
type step struct {
	name, kind, note string
	action           action
	// needs are checked once all the files are read.
	needs []need
}

// reader knows what holds at one point of a workflow, on every path that leads there.
type reader struct {
	workflow *Workflow
	step     *step
	depth    int
	// values are the names that have been set.
	values []string
	// ended is set once every path has responded.
	ended bool
}

func (r *reader) steps(list document.Field) []*step {
	if r.depth++; r.depth > maxNesting && list.IsSet() {
		list.Fail(fmt.Sprintf("the steps are nested more than %d deep", maxNesting), "Respond early in place of a deeper branch.")
		return nil
	}
	var steps []*step
	for _, entry := range list.Items() {
		switch n := len(r.workflow.all); {
		case n >= maxSteps:
			entry.Fail(fmt.Sprintf("the workflow has more than %d steps", maxSteps), "Split it, or keep its cases in a table.")
			return steps
		case r.ended:
			entry.Warn("this step can never run: the workflow has responded by then", "Remove it, or move it up.")
		}
		if s := r.readStep(entry.InHook("")); s != nil {
			steps = append(steps, s)
		}
	}
	return steps
}

// nested reads a list inside a step, and returns what holds at its end.
func (r *reader) nested(list document.Field, more ...string) ([]*step, *reader) {
	values := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.values, more))))
	inner := &reader{workflow: r.workflow, depth: r.depth, values: values}
	return inner.steps(list), inner
}

// join goes on after two alternatives, with the values that both have set.
func (r *reader) join(a, b *reader) {
	switch {
	case a.ended:
		r.values, r.ended = b.values, r.ended || b.ended
	case b.ended:
		r.values = a.values
	default:
		r.values = slices.DeleteFunc(a.values, func(name string) bool { return !slices.Contains(b.values, name) })
	}
}

func (r *reader) readStep(entry document.Field) *step {
	k, ok := kindOf(entry)
	if !ok {
		return nil
	}
	keys := slices.Concat([]string{k.name, "name", "note"}, k.beside)
	for _, f := range entry.Fields() {
		if !slices.Contains(keys, f.Name) {
			f.FailWord(fmt.Sprintf("a step with %s cannot have %.60q", k.name, f.Key), f.Key, keys)
		}
	}
	r.step = &step{name: fixedText(entry.Get("name")), kind: k.name, note: fixedText(entry.Get("note"))}
	if r.step.name == "" {
		r.step.name = fmt.Sprintf("line %d", entry.Line)
	}
	r.workflow.all = append(r.workflow.all, r.step)
	r.step.action = k.read(r, entry)
	return r.step
}

func kindOf(entry document.Field) (kind, bool) {
	var names []string
	for _, k := range kinds() {
		if entry.Get(k.name).Written() {
			return k, true
		}
		names = append(names, k.name)
	}
	fix := "Start each step with one of " + document.Or(names) + "."
	if entry.IsMap() {
		for _, f := range entry.Fields() {
			if nearest := document.Nearest(f.Key, names); nearest != "" {
				fix = fmt.Sprintf("Write %s in place of %.60q.", nearest, f.Key)
			}
		}
	}
	entry.Fail("this step does not say what to do", fix)
	return kind{}, false
}

// fixedText reads words that go into the record, which holds no data.
func fixedText(f document.Field) string {
	text := strings.Join(strings.Fields(f.Raw()), " ")
	if strings.Contains(text, "${") {
		f.Fail(f.Path+" holds ${...}, but it goes into the record, which keeps no data", "Write fixed words.")
	}
	return text
}

var (
	valueName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// reserved are CEL's keywords and types.
	reserved = strings.Fields(`true false null in as break const continue else for function if import let loop package
		namespace return var void while int uint double bool string bytes list map type null_type optional_type ` + failureName)
)

// define makes a name known to the steps that follow.
func (r *reader) define(at document.Field, name string) string {
	switch {
	case !valueName.MatchString(name):
		at.Fail(fmt.Sprintf("%.60q cannot name a value", name), "Use letters, digits and _, and start with a letter.")
	case slices.Contains(reserved, name) || hasField(expr.EventFields(), name):
		at.Fail("the name "+name+" is taken, by an event's field or by CEL", "Choose another.")
	case !slices.Contains(r.values, name):
		r.values = append(r.values, name)
	}
	return name
}

func hasField(fields []hook.Field, name string) bool {
	return slices.ContainsFunc(fields, func(f hook.Field) bool { return f.Name == name })
}

// expression returns nil after a fault, which keeps the workflow from running.
func (r *reader) expression(at document.Field, source string) *expr.Expression {
	x, err := expr.CompileExpression(strings.TrimSpace(source), r.values)
	var unknown *expr.UnknownError
	switch {
	case errors.As(err, &unknown):
		r.need(at, unknownValue(unknown.Name, slices.Clone(r.values)))
	case err != nil:
		at.Fail(at.Path+" does not compile: "+err.Error(), `Write CEL, as in size(tool_input.items) > 0, with quotes around text.`)
	default:
		for _, name := range x.Reads {
			if hasField(expr.EventFields(), name) {
				r.need(at, eventField(name))
			}
		}
		return x
	}
	return nil
}
