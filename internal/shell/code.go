package shell

import (
	"strings"
)

// Call is a call of a function in code.
type Call struct {
	// Name is the function's own name, and Receiver the name before it, as in os.remove.
	Name, Receiver string
	// On is the value that it is called on, as in Path("x").unlink().
	On string
	// Args holds the arguments' text, with the items of a list in its place. What is no string is [Unknown].
	Args []string
	// Source is the arguments' first tokens, joined: "{}" for an empty filter.
	Source string
}

// The most tokens and levels that are read for one call, and bytes that are kept of a variable.
const (
	maxCallTokens = 200
	maxCallDepth  = 8
	maxVariable   = 16 << 10
)

// reader finds the calls in code, and follows variables that hold a string.
type reader struct {
	*language
	place Place
	vars  map[string]string
	// read counts tokens, which nested calls read more than once.
	read int
}

// ScriptCalls returns the calls in JavaScript, which some database clients take.
func ScriptCalls(code string) ([]Call, error) {
	s := &scope{walker: &walker{}, dir: someProject, home: someHome}
	calls, _ := s.calls(languageOf("node"), code)
	return calls, s.err
}

// calls also returns the commands that the code has in backquotes.
func (s *scope) calls(l *language, code string) (calls []Call, commands []string) {
	r := reader{language: l, place: Place{s.dir, s.home}, vars: map[string]string{}}
	tokens := l.tokens(code)
	for i, t := range tokens {
		if t.kind == commandToken {
			commands = append(commands, t.text)
		}
		defines := i > 0 && tokens[i-1].kind == nameToken && Set("def function").Has(tokens[i-1].text)
		if t.kind != nameToken || i+1 == len(tokens) || defines {
			continue
		}
		rest := tokens[i+1 : min(i+maxCallTokens, len(tokens))]
		switch next := rest[0]; {
		case next.is("=") && len(rest) > 1 && !rest[1].is("="):
			r.vars[t.text] = r.assigned(r.first(rest[1:]))
			s.spend(len(r.vars[t.text]))
		case next.is("("):
			calls = append(calls, r.call(tokens[:i+1], rest[1:]))
			s.spend(size(calls[len(calls)-1].Args))
		case l.backquotes && (next.kind != markToken || i > 0 && tokens[i-1].is(".")):
			calls = append(calls, r.call(tokens[:i+1], rest)) // Ruby and Perl need no brackets.
			s.spend(size(calls[len(calls)-1].Args))
		}
		if s.text, r.read = s.text+4*r.read, 0; s.spent {
			break
		}
	}
	return calls, commands
}

// assigned returns a variable's value. A list is kept as a line of shell, since running it is the use that matters.
func (r *reader) assigned(tokens []token) string {
	value := r.value(tokens, 0)
	if len(tokens) > 0 && tokens[0].is("[") {
		var words []string
		for _, item := range r.arguments(tokens[1:]) {
			words = append(words, r.value(item, 0))
		}
		value = Quote(words)
	}
	if len(value) > maxVariable {
		return Unknown
	}
	return value
}

// call reads the call whose name ends head.
func (r *reader) call(head, rest []token) Call {
	c := Call{Name: head[len(head)-1].text}
	before := head[max(0, len(head)-maxCallTokens) : len(head)-1]
	n := len(before)
	for n > 0 && (before[n-1].is(".") || before[n-1].is(":")) {
		n--
	}
	if n > 0 && n < len(before) {
		start := operandStart(before[:n])
		c.Receiver, c.On = before[start].text, r.value(before[start:n], 0)
	}
	var source strings.Builder
	for _, arg := range r.arguments(rest) {
		for _, t := range arg[:min(len(arg), 4)] {
			source.WriteString(t.text[:min(len(t.text), 32)])
		}
		// A named argument counts only if it is the first, or a file's mode.
		if len(arg) > 2 && arg[1].is("=") {
			if len(c.Args) > 0 && arg[0].text != "mode" {
				continue
			}
			arg = arg[2:]
		}
		if arg[0].is("[") {
			for _, item := range r.arguments(arg[1:]) {
				c.Args = append(c.Args, r.value(item, 0))
			}
		} else {
			c.Args = append(c.Args, r.value(arg, 0))
		}
	}
	c.Source = source.String()
	return c
}

// operandStart returns where the last name, with any arguments, begins.
func operandStart(tokens []token) int {
	depth := 0
	for i := len(tokens) - 1; i > 0; i-- {
		if depth -= nesting(tokens[i]); depth == 0 && tokens[i].kind != markToken {
			return i
		}
	}
	return 0
}

func nesting(t token) int {
	switch {
	case t.is("(") || t.is("[") || t.is("{"):
		return 1
	case t.is(")") || t.is("]") || t.is("}"):
		return -1
	}
	return 0
}

// first returns the tokens of one expression.
func (r *reader) first(tokens []token) []token {
	depth := 0
	for i, t := range tokens {
		r.read++
		if depth += nesting(t); depth < 0 || depth == 0 && (t.is(",") || t.is(";") || t.is("\n")) {
			return tokens[:i]
		}
	}
	return tokens
}

func (r *reader) arguments(tokens []token) (args [][]token) {
	for {
		for len(tokens) > 0 && tokens[0].is("\n") {
			tokens = tokens[1:]
		}
		arg := r.first(tokens)
		if len(arg) > 0 {
			args = append(args, arg)
		}
		if tokens = tokens[len(arg):]; len(tokens) == 0 || !tokens[0].is(",") {
			return args
		}
		tokens = tokens[1:]
	}
}

// value returns the text of an expression made of strings, variables and the usual path functions.
func (r *reader) value(tokens []token, depth int) string {
	var out strings.Builder
	for i := 0; i < len(tokens) && out.Len() < MaxBytes; i++ {
		switch t := tokens[i]; {
		case t.kind == stringToken:
			out.WriteString(t.text)
		case t.is("/"):
			out.WriteByte('/')
		case t.is("+") || t.is(".") || t.is("="):
		case t.kind == nameToken && i+1 < len(tokens) && (tokens[i+1].is("=") || tokens[i+1].is(".") && r.vars[t.text] == ""):
		case t.kind == nameToken && i+1 < len(tokens) && tokens[i+1].is("(") && depth < maxCallDepth:
			out.WriteString(r.result(t.text, r.arguments(tokens[i+2:]), depth+1))
			for i, open := i+1, 0; i < len(tokens); i++ {
				if open += nesting(tokens[i]); open == 0 {
					return out.String() + r.value(tokens[i+1:], depth+1)
				}
			}
			return out.String()
		case t.kind == nameToken && r.vars[t.text] != "":
			out.WriteString(r.vars[t.text])
		case t.text == "HOME":
			out.WriteString(r.place.Home)
		default:
			return out.String() + Unknown
		}
	}
	return out.String()
}

func (r *reader) result(function string, args [][]token, depth int) string {
	switch {
	case Set("home homedir").Has(function):
		return r.place.Home
	case Set("getcwd cwd").Has(function):
		return r.place.Dir
	case Set("mkdtemp mkdtempSync mktmpdir tempdir").Has(function):
		return "/tmp/tmp.XXXXXX"
	case Set("gettempdir tmpdir").Has(function):
		return "/tmp"
	case Set("split strip trim").Has(function) && len(args) == 0:
		return ""
	case !Set("split join resolve Path Pathname str expanduser expand_path abspath realpath").Has(function):
		return Unknown
	}
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = r.value(arg, depth)
	}
	joined := strings.Join(parts, "/")
	if joined == "~" || strings.HasPrefix(joined, "~/") {
		return r.place.Home + joined[1:]
	}
	return joined
}
