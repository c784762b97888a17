package shell

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// walker holds what one parse has found and spent.
type walker struct {
	commands []*Command
	// files holds what the line itself has written, by path, since it may go on to run it.
	files     map[string]string
	functions map[string]*syntax.Stmt
	traps     []func()

	steps, text, nesting, depth int
	err                         error
	// spent ends the walk. A syntax error in one nested script does not.
	spent bool
}

// scope is the state of one shell process.
type scope struct {
	*walker
	// vars holds each variable as a list, and the positional parameters as "@".
	vars        map[string][]string
	env, via    []string
	dir, oldDir string
	home        string
	remote      bool
}

func (w *walker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *walker) stop(err error) {
	w.fail(err)
	w.spent = true
}

// spend counts a step that makes so many bytes, and reports whether the walk may go on.
func (w *walker) spend(bytes int) bool {
	w.steps, w.text = w.steps+1, w.text+bytes
	if w.steps > maxSteps || w.text > maxText {
		w.stop(ErrTooMuch)
	}
	return !w.spent
}

// nested runs f one level down.
func (w *walker) nested(f func() string) string {
	if w.nesting >= maxNesting {
		w.stop(ErrTooDeep)
		return Unknown
	}
	w.nesting++
	defer func() { w.nesting-- }()
	return f()
}

func (s *scope) fork() *scope {
	child := *s
	s.spend(64 * len(s.vars))
	child.vars = maps.Clone(s.vars)
	return &child
}

func (s *scope) set(name string, values ...string) {
	if s.vars == nil {
		s.vars = map[string][]string{}
	}
	s.vars[name] = values
}

// maybe walks code that may not run. What it changes is unknown afterwards.
func (s *scope) maybe(f func(*scope) string) string {
	branch := s.fork()
	out := f(branch)
	for name, value := range branch.vars {
		if old, ok := s.vars[name]; ok && !slices.Equal(old, value) {
			value = []string{Unknown}
		}
		s.set(name, value...)
	}
	if branch.dir != s.dir {
		s.dir = Unknown
	}
	s.env = branch.env
	return out
}

// script walks shell text. Like each step of the walk, it takes stdin and returns stdout.
func (s *scope) script(text, in string) string {
	if strings.TrimSpace(text) == localScript || !s.spend(len(text)) {
		return Unknown
	}
	file, err := parse(text)
	if err != nil {
		s.fail(err)
		// A shell runs the lines before the fault.
		var fault syntax.ParseError
		if !errors.As(err, &fault) {
			return Unknown
		}
		before := text[:min(int(fault.Pos.Offset()), len(text))]
		if file, err = parse(before[:strings.LastIndexByte(before, '\n')+1]); err != nil {
			return Unknown
		}
	}
	return s.nested(func() string { return s.list(file.Stmts, in) })
}

func (s *scope) list(stmts []*syntax.Stmt, in string) string {
	if len(stmts) == 1 {
		return s.stmt(stmts[0], in)
	}
	var out strings.Builder
	for _, stmt := range stmts {
		out.WriteString(s.stmt(stmt, in))
	}
	return out.String()
}

func (s *scope) stmt(stmt *syntax.Stmt, in string) string {
	if s.depth >= maxFrames/4 {
		s.stop(ErrTooDeep)
	}
	if !s.spend(0) {
		return ""
	}
	s.depth++
	defer func() { s.depth-- }()
	if stmt.Background {
		s = s.fork()
	}
	if len(stmt.Redirs) > 0 {
		return s.redirected(stmt, in)
	}
	out := s.command(stmt.Cmd, in)
	s.spend(len(out))
	return out
}

func (s *scope) command(cmd syntax.Command, in string) string {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.call(c, in)
	case *syntax.BinaryCmd:
		return s.binary(c, in)
	case *syntax.Block:
		return s.list(c.Stmts, in)
	case *syntax.Subshell:
		return s.fork().list(c.Stmts, in)
	case *syntax.IfClause:
		var out strings.Builder
		for ; c != nil; c = c.Else {
			s.list(c.Cond, in)
			out.WriteString(s.branch(c.Then, in))
		}
		return out.String()
	case *syntax.WhileClause:
		return s.while(c, in)
	case *syntax.ForClause:
		return s.loop(c, in)
	case *syntax.FuncDecl:
		s.define(c)
	case *syntax.DeclClause:
		for _, a := range c.Args {
			s.assign(a)
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return s.stmt(c.Stmt, in)
		}
	default:
		s.within(c, in)
		return Unknown
	}
	return ""
}

func (s *scope) branch(stmts []*syntax.Stmt, in string) string {
	return s.maybe(func(s *scope) string { return s.list(stmts, in) })
}

// within walks the statements anywhere inside a node whose own value does not matter.
func (s *scope) within(node syntax.Node, in string) {
	syntax.Walk(node, func(n syntax.Node) bool {
		if stmt, ok := n.(*syntax.Stmt); ok {
			s.branch([]*syntax.Stmt{stmt}, in)
			return false
		}
		return s.spend(0)
	})
}

func (s *scope) binary(c *syntax.BinaryCmd, in string) string {
	switch c.Op {
	case syntax.AndStmt:
		return s.stmt(c.X, in) + s.stmt(c.Y, in)
	case syntax.OrStmt:
		return s.stmt(c.X, in) + s.branch([]*syntax.Stmt{c.Y}, in)
	default:
		return s.fork().stmt(c.Y, s.fork().stmt(c.X, in))
	}
}

// while walks the body once for each line of its input, which `read` may take.
func (s *scope) while(c *syntax.WhileClause, in string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(in, "\n"), "\n") {
		s.list(c.Cond, line)
		if out.WriteString(s.branch(c.Do, "")); !s.spend(0) {
			break
		}
	}
	return out.String()
}

func (s *scope) loop(c *syntax.ForClause, in string) string {
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		s.within(c.Loop, in)
		return s.branch(c.Do, in)
	}
	items := s.lookup("@")
	if iter.InPos.IsValid() {
		items = s.fields(iter.Items)
	}
	var out strings.Builder
	for _, item := range items {
		s.set(iter.Name.Value, item)
		out.WriteString(s.list(c.Do, in))
	}
	return out.String()
}

func (s *scope) define(c *syntax.FuncDecl) {
	if s.functions == nil {
		s.functions = map[string]*syntax.Stmt{}
	}
	if c.Name != nil {
		s.functions[c.Name.Value] = c.Body
	}
}

func (s *scope) assign(a *syntax.Assign) {
	var values []string
	switch {
	case a.Array != nil:
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				values = append(values, s.fields([]*syntax.Word{element.Value})...)
			}
		}
	default:
		values = []string{s.joined(a.Value)}
	}
	if a.Name == nil || a.Naked {
		return
	}
	name := a.Name.Value
	switch {
	case a.Index != nil:
		s.within(a.Index, "")
		values = []string{Unknown}
	case a.Append && a.Array != nil:
		values = slices.Concat(s.lookup(name), values)
	case a.Append:
		values[0] = strings.Join(s.lookup(name), " ") + values[0]
	}
	if _, again := s.vars[name]; !again {
		s.env = append(slices.Clip(s.env), name)
	}
	s.spend(16*len(s.env) + size(values))
	s.set(name, values...)
}

func size(words []string) (bytes int) {
	for _, word := range words {
		bytes += 16 + len(word)
	}
	return bytes
}
