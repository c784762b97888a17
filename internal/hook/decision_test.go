package hook_test

import (
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/testenv"
)

func TestAnUnjudgedEventFailsClosedWhereItMatters(t *testing.T) {
	var blocked, withheld []string
	for _, m := range hook.Moments {
		d := m.Refusal("the JSON is truncated")
		if d.Verdict == hook.Block {
			blocked = append(blocked, m.Name)
		}
		if d.Result != "" {
			withheld = append(withheld, m.Name)
		}
		if text := d.Reason + d.Notification; !strings.Contains(text, "truncated") || !strings.Contains(text, "tenter pause") {
			t.Errorf("%s lacks the cause or the way out: %q", m.Name, text)
		}
	}
	testenv.Same(t, blocked, []string{"UserPromptSubmit", "PreToolUse", "PostToolUse"})
	testenv.Same(t, withheld, []string{"PostToolUseFailure"})
}

func TestAnExplanationNamesTheHooksThatDecided(t *testing.T) {
	d := hook.Decision{Verdict: hook.Block, Reason: "No.", Hooks: []hook.Trace{
		{Name: "a", Outcome: hook.Block},
		{Name: "asker", Outcome: hook.Ask},
		{Name: "watcher", Outcome: hook.Block, Observed: true},
		{Name: "a", Outcome: hook.Block},
		{Name: "b", Outcome: hook.Block},
	}}
	testenv.Same(t, d.Explain(), "No.\n(Tenter hook \"a\", \"b\")")
}

func TestADecisionLeavesOutEmptyFields(t *testing.T) {
	d := hook.Decision{Verdict: hook.Allow, Input: `{"n":12345678901234567890}`, Hooks: []hook.Trace{{Name: "a", Outcome: hook.Allow}}}
	testenv.Same(t, string(hook.Marshal(d)),
		`{"decision":"allow","modifiedParameters":{"n":12345678901234567890},"hooks":[{"name":"a","outcome":"allow","ms":0}]}`)
}
