package shell

import "strings"

type tokenKind int

const (
	nameToken tokenKind = iota
	stringToken
	// commandToken is text in backquotes, in a language that runs it.
	commandToken
	markToken
)

type token struct {
	kind tokenKind
	text string
}

func (t token) is(mark string) bool { return t.kind == markToken && t.text == mark }

// IsNameByte reports whether b can be part of a name in code or SQL.
func IsNameByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// tokens splits code into names, strings and marks, and drops its comments.
func (l *language) tokens(code string) (tokens []token) {
	for code != "" {
		switch b := code[0]; {
		case b == ' ' || b == '\t' || b == '\r':
			code = code[1:]
		case strings.HasPrefix(code, l.comment):
			_, code, _ = strings.Cut(code, "\n")
			tokens = append(tokens, token{markToken, "\n"})
		case l.comment == "//" && strings.HasPrefix(code, "/*"):
			_, code, _ = strings.Cut(code[2:], "*/")
		case l.backquotes && isQuotedCommand(code):
			t := token{kind: commandToken}
			t.text, code, _ = strings.Cut(code[3:], closers[code[2]])
			tokens = append(tokens, t)
		case b == '"' || b == '\'' || b == '`':
			t := token{kind: stringToken}
			if t.text, code = quoted(code); b == '`' && l.backquotes {
				t.kind = commandToken
			}
			// A prefix, as in f"...", is part of the string.
			if n := len(tokens); n > 0 && tokens[n-1].kind == nameToken && Set("f r b rb fr rf").Has(tokens[n-1].text) {
				if strings.Contains(tokens[n-1].text, "f") {
					t.text = strings.ReplaceAll(t.text, "{", Unknown+"{")
				}
				tokens = tokens[:n-1]
			}
			tokens = append(tokens, t)
		case IsNameByte(b):
			n := 1
			for n < len(code) && IsNameByte(code[n]) {
				n++
			}
			tokens, code = append(tokens, token{nameToken, code[:n]}), code[n:]
		default:
			tokens, code = append(tokens, token{markToken, code[:1]}), code[1:]
		}
	}
	return tokens
}

var closers = [256]string{'(': ")", '{': "}", '[': "]", '/': "/"}

// isQuotedCommand reports whether code starts with Ruby's %x(...) or Perl's qx(...).
func isQuotedCommand(code string) bool {
	return len(code) > 2 && Set("%x qx").Has(code[:2]) && closers[code[2]] != ""
}

// quoted reads the string at the start of code.
func quoted(code string) (text, rest string) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	code = code[len(quote):]
	for i := 0; i < len(code); i++ {
		if code[i] == '\\' {
			i++
		} else if strings.HasPrefix(code[i:], quote) {
			return cEscapes(code[:i]), code[i+len(quote):]
		}
	}
	return code, ""
}
