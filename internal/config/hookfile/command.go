package hookfile

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
)

const maxScriptBytes = 64 << 10

var commandKeys = document.Keys[*draft]{
	{Name: "command", Read: func(d *draft, f document.Field) { d.Command.Line = readCode(f) }},
	{Name: "script", Read: readScript},
	{Name: "output", Read: func(d *draft, f document.Field) {
		d.Command.TextOutput = f.Choice("json", "text") == "text"
	}},
	{Name: "sandbox", Read: readSandbox},
}

var (
	shellName  = regexp.MustCompile(`^(ba)?sh$`)
	pythonName = regexp.MustCompile(`^python(3(\.\d+)?)?$`)
)

func readCode(f document.Field) string {
	if f.IsBlank() {
		return ""
	}
	code := f.Raw()
	if len(code) > maxScriptBytes {
		f.Fail(fmt.Sprintf("%s is %d bytes; the most is %d (64 KiB)", f.Key, len(code), maxScriptBytes),
			"Shorten it, or keep it in a file that command runs and sandbox.read allows.")
	}
	if strings.ContainsRune(code, 0) {
		f.Fail(f.Key+" holds a NUL character", "Write it as a | block, where a backslash is only a backslash.")
	}
	return code
}

func readScript(d *draft, f document.Field) {
	d.Command.Script = readCode(f)
	// A blank line before the shebang must not send Python to bash.
	script := strings.TrimLeft(d.Command.Script, " \t\n\ufeff")
	if !strings.HasPrefix(script, "#!") {
		return
	}
	shebang, _, _ := strings.Cut(script, "\n")
	words := strings.Fields(strings.TrimPrefix(shebang, "#!"))
	program, options := programOf(words)
	d.Command.Script, d.Command.Interpreter = script, words
	d.Command.Python = pythonName.MatchString(program)
	switch {
	case !d.Command.Python && !shellName.MatchString(program):
		f.Fail(fmt.Sprintf("script starts with %.60q; only bash, sh and python can run one", shebang),
			"Start it with #!/bin/bash or #!/usr/bin/env python3, or run the other program from command.")
	case len(options) > 0 && !strings.HasPrefix(options[0], "-"):
		f.Fail(fmt.Sprintf("script has code on its shebang line: %.60q", shebang),
			"Write script: | so that YAML keeps the line breaks.")
	}
}

// programOf returns the interpreter that a shebang names, looking past env.
func programOf(words []string) (program string, options []string) {
	if len(words) > 0 && path.Base(words[0]) == "env" {
		words = words[1:]
		for len(words) > 0 && (strings.HasPrefix(words[0], "-") || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
	}
	if len(words) == 0 {
		return "", nil
	}
	return path.Base(words[0]), words[1:]
}

func finishCommand(d *draft) {
	command, script := d.entry.Get("command"), d.entry.Get("script")
	switch {
	case command.IsBlank() && script.IsBlank():
		command.Fail("a command hook needs command or script", "Add command: for one line, or script: | for several.")
	case !command.IsBlank() && !script.IsBlank():
		script.Fail("it has both command and script", "Keep one, or write two hooks.")
	}
}
