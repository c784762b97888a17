package sandbox

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tenter/tenter/internal/sandbox/jail"
)

var (
	// interpreters take the file to run as their first argument that is no option.
	interpreters = regexp.MustCompile(`^(python[\d.]*|(ba|da|z)?sh|node|ruby|perl|php|pwsh|bun|source|\.)$`)
	// beforeProgram are wrappers, and the options, numbers and variables that they take.
	beforeProgram = regexp.MustCompile(`^((/usr/bin/)?(env|timeout|nice|nohup)|exec|command|-.*|[\d.]+[smh]?|\w+=.*)$`)
	// withValue are interpreters' options whose value is the next word.
	withValue = regexp.MustCompile(`^-([a-z]*o|W|X)$`)
)

// addOwnFiles grants the programs and scripts that a command line runs by path. Its other arguments get nothing.
func (l *layout) addOwnFiles(line string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return // Bash will say what is wrong.
	}
	known := &expand.Config{
		Env:       expand.FuncEnviron(func(name string) string { return l.env[name] }),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.ErrUnsupported },
	}
	for node := range syntax.Preorder(parsed) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, arg := range call.Args {
			word, _ := expand.Literal(known, arg) // What is known only at run time names no file.
			if len(words) > 0 || !beforeProgram.MatchString(word) {
				words = append(words, word)
			}
		}
		if len(words) > 0 {
			l.addCall(words[0], words[1:])
		}
	}
}

func (l *layout) addCall(program string, args []string) {
	if program == "" || !interpreters.MatchString(filepath.Base(program)) {
		if strings.Contains(program, "/") {
			l.addOwnFile(program)
		}
		return
	}
	if filepath.IsAbs(program) {
		l.addInstalled(program)
	}
	for i, arg := range args {
		if isOperand(arg) && (i == 0 || !withValue.MatchString(args[i-1])) {
			l.addOwnFile(arg)
			return
		}
	}
}

// addOwnFile takes a relative path to start beside the hook's file, unless the script runs in the project.
func (l *layout) addOwnFile(path string) {
	folder := ""
	if !filepath.IsAbs(path) {
		if l.job.Cwd != "" {
			return
		}
		folder, _ = filepath.Abs(filepath.Dir(l.job.Hook.File))
		path = filepath.Join(folder, path)
	}
	switch {
	case l.leadsOutOfProject(path):
	case !isFile(path):
		l.stamps.add(path, false)
	case !isSystem(realPath(path)) || within(path, l.options.Home):
		l.wanted = append(l.wanted, grant{path: filepath.Clean(path), access: jail.Read})
		if folder != "" {
			l.plan.Dir = folder
		}
		if interpreter := shebangOf(path); interpreter != "" && interpreters.MatchString(filepath.Base(interpreter)) {
			l.addInstalled(interpreter)
		}
	}
}

// leadsOutOfProject is true of a link that the agent could have made, to any secret.
func (l *layout) leadsOutOfProject(path string) bool {
	return within(path, l.job.ProjectDir) && !within(realPath(path), realPath(l.job.ProjectDir))
}

// shebangOf returns the program that a script's first line names by its whole path, or nothing.
func shebangOf(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _ := bufio.NewReader(io.LimitReader(f, 256)).ReadString('\n')
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		if words := strings.Fields(rest); len(words) > 0 && filepath.IsAbs(words[0]) {
			return words[0]
		}
	}
	return ""
}
