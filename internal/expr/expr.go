// Package expr compiles CEL and evaluates it on events: a hook's [Condition], and
// the [Expression] that gives a value in a workflow.
package expr

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"

	"github.com/tenter/tenter/internal/hook"
)

// costLimit bounds a condition that loops. A step costs 1, and so do
// bytesPerStep bytes of text or one list element passed to a function.
const (
	costLimit    = 1_000_000
	bytesPerStep = 256
)

// scope is what the conditions of one moment can name.
type scope struct {
	env    *cel.Env
	fields map[string]hook.Field
}

var scopes = func() map[*hook.Moment]func() (*scope, error) {
	all := map[*hook.Moment]func() (*scope, error){}
	for _, m := range hook.Moments {
		all[m] = sync.OnceValues(func() (*scope, error) { return newScope(m.AllFields()) })
	}
	return all
}()

func newScope(fields []hook.Field) (*scope, error) {
	s := &scope{fields: map[string]hook.Field{}}
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.ASTValidators(cel.ValidateRegexLiterals()),
		ext.Strings(), ext.Sets(), ext.Bindings(), shellFunctions(),
		cel.Function("fromJSON", cel.Overload("from_json", []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(fromJSON))),
		cel.Function("toJSON", cel.Overload("to_json", []*cel.Type{cel.DynType}, cel.StringType, cel.UnaryBinding(toJSON))),
	}
	for _, f := range fields {
		s.fields[f.Name] = f
		options = append(options, cel.Variable(f.Name, typeOf(f.Get(&hook.Event{Moment: hook.SessionStart}))))
	}
	var err error
	s.env, err = cel.NewEnv(options...)
	return s, err
}

func typeOf(sample any) *cel.Type {
	switch sample.(type) {
	case string:
		return cel.StringType
	case int:
		return cel.IntType
	case bool:
		return cel.BoolType
	default:
		return cel.DynType
	}
}

// Condition is a compiled `when`. It implements [hook.Condition].
type Condition struct {
	scope *scope
	program
}

// Compile checks source against the fields of events at moment m.
func Compile(m *hook.Moment, source string) (*Condition, error) {
	s, err := scopes[m]()
	if err != nil {
		return nil, err
	}
	checked, issues := s.env.Compile(source)
	if issues.Err() != nil {
		return nil, describe(issues.Errors()[0])
	}
	if t := checked.OutputType(); t != cel.BoolType && t != cel.DynType {
		return nil, fmt.Errorf("it gives %s, not true or false", t)
	}
	p, err := plan(s.env, checked)
	return &Condition{s, p}, err
}

// program is checked CEL that is ready to run.
type program struct {
	planned cel.Program
	loops   bool
}

func loopsIn(checked *cel.Ast) []ast.NavigableExpr {
	return ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.KindMatcher(ast.ComprehensionKind))
}

func plan(env *cel.Env, checked *cel.Ast) (p program, err error) {
	p.loops = len(loopsIn(checked)) > 0
	options := []cel.ProgramOption{cel.EvalOptions(cel.OptOptimize), fastMatches()}
	// Without a loop each function runs at most once, and counting would only slow it.
	if p.loops {
		options = append(options, cel.CostTracking(stepCost{}), cel.CostLimit(costLimit), cel.InterruptCheckFrequency(64))
	}
	p.planned, err = env.Program(checked, options...)
	return p, err
}

func (p program) run(ctx context.Context, vars cel.Activation) (out ref.Val, err error) {
	if p.loops {
		out, _, err = p.planned.ContextEval(ctx, vars)
	} else {
		out, _, err = p.planned.Eval(vars)
	}
	var cancelled interpreter.EvalCancelledError
	if errors.As(err, &cancelled) && cancelled.Cause == interpreter.CostLimitExceeded {
		return nil, fmt.Errorf("it took more than %d steps, the cost limit", costLimit)
	}
	return out, err
}

func describe(issue *cel.Error) error {
	message := strings.TrimSuffix(issue.Message, " (in container '')")
	line, column := issue.Location.Line(), issue.Location.Column()+1
	if line > 1 {
		return fmt.Errorf("%s, at line %d of the condition, column %d", message, line, column)
	}
	return fmt.Errorf("%s, at column %d", message, column)
}

// Loops implements [hook.LoopingCondition].
func (c *Condition) Loops() bool { return c.loops }

// Holds evaluates the condition.
func (c *Condition) Holds(ctx context.Context, e *hook.Event) (bool, error) {
	out, err := c.run(ctx, &activation{c.scope, e})
	if err != nil {
		return false, err
	}
	holds, ok := out.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gave %s, not true or false", out.Type().TypeName())
	}
	return bool(holds), nil
}

type activation struct {
	scope *scope
	event *hook.Event
}

func (a *activation) Parent() cel.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	f, ok := a.scope.fields[name]
	if !ok {
		return nil, false
	}
	value := f.Get(a.event)
	if data, ok := value.(hook.JSON); ok {
		return a.event.Decoded(name, data, decode), true
	}
	return value, true
}

// stepCost replaces CEL's own prices, under which a few searches of one large
// result would use up any limit that is low enough to stop a runaway loop.
type stepCost struct{}

func (stepCost) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	cost := uint64(1)
	for _, arg := range args {
		switch v := arg.(type) {
		case types.String:
			cost += uint64(len(v) / bytesPerStep)
		case traits.Lister:
			// Appending is how macros build lists, and copies nothing.
			if size, ok := v.Size().(types.Int); ok && function != "_+_" && function != "size" && function != "_[_]" {
				cost += uint64(size)
			}
		}
	}
	return &cost
}
