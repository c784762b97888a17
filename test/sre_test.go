package test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// These tests hold Tenter to what Azure SRE Agent documents for its hooks.

func afterTool(tool, command string) string {
	return fmt.Sprintf(`{"hook_event_name":"PostToolUse","agent_name":"my_hooked_agent","tool_name":%q,`+
		`"tool_input":{"command":%q},"tool_result":"4","tool_succeeded":true}`, tool, command)
}

func stop(answer string) string {
	return fmt.Sprintf(`{"hook_event_name":"Stop","final_output":%q}`, answer)
}

func TestExitStatusAndOutputMakeTheAnswer(t *testing.T) {
	for _, c := range []struct{ name, script, failMode, want string }{
		{"silence allows", "exit 0", "", `["allow","allow"]`},
		{"ok true", `echo '{"ok": true}'`, "", `["allow","allow"]`},
		{"ok false", `echo '{"ok": false, "reason": "why"}'`, "", `["block","block","why"]`},
		{"decision allow", `echo '{"decision": "allow"}'`, "", `["allow","allow"]`},
		{"decision block", `echo '{"decision": "block", "reason": "why"}'`, "", `["block","block","why"]`},
		{"context", `echo '{"decision":"allow","hookSpecificOutput":{"additionalContext":"noted"}}'`, "", `["allow","allow","noted"]`},
		{"exit 2 gives stderr as the reason", "echo why >&2; exit 2", "", `["block","block","why"]`},
		{"exit 2 always blocks", `echo '{"ok": true}'; echo why >&2; exit 2`, "allow", `["block","block","why"]`},
		{"other exits allow by default", "exit 1", "", `["allow","failed"]`},
		{"other exits follow failMode allow", `echo '{"ok": false, "reason": "why"}'; exit 3`, "allow", `["allow","failed"]`},
		{"other exits follow failMode block", "exit 1", "Block", `["block","failed",`},
		{"stderr is only a log", `echo '{"ok": false, "reason": "why"}' >&2`, "", `["allow","allow"]`},
		{"a log line before the answer", `echo starting; echo '{"ok": false, "reason": "why"}'`, "", `["block","block","why"]`},
		{"other output is a failure", "echo hello", "block", `["block","failed",`},
		{"a timeout follows failMode", "sleep 600", "block", `["block","failed",`},
	} {
		t.Run(c.name, func(t *testing.T) {
			timeout := map[bool]int{true: 1, false: 30}[strings.HasPrefix(c.script, "sleep")]
			u := newUser(t, fmt.Sprintf("hooks: {PostToolUse: [{type: command, matcher: '*', timeout: %d, failMode: %s, script: %q}]}",
				timeout, c.failMode, c.script))
			u.contains(u.fire(afterTool("Any", "ls"))[0].Get("[decision,hooks.0.outcome,reason,additionalContext]").Raw, c.want)
		})
	}
}

func TestMatchersAreAnchoredAndCaseSensitive(t *testing.T) {
	for matcher, want := range map[string]string{
		`"*"`: "Deploy DeployAll deploy Query", `Deploy`: "Deploy", `Deploy|Query`: "Deploy Query",
		`Deploy.*`: "Deploy DeployAll", `^(Query)$`: "Query", `eplo`: "", `""`: "", `null`: "",
	} {
		u := newUser(t, "hooks:\n  PostToolUse:\n    - command: exit 2\n      matcher: "+matcher)
		var matched []string
		tools := []string{"Deploy", "DeployAll", "deploy", "Query"}
		for i, d := range u.fire(afterTool(tools[0], ""), afterTool(tools[1], ""), afterTool(tools[2], ""), afterTool(tools[3], "")) {
			if d.Get("decision").Str == "block" {
				matched = append(matched, tools[i])
			}
		}
		u.equal(matcher+": "+strings.Join(matched, " "), matcher+": "+want)
	}
}

func TestEveryMatchingHookRunsAgentLevelFirstAndTheLastContextWins(t *testing.T) {
	u := newUser(t, `hooks: {PostToolUse: [{name: general, matcher: "*", command: "jq -n '{ok:false,reason:\"no\",additionalContext:\"first\"}'"}]}`)
	for _, name := range []string{"my_hooked_agent", "another"} {
		u.write(u.config+"/hooks/agent-"+name+".yaml", "kind: ExtendedAgent\nmetadata: {name: "+name+"}\n"+
			"spec: {hooks: {PostToolUse: [{name: "+name+`, matcher: "*", command: "jq -n '{additionalContext:\"last\"}'"}]}}`)
	}
	d := u.fire(afterTool("Any", "ls"))[0]
	u.equal(d.Get("[decision,additionalContext,hooks.#.name]"), `["block","last",["general","my_hooked_agent"]]`)
}

func TestStopRejectionNeedsAReason(t *testing.T) {
	for _, script := range []string{"exit 2", `echo '{"ok": false}'`, `echo '{"decision": "block", "reason": " "}'`} {
		u := newUser(t, fmt.Sprintf("hooks: {Stop: [{script: %q}]}", script))
		u.equal(u.fire(stop("4"))[0].Get("decision"), "allow")
	}
}

func TestCommandHooksRejectWithoutLimitAndAreToldTheCount(t *testing.T) {
	u := newUser(t, `hooks: {Stop: [{command: "jq -c '[.stop_hook_active, .stop_rejection_count]' >&2; exit 2"}]}`)
	events := make([]string, 30)
	for i := range events {
		events[i] = stop("4")
	}
	for i, d := range u.fire(events...) {
		u.equal(d.Get("reason"), fmt.Sprintf("[%t,%d]", i > 0, i))
	}
}

func TestScriptsReadTheContextOnStdinAndTheTranscriptByItsPath(t *testing.T) {
	const script = `
      script: |
        #!/usr/bin/env python3
        import json, sys
        event = json.load(sys.stdin)
        event["items"] = [item["text"] for item in json.load(open(event["execution_summary"]))["items"]]
        print(json.dumps({"ok": False, "reason": json.dumps(event) if "final_output" in event else "", "additionalContext": json.dumps(event)}))`
	u := newUser(t, "hooks:\n  Stop:\n    - type: command"+script+"\n  PostToolUse:\n    - matcher: Calc"+script)
	d := u.fire(`{"hook_event_name":"UserPromptSubmit","prompt":"Add."}`, afterTool("Calc", "2+2"), stop("It is 4."))
	u.equal(d[1].Get("additionalContext.@fromstr.[hook_event_name,agent_name,current_turn,max_turns,tool_name,tool_input.command,tool_result,tool_succeeded]"),
		`["PostToolUse","my_hooked_agent",1,50,"Calc","2+2","4",true]`)
	u.equal(d[2].Get("reason.@fromstr.[hook_event_name,final_output,stop_hook_active,stop_rejection_count,items.0,items.@reverse.0]"),
		`["Stop","It is 4.",false,0,"Add.","It is 4."]`)
}

func TestLimitsAreCheckedAtLoad(t *testing.T) {
	const size = 64 << 10
	for hook, want := range map[string]string{
		"command: x, timeout: 1":       "",
		"command: x, timeout: 300":     "",
		"command: x, timeout: 0":       "timeout",
		"command: x, timeout: 301":     "timeout",
		"prompt: x, maxRejections: 1":  "",
		"prompt: x, maxRejections: 25": "",
		"prompt: x, maxRejections: 0":  "maxRejections",
		"prompt: x, maxRejections: 26": "maxRejections",
		"command: x, script: x":        "script",
		"command: x, failMode: maybe":  "failMode",
		"type: command":                "command",
		"timeout: 30":                  "prompt",

		`script: "#!/bin/bash\ntrue"`:            "",
		`script: "#!/usr/bin/env python3\npass"`: "",
		`script: "#!/usr/bin/env ruby\nputs 1"`:  "ruby",
		"script: " + strings.Repeat("x", size):   "",
		"script: x" + strings.Repeat("x", size):  "64",
		"prompt: x}], PostToolUse: [{command: x": "matcher",
	} {
		u := newUser(t, "hooks: {Stop: [{"+hook+"}]}")
		stdout, _, code := u.run("", "tenter", "validate")
		if (code == 0) != (want == "") || !strings.Contains(stdout, want) {
			t.Errorf("%.60s ended with %d:\n%.500s", hook, code, stdout)
		}
	}
}

func TestPromptHookFailsWithNoModel(t *testing.T) {
	u := newUser(t, "hooks: {Stop: [{prompt: Is it done?}], PreToolUse: [{prompt: Is it safe?, matcher: Bash}]}")
	for i, d := range u.fire(stop("4"), bashCall("ls")) {
		u.equal(d.Get("decision"), []string{"allow", "block"}[i])
		u.contains(d.Get("hooks.0.error").Str, "no model configured")
	}
}

// TestExamplesOfTheVendorsPage needs a copy of the page, which is not part of the project.
func TestExamplesOfTheVendorsPage(t *testing.T) {
	page, err := os.ReadFile("../../shared/sources/azure-sre-agent-hooks.cs.txt")
	if err != nil {
		t.Skip("there is no copy of the page beside the project")
	}
	examples := regexp.MustCompile(`(?m)^(?:api_version:.*\n.*\n.*\n.*\nspec:|hooks:)\n(?: .*\n|\n)+`).FindAllString(string(page), -1)
	if len(examples) != 3 {
		t.Fatalf("found %d examples", len(examples))
	}
	u := newUser(t, examples[0])
	d := u.fire(afterTool("Bash", "ls"), afterTool("ExecuteShellCommand", "rm -rf x"), afterTool("Bash", "sudo ls"), afterTool("Other", "sudo ls"))
	u.equal([]string{d[0].Get("hooks.0.outcome").Str, d[1].Get("reason").Str, d[2].Get("reason").Str, d[3].Raw},
		[]string{"allow", `Blocked: \brm\s+-rf\b`, `Blocked: \bsudo\b`, `{"decision":"allow"}` + "\n"})

	u.setHooks(examples[1])
	u.equal(u.fire(afterTool("Calc", ""))[0].Get("additionalContext"), "[AUDIT] Tool 'Calc' was executed.")

	u.setHooks(examples[2])
	d = u.fire(stop("4"), stop("4. Task complete."))
	u.equal(d[0].Get("reason"), "Please end your response with 'Task complete.'")
	u.equal(d[1].Get("[decision,hooks.0.outcome]"), `["allow","allow"]`)
}

func TestMisspeltVerdictIsNeverAnAllow(t *testing.T) {
	for key, outcome := range map[string]string{"permission_decision": "block", "Decision": "block", "decisi": "failed"} {
		u := newUser(t, `hooks: {PreToolUse: [{tools: [Bash], command: "jq -n '{`+key+`: \"deny\", reason: \"why\"}'"}]}`)
		u.equal(u.fire(bashCall("ls"))[0].Get("[decision,hooks.0.outcome]"), `["block","`+outcome+`"]`)
	}
}

func TestBrokenScriptIsNamedAtLoadAndWhenItBlocks(t *testing.T) {
	for hook, warning := range map[string]string{
		`command: python3 absent.py`:         "absent.py, which does not exist",
		`command: if true; then`:             "does not parse as bash",
		`script: "import sys\nprint('a')\n"`: "looks like Python",
	} {
		u := newUser(t, "hooks:\n  UserPromptSubmit:\n    - "+hook)
		u.contains(u.tenter("validate"), warning)
		u.contains(u.fire(`{"hook_event_name":"UserPromptSubmit","prompt":"hi"}`)[0].Get("reason").Str, "seems to be broken", "tenter pause")
	}
}
