package hook_test

import (
	"errors"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/testenv"
)

func TestEveryFormOfAnswerIsRead(t *testing.T) {
	blocked := hook.Answer{Verdict: hook.Block, Reason: "No."}
	for name, c := range map[string]struct {
		output string
		want   hook.Answer
	}{
		"silence":                    {" \n", hook.Answer{}},
		"an empty object":            {`{}`, hook.Answer{}},
		"ok":                         {`{"ok": true}`, hook.Answer{Verdict: hook.Allow}},
		"not ok":                     {`{"ok": false, "reason": "No."}`, blocked},
		"deny":                       {`{"decision": "Deny", "reason": "No.", "other": 1}`, blocked},
		"several lines":              {"\ufeff{\n \"decision\": \"block\",\n \"reason\": \"No.\"\n}\n", blocked},
		"after a log":                {"checking {\r\n" + `{"ok": false, "reason": "No."}` + "\r\n", blocked},
		"the stricter of two forms":  {`{"decision": "block", "ok": true, "reason": "No."}`, blocked},
		"no approval beside a block": {`{"ok": false, "reason": "No.", "permissionDecision": "allow"}`, blocked},
		"an approval":                {`{"permissionDecision": "allow"}`, hook.Answer{Verdict: hook.Allow, Approve: true}},
		"a halt is not taken back":   {`{"continue": false, "hookSpecificOutput": {"continue": true}}`, hook.Answer{Halt: true}},
		"nested": {
			`{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask",
				"permissionDecisionReason": "Sure?", "additionalContext": "Hi.", "updatedInput": {"n":12345678901234567890}}}`,
			hook.Answer{Verdict: hook.Ask, Reason: "Sure?", Context: "Hi.", Input: `{"n":12345678901234567890}`},
		},
		"flat, with values in strings": {
			`{"modifiedPrompt": "p", "modifiedParameters": "{\"a\":1}", "modifiedResult": [1], "suppressOutput": "true",
				"errorHandling": "Retry", "retryCount": "2", "userNotification": "Wait."}`,
			hook.Answer{
				Prompt: "p", Input: `{"a":1}`, Result: `[1]`, SuppressOutput: true,
				Handling: hook.Retry, RetryCount: 2, Notification: "Wait.",
			},
		},
		"empty values": {
			`{"permissionDecision": "", "modifiedPrompt": "", "modifiedParameters": {}, "modifiedResult": null, "retryCount": ""}`,
			hook.Answer{},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := hook.ParseAnswer([]byte(c.output))
			testenv.Check(t, err)
			testenv.Same(t, got, c.want)
		})
	}
}

func TestAnAnswerThatCannotBeUnderstoodIsAFailure(t *testing.T) {
	for output, want := range map[string]string{
		`{"decision": "maybe"}`:                                    `decision in its answer is "maybe"`,
		`{"decision": false}`:                                      "must be allow, ask, block or deny",
		`{"ok": "yes"}`:                                            "must be true or false",
		`{"blocked": true}`:                                        `no key that Tenter knows, only "blocked"`,
		`{"hookSpecificOutput": {"deny": 1}}`:                      "no key that Tenter knows",
		`{"hookSpecificOutput": "deny"}`:                           "must be an object",
		`{"modifiedPrompt": 1}`:                                    "must be a string",
		`{"updatedInput": [1]}`:                                    "must be an object",
		`{"retryCount": "5 times"}`:                                "must be a whole number",
		`{"errorHandling": "ignore"}`:                              "must be retry, skip or abort",
		`{"ok": false, "ok": true}`:                                "duplicate",
		`{"updatedInput": {"a":1}, "modifiedParameters": {"a":2}}`: "disagrees",
		`{"modifiedResult": "a", "updatedToolOutput": "b"}`:        "disagrees",
	} {
		_, err := hook.ParseAnswer([]byte(output))
		testenv.WantError(t, err, want)
	}
}

func TestOutputWithoutAnObjectIsToldApart(t *testing.T) {
	for _, output := range []string{"all fine", `[1]`, `{"ok": tr`, `{"ok": false}` + "\ndone"} {
		if _, err := hook.ParseAnswer([]byte(output)); !errors.Is(err, hook.ErrNoAnswer) {
			t.Errorf("%q gives %v", output, err)
		}
	}
}
