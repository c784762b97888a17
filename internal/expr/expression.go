package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/hook"
)

// anyEvent has the fields of every moment: one workflow serves many.
var anyEvent = sync.OnceValues(func() (*scope, error) { return newScope(EventFields()) })

// EventFields lists the fields that any moment has, each once.
func EventFields() []hook.Field {
	var all []hook.Field
	for _, m := range hook.Moments {
		for _, f := range m.AllFields() {
			if !slices.ContainsFunc(all, func(known hook.Field) bool { return known.Name == f.Name }) {
				all = append(all, f)
			}
		}
	}
	return all
}

// fromJSON leaves other values alone: one tool gives as text what another gives as data.
func fromJSON(v ref.Val) ref.Val {
	text, ok := v.(types.String)
	if !ok {
		return v
	}
	if !jsontext.Value(text).IsValid() {
		return types.NewErr("fromJSON was given text that is not JSON")
	}
	return types.DefaultTypeAdapter.NativeToValue(decodeExact(hook.JSON(text)))
}

func toJSON(v ref.Val) ref.Val {
	text, err := encode(v)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.String(text)
}

// UnknownError is an expression's use of a name that nothing has set.
type UnknownError struct{ Name string }

func (e *UnknownError) Error() string { return "there is no value named " + e.Name }

// Expression gives a value from an event and the values of earlier steps.
type Expression struct {
	Source string
	// Reads lists the fields and values that it names.
	Reads []string
	// Boolean is false if it can never give true or false.
	Boolean bool
	program
}

// CompileExpression checks source against the fields of all events, and the
// named values. Any other name gives an [UnknownError].
func CompileExpression(source string, values []string) (*Expression, error) {
	s, err := anyEvent()
	if err != nil {
		return nil, err
	}
	var declared []cel.EnvOption
	for _, name := range values {
		declared = append(declared, cel.Variable(name, cel.DynType))
	}
	env, err := s.env.Extend(declared...)
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		rest, undeclared := strings.CutPrefix(first.Message, "undeclared reference to '")
		if name, _, _ := strings.Cut(rest, "'"); undeclared && !strings.Contains(source, name+"(") {
			return nil, &UnknownError{name}
		}
		return nil, describe(first)
	}
	t := checked.OutputType()
	x := &Expression{Source: source, Reads: namesIn(checked), Boolean: t == cel.BoolType || t == cel.DynType}
	x.program, err = plan(env, checked)
	return x, err
}

// namesIn leaves out the variables of the expression's own loops.
func namesIn(checked *cel.Ast) []string {
	own := []string{""}
	for _, loop := range loopsIn(checked) {
		own = append(own, loop.AsComprehension().IterVar(), loop.AsComprehension().AccuVar())
	}
	var names []string
	for _, reference := range checked.NativeRep().ReferenceMap() {
		if len(reference.OverloadIDs) == 0 && !slices.Contains(own, reference.Name) {
			names = append(names, reference.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Eval returns no value for an empty optional. Its error quotes none of the data.
func (x *Expression) Eval(ctx context.Context, vars *Vars) (hook.JSON, error) {
	out, err := x.run(ctx, vars)
	if err != nil {
		return "", x.failure(x.withoutData(err))
	}
	value, err := encode(out)
	if err != nil {
		return "", x.failure(err)
	}
	return value, nil
}

func (x *Expression) failure(err error) error {
	return fmt.Errorf("in `%.120s`: %w", strings.Join(strings.Fields(x.Source), " "), err)
}

// withoutData cuts CEL's message where it starts to quote, unless what follows is the author's own.
func (x *Expression) withoutData(err error) error {
	message := err.Error()
	cut := strings.IndexAny(message, `:"'`)
	if cut < 0 || strings.HasPrefix(message, "type conversion error") || strings.Contains(x.Source, strings.Trim(message[cut:], `:"' `)) {
		return err
	}
	return errors.New(strings.TrimSpace(message[:cut]))
}

// Vars is an event and the values that steps have set. It is for one goroutine.
type Vars struct {
	event   *hook.Event
	set     map[string]hook.JSON
	decoded map[string]any
}

// NewVars returns the values with which a workflow starts.
func NewVars(e *hook.Event) *Vars { return &Vars{e, map[string]hook.JSON{}, map[string]any{}} }

// Set gives a name a value, which is parsed only if an expression reads it.
func (v *Vars) Set(name string, value hook.JSON) {
	v.set[name] = value
	delete(v.decoded, name)
}

// Parent implements [cel.Activation].
func (v *Vars) Parent() cel.Activation { return nil }

// ResolveName implements [cel.Activation].
func (v *Vars) ResolveName(name string) (any, bool) {
	if value, ok := v.decoded[name]; ok {
		return value, true
	}
	value, ok := v.find(name)
	if !ok {
		return nil, false
	}
	if data, isData := value.(hook.JSON); isData {
		value = decodeExact(data)
	}
	v.decoded[name] = value
	return value, true
}

func (v *Vars) find(name string) (any, bool) {
	if value, ok := v.set[name]; ok {
		return value, true
	}
	for _, f := range v.event.Moment.AllFields() {
		if f.Name == name {
			return f.Get(v.event), true
		}
	}
	return nil, false
}
