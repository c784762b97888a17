package config

import (
	"regexp"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
)

var (
	assignment = regexp.MustCompile(`^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=`)
	// quoted may span lines. Its groups are the value in single quotes and in double ones.
	quoted  = regexp.MustCompile(`^[ \t]*(?:'([^']*)'|"((?s:[^"\\]|\\.)*)")[ \t]*(?:#.*)?(?:\n|$)`)
	comment = regexp.MustCompile(`(^|[ \t])#.*`)
	escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\$`, `$`, `\\`, `\`)
)

// parseEnv reads NAME=VALUE lines. Its findings never quote a line, which may be a secret.
func parseEnv(report *document.Report, data []byte) map[string]string {
	env := map[string]string{}
	text, _ := report.Text(data)
	for line := 1; text != ""; {
		rest := readVariable(env, report, line, text)
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
	return env
}

// readVariable reads the entry that text starts with, and returns what follows it.
func readVariable(env map[string]string, report *document.Report, line int, text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	head := assignment.FindStringSubmatch(first)
	if head == nil {
		if strings.TrimSpace(comment.ReplaceAllString(first, "")) != "" {
			report.At(document.WholeFile, line).Fail("this line is not NAME=VALUE",
				"Write NAME=VALUE, with only letters, digits and _ in the name. A comment starts with #.")
		}
		return rest
	}
	name := head[1]
	at := report.At(name, line)
	value, rest, ok := cutValue(text[len(head[0]):])
	switch _, twice := env[name]; {
	case !ok:
		at.Fail("the quotes around the value of "+name+" do not close at the end of a line",
			"Close them, and put nothing but a comment after them.")
	case strings.ContainsRune(value, 0):
		at.Fail("the value of "+name+" holds a NUL character", "Remove it.")
	case twice:
		at.Warn(name+" is set again, and this later value holds", "Keep one of the two.")
	}
	env[name] = value
	return rest
}

func cutValue(text string) (value, rest string, ok bool) {
	value, rest, _ = strings.Cut(text, "\n")
	if strings.IndexAny(strings.TrimSpace(value), `"'`) != 0 {
		// The = is put back so that a value may start with #.
		value = comment.ReplaceAllString("="+value, "")
		return strings.TrimSpace(value[1:]), rest, true
	}
	parts := quoted.FindStringSubmatch(text)
	if parts == nil {
		return "", rest, false
	}
	return parts[1] + escapes.Replace(parts[2]), text[len(parts[0]):], true
}
