// Package guard handles guard hooks: it finds the command or the file in a tool call, and has the rules judge it.
package guard

import (
	"context"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/guard"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/shell"
)

// Handler judges tool calls.
type Handler struct{ rules func() (*guard.Guard, error) }

// New returns the handler of a guard hook. It loads the rules, and calls own, at its first event.
func New(h *hook.Hook, own func() guard.Own) Handler {
	return Handler{sync.OnceValues(func() (*guard.Guard, error) { return guard.New(h.Guard, own()) })}
}

// Handle has no objection to a tool that neither runs commands nor names files.
func (h Handler) Handle(_ context.Context, e *hook.Event) (hook.Answer, error) {
	rules, err := h.rules()
	if err != nil {
		return hook.Answer{}, err
	}
	call := rules.Call(e.Cwd, e.Caller)
	input := gjson.Parse(string(e.Input))
	if tool := shellToolOf(e); tool != nil {
		tool.judge(call, input)
	} else {
		judgeFiles(call, e, input)
	}
	verdict, reason := call.Verdict()
	return hook.Answer{Verdict: verdict, Reason: reason}, nil
}

// shellTool is a kind of tool that runs commands.
type shellTool struct {
	// names are in lower case. keys are those of the input that can hold the command.
	names, keys shell.Set
	// program may be left out of the command.
	program string
	windows bool
	// typed tools send keys to a running program, which need not be a shell.
	typed bool
}

const (
	commandKeys shell.Set = "command cmd commands script commandline command_line"
	folderKeys  shell.Set = "cwd workdir dir_path directory working_directory workingdirectory"
)

var shellTools = []shellTool{
	{keys: commandKeys, names: "bash monitor shell sh exec_command shell_command local_shell run_shell_command " +
		"runinterminal runshellcommand executeshellcommand run_in_terminal run_terminal_cmd run_terminal_command " +
		"run_command execute_command execute_bash start_process"},
	{keys: commandKeys, names: "powershell pwsh", windows: true},
	{keys: commandKeys, names: "runazclireadcommands runazcliwritecommands", program: "az"},
	{keys: commandKeys, names: "runkubectlreadcommand runkubectlwritecommand", program: "kubectl"},
	{keys: "input chars", names: "write_bash write_stdin", typed: true},
	{keys: "input", names: "write_powershell", typed: true, windows: true},
}

func shellToolOf(e *hook.Event) *shellTool {
	for _, name := range e.ToolNames() {
		for i := range shellTools {
			if shellTools[i].names.Has(strings.ToLower(name)) {
				return &shellTools[i]
			}
		}
	}
	return nil
}

func (t *shellTool) judge(call *guard.Call, input gjson.Result) {
	var lines []string
	dir := "."
	if input.Type == gjson.String {
		lines = []string{input.Str}
	}
	input.ForEach(func(key, value gjson.Result) bool {
		switch name := strings.ToLower(key.Str); {
		case t.keys.Has(name):
			lines = append(lines, linesIn(value, name == "commands")...)
		case folderKeys.Has(name) && value.Str != "":
			dir = value.Str
		}
		return true
	})
	if len(lines) == 0 && !t.typed {
		call.NoCommand()
	}
	for _, line := range lines {
		if t.windows {
			line = shell.FromWindows(line)
		}
		if t.typed {
			call.Typed(strings.ReplaceAll(line, "{enter}", "\n"))
			continue
		}
		call.Shell(line, dir)
		if t.program != "" && !strings.HasPrefix(strings.TrimSpace(line), t.program+" ") {
			call.Shell(t.program+" "+strings.TrimSpace(line), dir)
		}
	}
}

// linesIn reads a string, a list of lines, or a list that is one program's arguments.
func linesIn(value gjson.Result, areLines bool) []string {
	if value.Type == gjson.String {
		return []string{value.Str}
	}
	if !value.IsArray() {
		return nil
	}
	var items []string
	for _, item := range value.Array() {
		if item.Type != gjson.String {
			return nil
		}
		items = append(items, item.Str)
	}
	if areLines || len(items) < 2 {
		return items
	}
	return []string{shell.Quote(items)}
}
