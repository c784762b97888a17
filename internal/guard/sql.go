package guard

import (
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/shell"
)

// sql judges each statement as `<sql> WORD...`.
func (c *Call) sql(text string) {
	// Dialects differ on whether a backslash escapes a quote.
	for _, backslashes := range []bool{false, true} {
		if backslashes && !strings.Contains(text, `\`) || !c.spend(4*len(text)) {
			break
		}
		for _, statement := range statements(sqlTokens(text, backslashes)) {
			c.statement("<sql>", statement...)
		}
	}
}

// sqlTokens returns words and marks. A string or a quoted name is "?", and comments are dropped.
func sqlTokens(text string, backslashes bool) (tokens []string) {
	for text != "" {
		switch b := text[0]; {
		case strings.HasPrefix(text, "/*!"): // MySQL runs these.
			text = strings.TrimLeft(text[3:], "0123456789")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "# "):
			_, text, _ = strings.Cut(text, "\n")
		case b == '\\' || b == '.' && (len(tokens) == 0 || tokens[len(tokens)-1] == ";"): // A client's own command.
			_, text, _ = strings.Cut(text, "\n")
			tokens = append(tokens, ";")
		case b == '\'' || b == '"' || b == '`':
			tokens, text = append(tokens, "?"), afterQuote(text, backslashes)
		case shell.IsNameByte(b):
			n := 1
			for n < len(text) && (shell.IsNameByte(text[n]) || text[n] == '.') {
				n++
			}
			tokens, text = append(tokens, strings.ToUpper(text[:n])), text[n:]
		case b > ' ':
			tokens, text = append(tokens, text[:1]), text[1:]
		default:
			text = text[1:]
		}
	}
	return tokens
}

func afterQuote(text string, backslashes bool) string {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return text[i+1:]
		}
		if backslashes && text[i] == '\\' {
			i++
		}
	}
	return ""
}

const (
	sqlVerbs shell.Set = "DELETE DROP TRUNCATE UPDATE"
	// sqlDescribers start statements that may name a verb without doing it.
	sqlDescribers shell.Set = "CREATE ALTER MERGE GRANT REVOKE HELP SHOW"
	// sqlOpeners can stand right before a statement inside another.
	sqlOpeners shell.Set = "( ) BEGIN THEN ELSE LOOP GO ANALYZE TRANSACTION TRAN $$"
)

// statements splits tokens at semicolons, and around a statement inside another, as in a WITH or a block.
func statements(tokens []string) (all [][]string) {
	start, open := 0, 0
	for i, token := range append(tokens, ";") {
		switch token {
		case "(":
			open++
		case ")":
			open--
		}
		ends := token == ";" || open < 0
		if !ends && !startsInside(tokens, start, i) {
			continue
		}
		if i > start {
			all = append(all, withoutEmptyWhere(tokens[start:i]))
		}
		if start, open = i, 0; ends {
			start++
		}
	}
	return all
}

func startsInside(tokens []string, start, i int) bool {
	if i == start || i+1 == len(tokens) || !sqlVerbs.Has(tokens[i]) || tokens[i+1] == "(" || sqlDescribers.Has(tokens[start]) {
		return false
	}
	// Transact-SQL needs no semicolon between statements.
	return sqlOpeners.Has(tokens[i-1]) || tokens[start] != "EXPLAIN" && shell.Set("TABLE DATABASE").Has(tokens[i+1])
}

// withoutEmptyWhere drops a condition that every row meets.
func withoutEmptyWhere(statement []string) []string {
	i := slices.Index(statement, "WHERE")
	if i < 0 {
		return statement
	}
	condition := strings.Join(statement[i+1:], " ")
	for _, always := range []string{"1", "TRUE", "1 = 1", "0 = 0"} {
		if condition == always || strings.HasSuffix(condition, " OR "+always) {
			return statement[:i]
		}
	}
	return statement
}
