package hookfile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
)

var (
	namesDanger = regexp.MustCompile(
		`(?i)rm(\s|\\+s[+*]?)+-(rf|fr)|sudo\b|chmod\W.{0,4}777|drop\W.{0,4}(table|database)|(dangerous|destructive) (command|operation)`)
	refuses = regexp.MustCompile(`(?i)block|deny|reject|exit\W+2|"ok":\s*false`)
)

// advise warns of valid hooks that will not do what their authors expect.
func advise(d *draft) {
	adviseOnLateGuard(d)
	adviseOnMissingInput(d)
	adviseOnScript(d)
	adviseOnToolNames(d)
}

// adviseOnToolNames warns of a host's own spelling, by which a hook would hold in that host alone.
func adviseOnToolNames(d *draft) {
	for _, name := range []string{"Bash", "Read", "Write", "Edit"} {
		if lower := strings.ToLower(name); d.Tools.Matches([]string{lower}) && !d.Tools.Matches([]string{name}) {
			d.entry.Get("tools", "matcher").Warn(fmt.Sprintf("it is for the tool %s but not %s, and names are case-sensitive", lower, name),
				"Write "+name+", which is its name in every host.")
		}
	}
}

func adviseOnLateGuard(d *draft) {
	if d.Moment != hook.PostToolUse {
		return
	}
	for _, key := range []string{"script", "command", "prompt", "when"} {
		f := d.entry.Get(key)
		if namesDanger.MatchString(f.Peek()) && (d.Rule.Verdict == hook.Block || refuses.MatchString(f.Peek())) {
			f.Warn("it seems to block dangerous commands, but at PostToolUse the command has already run",
				"Move the hook to PreToolUse to stop the command; here it only withholds the result.")
			return
		}
	}
}

func adviseOnMissingInput(d *draft) {
	if d.When == nil || !d.Tools.All {
		return
	}
	when := d.entry.Get("when")
	if key := expr.UntestedInput(d.Moment, when.Peek()); key != "" {
		when.Warn(fmt.Sprintf("when reads tool_input.%s for every tool, and fails for a tool that has no such input", key),
			fmt.Sprintf("Name the tools, or start with has(tool_input.%s) &&.", key))
	}
}
