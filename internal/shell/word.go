package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

type quoting int

const (
	bare quoting = iota
	// unsplit is for the value of an assignment or a redirection.
	unsplit
	inQuotes
	inHeredoc
)

// escapable holds the characters that a backslash escapes. Outside quotes, all are.
var escapable = [...]string{inQuotes: "$`\"\\", inHeredoc: "$`\\"}

// fields collects the words that an expansion makes.
type fields struct {
	done    []string
	current strings.Builder
	open    bool
}

func (f *fields) add(text string) {
	f.current.WriteString(text)
	f.open = true
}

func (f *fields) end() []string {
	if f.open {
		f.done, f.open = append(f.done, f.current.String()), false
		f.current.Reset()
	}
	return f.done
}

// expansion adds a variable's or a command's values, split at white space unless they are quoted.
func (f *fields) expansion(values []string, q quoting) {
	for i, value := range values {
		if i > 0 {
			f.end()
		}
		for q == bare {
			space := strings.IndexAny(value, " \t\n")
			if space < 0 {
				break
			}
			if space > 0 {
				f.add(value[:space])
			}
			f.end()
			value = value[space+1:]
		}
		if value != "" || q != bare {
			f.add(value)
		}
	}
}

// fields expands words as the shell would, but leaves patterns as they are.
func (s *scope) fields(words []*syntax.Word) []string {
	f := fields{done: make([]string, 0, len(words))}
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\{~`) && s.spend(len(text)) {
			f.done = append(f.done, text)
			continue
		}
		// The tree is walked again in loops, so it must stay as it is.
		braced := syntax.Word{Parts: slices.Clone(word.Parts)}
		if !s.mayHaveBraces(word) || !syntax.SplitBraces(&braced) {
			s.parts(&f, word.Parts, bare)
			f.end()
			continue
		}
		for each, err := range expand.BracesSeq(nil, &braced) {
			if err != nil || !s.spend(0) {
				s.stop(ErrTooMuch)
				break
			}
			s.parts(&f, each.Parts, bare)
			f.end()
		}
	}
	if s.spend(size(f.done)); s.spent {
		return nil
	}
	return f.done
}

// mayHaveBraces ends the walk at a word with too many, since splitting them takes more than linear time.
func (s *scope) mayHaveBraces(word *syntax.Word) bool {
	braces, bytes := 0, 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces, bytes = braces+strings.Count(lit.Value, "{"), bytes+len(lit.Value)
		}
	}
	if braces > maxBraces {
		s.stop(ErrTooMuch)
	}
	return braces > 0 && s.spend(braces*bytes)
}

func (s *scope) joined(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var f fields
	s.parts(&f, word.Parts, unsplit)
	return strings.Join(f.end(), " ")
}

func (s *scope) parts(f *fields, parts []syntax.WordPart, q quoting) {
	for i, part := range parts {
		if !s.spend(0) {
			return
		}
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 && q < inQuotes {
				text = s.tilde(text)
			}
			s.spend(len(text))
			f.add(unescape(text, escapable[q]))
		case *syntax.SglQuoted:
			s.spend(len(p.Value))
			if p.Dollar {
				f.add(cEscapes(p.Value))
			} else {
				f.add(p.Value)
			}
		case *syntax.DblQuoted:
			f.open = f.open || len(p.Parts) == 0
			s.parts(f, p.Parts, inQuotes)
		case *syntax.ParamExp:
			if values := s.parameter(p); s.spend(size(values)) {
				f.expansion(values, q)
			}
		case *syntax.CmdSubst:
			f.expansion([]string{strings.TrimRight(s.fork().list(p.Stmts, ""), "\n")}, q)
		case *syntax.ProcSubst:
			pipe := pipes + strconv.Itoa(s.steps)
			s.remember(Write{Path: pipe, Text: s.fork().list(p.Stmts, "")})
			f.add(pipe)
		default:
			s.within(p, "")
			f.add(Unknown)
		}
	}
}

// tilde expands ~ at the start of a word, or after the = of a word such as of=~/file.
func (s *scope) tilde(text string) string {
	if key, rest, ok := strings.Cut(text, "=~/"); ok {
		return key + "=" + s.home + "/" + rest
	}
	if !strings.HasPrefix(text, "~") {
		return text
	}
	user, _, _ := strings.Cut(text[1:], "/")
	switch rest := text[1+len(user):]; user {
	case "", path.Base(s.home):
		return s.home + rest
	case "+":
		return s.dir + rest
	default:
		return "/home/" + user + rest
	}
}

func unescape(text, only string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// cEscapes reads the escapes of $'...', printf and most languages' strings.
func cEscapes(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if out.WriteString(before); !found || after == "" {
			return out.String()
		}
		r, _, rest, err := strconv.UnquoteChar(text[len(before):], 0)
		switch {
		case err == nil:
		case after[0] == '0':
			r, rest = '\n', after[1:] // NUL separates names, as a line end does.
		case after[0] == '\'' || after[0] == '"':
			r, rest = rune(after[0]), after[1:]
		default:
			r, rest = '\\', after
		}
		out.WriteRune(r)
		text = rest
	}
}

// Variables that usually hold a temporary folder, or the name of a harmless program.
const (
	tempVariables    Set = "TMPDIR TMP TEMP RUNNER_TEMP"
	programVariables Set = "EDITOR VISUAL PAGER BROWSER CC CXX MAKE GO PYTHON NODE SHELL"
)

// inHome returns the usual value of a variable that names a folder of settings.
func inHome(name string) string {
	for _, row := range [...][2]string{
		{"XDG_CONFIG_HOME", "/.config"}, {"XDG_DATA_HOME", "/.local/share"}, {"XDG_CACHE_HOME", "/.cache"}, {"TENTER_HOME", "/.config/tenter"},
		{"CLAUDE_CONFIG_DIR", "/.claude"}, {"COPILOT_HOME", "/.copilot"}, {"CODEX_HOME", "/.codex"},
	} {
		if row[0] == name {
			return row[1]
		}
	}
	return ""
}

func (s *scope) lookup(name string) []string {
	if n, err := strconv.Atoi(name); err == nil && n > 0 && s.vars["@"] != nil {
		return s.vars["@"][min(n-1, len(s.vars["@"])):min(n, len(s.vars["@"]))]
	}
	if name == "*" {
		name = "@"
	}
	if values, ok := s.vars[name]; ok {
		return values
	}
	value := Unknown
	switch {
	case name == "HOME":
		value = s.home
	case name == "PWD":
		value = s.dir
	case name == "IFS":
		value = " "
	case name == "$" || name == "RANDOM":
		value = "1234"
	case inHome(name) != "":
		value = s.home + inHome(name)
	case tempVariables.Has(name):
		value = "/tmp"
	case programVariables.Has(name):
		value = strings.ToLower(name)
	}
	return []string{value}
}

func (s *scope) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil || p.Index != nil && !allElements(p.Index) {
		s.within(p, "")
		return []string{Unknown}
	}
	values := s.lookup(p.Param.Value)
	if p.Exp == nil {
		return values
	}
	value, operand := strings.Join(values, " "), s.joined(p.Exp.Word)
	switch op, literal := p.Exp.Op, !strings.ContainsAny(operand, "*?["); {
	case op == syntax.ErrorUnset || op == syntax.ErrorUnsetOrNull:
		return values
	case op >= syntax.DefaultUnset && op <= syntax.AssignUnsetOrNull:
		return []string{cmp.Or(value, operand)}
	case literal && (op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix):
		return []string{strings.TrimSuffix(value, operand)}
	case literal && (op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix):
		return []string{strings.TrimPrefix(value, operand)}
	}
	return []string{Unknown}
}

func allElements(index syntax.ArithmExpr) bool {
	word, ok := index.(*syntax.Word)
	return ok && (word.Lit() == "@" || word.Lit() == "*")
}
