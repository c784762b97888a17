package shell

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

// localScript is unknown text from a file or a tool's set-up command. Running
// it is like running any installed program, so the parse does not follow it.
const localScript = Unknown + "\ue001"

const (
	setupWords Set = "init completion completions env shellenv hook activate export docker-env shell.bash --bash --zsh --alias --sh-syntax signin " +
		"ssh-agent gpg-agent keychain dircolors lesspipe luarocks register-python-argcomplete"
	// filters print some of the lines that they read.
	filters Set = "grep egrep sort uniq head tail tac"
)

// output is what a command prints, as far as its text shows.
func (s *scope) output(c *Command) string {
	switch c.Name {
	case "echo":
		return echo(c.Args)
	case "printf":
		return s.printf(c.Args)
	case "pwd":
		return s.dir + "\n"
	case "yes":
		return "y\n"
	case "date", "seq":
		return "1\n"
	case "cat", "tee", "base64", "mktemp", "ls", "which", "dirname", "basename", "realpath", "readlink", "pgrep", "pidof":
		return s.fileOutput(c)
	}
	switch {
	case c.Name == "git" && slices.Contains(c.Args, "--show-toplevel"):
		return s.dir + "\n"
	case filters.Has(c.Name) && c.Input != "":
		return c.Input
	case (filters.Has(c.Name) || c.Name == "sed") && c.Input == "" && len(c.Texts) == 0:
		return localScript // Lines of a file on disk, as from cat.
	case c.Name != "curl" && c.Name != "wget" && (setupWords.Has(c.Name) || slices.ContainsFunc(c.Args, setupWords.Has)):
		return localScript
	}
	return Unknown
}

func (s *scope) fileOutput(c *Command) string {
	args := Split(c.Args, "--suffix")
	words := args.Texts()
	last := "."
	if len(words) > 0 {
		last = words[len(words)-1]
	}
	switch c.Name {
	case "cat":
		if len(words) == 0 || last == "-" {
			return c.Input
		}
		return s.content(last)
	case "tee":
		for _, file := range words {
			s.remember(Write{Path: file, Text: c.Input, Append: args.Has("-a --append")})
		}
		return c.Input
	case "base64":
		if text, err := base64.StdEncoding.DecodeString(c.Input); err == nil && len(words) == 0 && args.Has("-d -D --decode") {
			return string(text)
		}
	case "mktemp":
		return "/tmp/tmp.XXXXXX\n"
	case "ls":
		if strings.Contains(last, "*") {
			return strings.Join(words, "\n") + "\n"
		}
	case "which":
		return last + "\n"
	case "dirname":
		return path.Dir(last) + "\n"
	case "basename":
		return path.Base(last) + "\n"
	case "realpath", "readlink":
		return Resolve(s.dir, last) + "\n"
	case "pgrep", "pidof":
		return Unknown + last + "\n" // The name tells whose number it is.
	}
	return Unknown
}

func echo(args []string) string {
	escapes := false
	for len(args) > 0 && isFlag(args[0]) && strings.Trim(args[0][1:], "neE") == "" {
		escapes, args = escapes || strings.Contains(args[0], "e"), args[1:]
	}
	if escapes {
		return cEscapes(strings.Join(args, " ")) + "\n"
	}
	return strings.Join(args, " ") + "\n"
}

func (s *scope) printf(args []string) string {
	flags, args := leading(args, "-v")
	if len(args) == 0 {
		return ""
	}
	var out strings.Builder
	format, args := cEscapes(args[0]), args[1:]
	for s.spend(len(format)) {
		left := len(args)
		if args = printOnce(&out, format, args); len(args) == 0 || len(args) == left {
			break
		}
	}
	if name := flags.Value("-v"); name != "" {
		s.set(name, out.String())
	}
	return out.String()
}

// printOnce fills in a format, and returns the arguments that are left.
func printOnce(out *strings.Builder, format string, args []string) []string {
	for {
		before, after, _ := strings.Cut(format, "%")
		out.WriteString(before)
		after = strings.TrimLeft(after, "-+ #.0123456789")
		switch {
		case after == "":
			return args
		case after[0] == '%':
			out.WriteByte('%')
		case len(args) > 0:
			out.WriteString(args[0])
			args = args[1:]
		}
		format = after[1:]
	}
}
