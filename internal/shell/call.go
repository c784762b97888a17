package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const shells Set = "sh bash zsh dash ksh mksh ash fish csh tcsh shell"

func (s *scope) call(c *syntax.CallExpr, in string) string {
	if len(c.Args) == 0 || len(c.Assigns) == 0 {
		for _, a := range c.Assigns {
			s.assign(a)
		}
		return s.run(s.argv(c.Args), in)
	}
	// In A=x cmd $A the author means x, and the shell gives the old value.
	child, words := s.fork(), s.fork()
	for _, a := range c.Assigns {
		if child.assign(a); a.Name != nil {
			words.set(a.Name.Value, Unknown)
		}
	}
	argv := words.argv(c.Args)
	if len(argv) > 0 && argv[0] == "read" {
		child = s
	}
	return child.run(argv, in)
}

// namedPrograms are those that scripts keep in a variable of the same name, as in $PIP or $KUBECTL_BIN.
const namedPrograms Set = "python python3 pip uv pytest ruff node npm npx pnpm yarn go cargo java mvn gradle ruby php make cmake git " +
	"docker podman kubectl helm terraform aws az gcloud psql mysql curl jq sed awk grep tar sudo rm"

// argv takes ${TOOL:-name} and $NAME as the program name, which it most likely is. A path gets no such trust.
func (s *scope) argv(words []*syntax.Word) []string {
	argv := s.fields(words)
	if len(argv) == 0 || argv[0] != Unknown {
		return argv
	}
	part := words[0].Parts[0]
	if quoted, ok := part.(*syntax.DblQuoted); ok && len(quoted.Parts) == 1 {
		part = quoted.Parts[0]
	}
	switch p, ok := part.(*syntax.ParamExp); {
	case !ok || p.Param == nil:
	case p.Exp != nil && p.Exp.Word != nil && p.Exp.Op == syntax.DefaultUnsetOrNull:
		return append(strings.Fields(s.joined(p.Exp.Word)), argv[1:]...)
	case s.vars[p.Param.Value] == nil:
		name, suffix, _ := strings.Cut(strings.ToLower(p.Param.Value), "_")
		if namedPrograms.Has(name) && (suffix == "" || Set("bin exe path").Has(suffix)) {
			argv[0] = name
		}
	}
	return argv
}

func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	if extension := path.Ext(name); extension == ".exe" || extension == ".cmd" {
		name = strings.TrimSuffix(name, extension)
	}
	// A runner such as npx takes name@version.
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	return name
}

// run records a command and follows whatever it runs in turn.
func (s *scope) run(argv []string, in string) string {
	if len(argv) == 0 || !s.spend(size(argv)+len(in)) {
		return ""
	}
	if body := s.functions[argv[0]]; body != nil {
		return s.function(argv, body, in)
	}
	c := &Command{Name: programName(argv[0]), Args: argv[1:], Dir: s.dir, Env: s.env, Input: in, Via: s.via, Remote: s.remote}
	s.commands = append(s.commands, c)
	if s.files != nil {
		if text := s.content(argv[0]); text != localScript && strings.Contains(argv[0], "/") {
			return s.inside(c).executable(text, c)
		}
		for _, arg := range c.Args {
			if text := s.content(arg); text != localScript && s.spend(len(text)) {
				c.Texts = append(c.Texts, text)
			}
		}
	}
	if out, ok := s.builtin(c); ok {
		return out
	}
	return s.nested(func() string { return s.follow(c) })
}

func (s *scope) function(argv []string, body *syntax.Stmt, in string) string {
	outer := s.lookup("@")
	s.set("@", argv[1:]...)
	// Inside its body the name is a program: that ends recursion, and sees through `command NAME`.
	delete(s.functions, argv[0])
	defer func() {
		s.set("@", outer...)
		s.functions[argv[0]] = body
	}()
	via := s.via
	s.via = append(slices.Clip(via), argv[0])
	defer func() { s.via = via }()
	return s.nested(func() string { return s.stmt(body, in) })
}

// inside returns the scope of what a command starts.
func (s *scope) inside(c *Command) *scope {
	c.Wraps = true
	child := s.fork()
	child.via = append(slices.Clip(s.via), c.Name)
	return child
}

func (s *scope) follow(c *Command) string {
	switch {
	case shells.Has(c.Name):
		return s.inside(c).shell(c)
	case c.Name == "xargs":
		return s.inside(c).xargs(c)
	case c.Name == "parallel":
		return s.inside(c).parallel(c)
	case c.Name == "find" || c.Name == "gfind":
		return s.inside(c).find(c)
	case c.Name == "fd" || c.Name == "fdfind":
		return s.inside(c).fd(c)
	case windowsShells.Has(c.Name):
		return s.inside(c).windows(c)
	}
	if l := languageOf(c.Name); l != nil {
		return s.inside(c).interpret(l, c)
	}
	if out, ok := s.unwrap(c); ok {
		return out
	}
	return s.output(c)
}

func (s *scope) shell(c *Command) string {
	flags, rest := leading(c.Args, "-o -O --rcfile --init-file")
	for len(rest) > 1 && (rest[0] == "+o" || rest[0] == "+O") {
		flags, rest = leading(rest[2:], "-o -O")
	}
	switch {
	case flags.Has("-n --version --help"):
		return Unknown
	case flags.Has("-c --command") && len(rest) > 0:
		if len(rest) > 1 {
			s.set("0", rest[1])
			s.set("@", rest[2:]...)
		}
		return s.script(rest[0], c.Input)
	case len(rest) == 0 || flags.Has("-s") || stdinNames.Has(rest[0]):
		s.set("@", rest...)
		return s.script(c.Input, "")
	default:
		s.set("@", rest[1:]...)
		return s.script(s.content(rest[0]), c.Input)
	}
}

const stdinNames Set = "- /dev/stdin"

// executable runs a file that the line has written.
func (s *scope) executable(text string, c *Command) string {
	first, _, _ := strings.Cut(text, "\n")
	if words := strings.Fields(first); strings.HasPrefix(first, "#!") {
		if l := languageOf(programName(words[len(words)-1])); l != nil {
			return s.nested(func() string { return s.code(l, text, c) })
		}
	}
	s.set("@", c.Args...)
	return s.script(text, c.Input)
}

// builtin follows the commands that change the shell's own state.
func (s *scope) builtin(c *Command) (out string, ok bool) {
	switch c.Name {
	case "cd", "pushd", "chdir", "set-location":
		s.cd(append(Split(c.Args, "").Texts(), s.home)[0])
	case "popd":
		s.cd("-")
	case "eval":
		return s.script(strings.Join(c.Args, " "), c.Input), true
	case "source", ".":
		if len(c.Args) > 0 && stdinNames.Has(c.Args[0]) {
			return s.script(c.Input, ""), true
		} else if len(c.Args) > 0 {
			return s.script(s.content(c.Args[0]), c.Input), true
		}
	case "trap":
		if _, rest := leading(c.Args, ""); len(rest) > 1 {
			s.traps = append(s.traps, func() { s.script(rest[0], "") })
		}
	case "read", "mapfile", "readarray":
		s.read(c)
	case "unset":
		for _, name := range c.Args {
			s.set(name, "")
		}
	case "set":
		if _, rest := leading(c.Args, "-o"); len(rest) > 0 {
			s.set("@", rest...)
		}
	case "shift":
		if args := s.vars["@"]; len(args) > 0 {
			s.set("@", args[1:]...)
		}
	case "true", "false", ":", "exit", "return":
	default:
		return "", false
	}
	return "", true
}

func (s *scope) cd(target string) {
	if target == "-" {
		target = cmp.Or(s.oldDir, Unknown)
	}
	if s.dir, s.oldDir = Resolve(s.dir, target), s.dir; len(s.dir) > maxPath {
		s.dir = Unknown
	}
}

func (s *scope) read(c *Command) {
	names := Split(c.Args, "-d -n -N -p -u").Texts()
	line, _, _ := strings.Cut(c.Input, "\n")
	if len(names) > 1 || line == "" || c.Name != "read" {
		line = Unknown
	}
	for _, name := range names {
		s.set(name, line)
	}
}
