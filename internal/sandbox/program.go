package sandbox

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tenter/tenter/internal/sandbox/jail"
)

var (
	//go:embed hold.bash
	holdSource string
	//go:embed forkserver.py
	forkServerSource string
)

var (
	// plainOptions leave bash reading BASH_ENV, by which it is held.
	plainOptions = regexp.MustCompile(`^(-[eux]+)?$`)
	// interpreters take the file to run as their first argument that is no option.
	interpreters = regexp.MustCompile(`^(python[\d.]*|(ba|da|z)?sh|node|ruby|perl|php|pwsh|bun|source|\.)$`)
)

// addProgram writes the script's files, and says how it is started and held.
func (l *layout) addProgram() error {
	c := &l.job.Hook.Command
	interpreter, err := l.interpreter(c.Interpreter)
	if err != nil {
		return err
	}
	if c.Python {
		server, err1 := l.write(".forkserver.py", forkServerSource)
		script, err2 := l.write("hook.py", c.Script)
		l.plan.Argv, l.plan.Forks = slices.Concat(interpreter, []string{server, script}), true
		return errors.Join(err1, err2)
	}
	if l.env["BASH_ENV"], err = l.write(".hold.bash", holdSource); err != nil {
		return err
	}
	if c.Script == "" {
		l.plan.Argv = slices.Concat(interpreter, []string{"-c", c.Line})
		l.addOwnFiles(c.Line)
		return nil
	}
	script, err := l.write("hook.sh", c.Script)
	l.plan.Argv = slices.Concat(interpreter, []string{script})
	if err != nil || filepath.Base(interpreter[0]) == "bash" && plainOptions.MatchString(strings.Join(interpreter[1:], " ")) {
		return err
	}
	bash, err := l.interpreter(nil)
	l.plan.Argv = slices.Concat(bash, []string{"-c", `exec "$@"`, "bash"}, l.plan.Argv)
	return err
}

func (l *layout) write(name, content string) (at string, err error) {
	path := filepath.Join(l.files, name)
	return filepath.Join(l.filesAt, name), errors.Join(os.WriteFile(path, []byte(content), 0o600), os.Chmod(path, 0o555))
}

// interpreter finds the program that a script's first line names, and grants it.
func (l *layout) interpreter(words []string) ([]string, error) {
	if len(words) == 0 {
		words = []string{"bash"}
	}
	if filepath.Base(words[0]) == "env" {
		words = l.pastEnv(words[1:])
	}
	program := words[0]
	if !filepath.IsAbs(program) || !isFile(program) && isSystem(program) {
		program = l.lookPath(filepath.Base(program))
	}
	if !isFile(program) {
		return nil, fmt.Errorf("%s is not installed in %s; install it, or give its whole path in the script's first line",
			words[0], l.env["PATH"])
	}
	l.addInstalled(program)
	return append([]string{program}, words[1:]...), nil
}

// pastEnv does what env would with its arguments, and returns the command.
func (l *layout) pastEnv(words []string) []string {
	for ; len(words) > 1; words = words[1:] {
		if name, value, sets := strings.Cut(words[0], "="); sets && isOperand(name) {
			l.env[name] = value
		} else if isOperand(words[0]) {
			break
		}
	}
	return words
}

func isOperand(word string) bool { return !strings.HasPrefix(word, "-") }

// addInstalled grants a program and the rest of its installation, as of a virtual environment and its Python.
func (l *layout) addInstalled(program string) {
	for _, path := range []string{program, realPath(program)} {
		if !isSystem(path) && !l.grants.Project {
			l.mayRead(path, l.installation(filepath.Dir(path)))
		}
	}
}

func (l *layout) lookPath(name string) string {
	for _, folder := range filepath.SplitList(l.env["PATH"]) {
		if path := filepath.Join(folder, name); filepath.IsAbs(path) && isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// addOwnFiles grants the programs and scripts that a command line runs by path. Its other arguments get nothing.
func (l *layout) addOwnFiles(line string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return // Bash will say what is wrong.
	}
	known := &expand.Config{Env: expand.FuncEnviron(func(name string) string { return l.env[name] })}
	for node := range syntax.Preorder(parsed) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words := make([]string, len(call.Args))
		for i, arg := range call.Args {
			words[i], _ = expand.Literal(known, arg) // What is known only at run time names no file.
		}
		interpreted := interpreters.MatchString(filepath.Base(words[0]))
		if interpreted && filepath.IsAbs(words[0]) {
			l.addInstalled(words[0])
		} else if strings.Contains(words[0], "/") {
			l.addOwnFile(words[0])
		}
		if i := slices.IndexFunc(words[1:], isOperand); interpreted && i >= 0 {
			l.addOwnFile(words[1+i])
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
	// The agent can write the project, and so could make a link there to any secret.
	if project := l.job.ProjectDir; within(path, project) && !within(realPath(path), realPath(project)) {
		return
	}
	switch {
	case !isFile(path):
		l.stamps.add(path, false)
	case !isSystem(realPath(path)) || within(path, l.options.Home):
		l.wanted = append(l.wanted, grant{path: filepath.Clean(path), access: jail.Read})
		if folder != "" {
			l.plan.Dir = folder
		}
	}
}
