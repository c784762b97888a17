package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenter/tenter/internal/hook"
)

// maxSaved is how much of a command's output Claude Code keeps.
const maxSaved = 64 << 20

// exit is how a command ended, where the [wrapper] kept that from Claude Code.
type exit struct {
	status int
	output string
}

// readExit looks for a mark in a result, or in the file that holds the rest of it.
func readExit(r result, session string, local bool) exit {
	if r.tool != "Bash" {
		return exit{}
	}
	text, _ := bashText(r.response)
	m := findMark(text, session)
	if m.status != 0 {
		text = strings.TrimRight(text[:m.start], "\n") + text[m.end:]
	}
	if path := r.response.Get("persistedOutputPath").Str; path != "" && local {
		m.status = cmp.Or(takeMark(path, session), m.status)
	}
	if path := r.response.Get("backgroundOutputPath").Str; path != "" && local {
		release(path)
	}
	return exit{m.status, text}
}

// tell returns a text that begins with the status, as Claude Code's own errors do.
func (x exit) tell(text string) string {
	head := "Exit code " + strconv.Itoa(x.status)
	if first, _, _ := strings.Cut(text, "\n"); first == head {
		return text
	}
	return strings.TrimSuffix(head+"\n"+text, "\n")
}

// restore makes a PostToolUse event the one that Claude Code would have sent.
func (x exit) restore(e *hook.Event) {
	e.TakeExtra("tool_response")
	if x.status == 1 && answersWithOne(e.Input.Get("command").Str) {
		e.Result = hook.Text(x.output)
		return
	}
	e.Moment, e.Result, e.Error = hook.PostToolUseFailure, "", x.tell(x.output)
	e.Extra = append(e.Extra, hook.Member{Name: "is_interrupt", Value: "false"})
}

// answering are the programs whose status 1 Claude Code takes for an answer, such as "no match".
var answering = []string{"grep", "egrep", "fgrep", "rg", "find", "diff", "test", "[", "git grep", "git diff"}

// answersWithOne goes, as Claude Code does, by the last command in the line.
func answersWithOne(line string) bool {
	words := strings.Fields(lastCommand(line))
	for len(words) > 0 && strings.Contains(words[0], "=") {
		words = words[1:]
	}
	command := strings.Join(words[:min(2, len(words))], " ") + " "
	return slices.ContainsFunc(answering, func(program string) bool { return strings.HasPrefix(command, program+" ") })
}

// lastCommand is a guess: a shell parser would be too slow to start in tenter-hook.
func lastCommand(line string) string {
	line = strings.TrimRight(line, "; \t\n")
	start, depth, quote := 0, 0, byte(0)
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && (c == ';' || c == '|' || c == '\n' || strings.HasSuffix(line[:i+1], "&&")):
			start = i + 1
		}
	}
	return line[start:]
}

// correctNotices returns what the model must know beside Claude Code's notices
// about background commands that ended before their [release].
func correctNotices(prompt, session string) (corrections string) {
	for _, notice := range strings.Split(prompt, "<task-notification>")[1:] {
		if status := takeMark(element(notice, "output-file"), session); status != 0 {
			line := fmt.Sprintf("Background command %s failed with exit code %d, not 0.", element(notice, "task-id"), status)
			corrections = hook.JoinLines(corrections, line)
		}
	}
	return corrections
}

func element(text, name string) string {
	_, text, _ = strings.Cut(text, "<"+name+">")
	text, _, _ = strings.Cut(text, "</"+name+">")
	return text
}
