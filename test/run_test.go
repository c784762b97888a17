package test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/model/modeltest"
	"github.com/tenter/tenter/internal/testenv"
)

func TestRejectedAnswerIsNeverShown(t *testing.T) {
	r := newRunner(t, "", say("4"), say("It is four. Task complete."))
	judge := r.judgeWith(say(`{"ok": false, "reason": "Write a sentence."}`), say(`{"ok": true}`))
	r.start("", "--hooks", example(t, "sre-agent"), "checked-agent", "What is two and two?")
	r.ended(0, "It is four. Task complete.\n")
	r.equal(r.heard("user"), []string{"What is two and two?", "Write a sentence."})
	r.contains(judge.Requests()[0].Body, `\"4\"`)
	r.contains(r.stderr, "complete-answer: block", "Write a sentence.", "tokens in")

	r.script(say("Unfinished words"), say("Four. Task complete."))
	r.start("", "--hooks", example(t, "sre-agent"), "marker-agent", "Add.", "--json")
	r.equal(gjson.Get(r.stdout, `[status,answer,turns,events.#(event=="Stop")#.decision]`), `["answered","Four. Task complete.",2,["block","allow"]]`)
	r.lacks(r.stdout+r.stderr, "Unfinished")
}

func TestRejectionBudgetAndMaxTurnsEndALoop(t *testing.T) {
	r := newRunner(t, "", say("4"))
	r.judgeWith(say(`{"ok": false, "reason": "Never enough."}`))
	r.start("", "--hooks", example(t, "sre-agent"), "checked-agent", "Add.")
	r.ended(0, "4\n")
	r.equal(len(r.model.Requests()), 4)
	r.contains(r.stderr, "budget of 3 rejections ran out")

	r.script(say("4"))
	r.start("", "--hooks", example(t, "sre-agent"), "marker-agent", "Add.", "--max-turns", "5")
	r.ended(1, "")
	r.equal(len(r.model.Requests()), 5)
	r.contains(r.stderr, "max_turns")
}

func TestAuditContextArrivesAsAUserMessageAndRiskyCommandsDoNotRun(t *testing.T) {
	r := newRunner(t, "", shell("ls; cat ~/.config/tenter/config.yaml"), shell("touch made; chmod 777 made"), say("Task complete."))
	r.judgeWith(say(`{"ok": true}`))
	r.start("", "--hooks", example(t, "sre-agent"), "checked-agent", "Look.", "--mode", "autonomous")
	r.ended(0, "Task complete.\n")
	r.equal(r.heard("user"), []string{"Look.", "Audit: the call of Bash is on record."})
	r.contains(r.heard("tool")[0], "README", "[Exit status 1]")
	r.lacks(r.heard("tool")[0], "baseURL")
	r.contains(r.heard("tool")[1], "Policy forbids chmod 777.")
	r.equal(r.exists(r.project+"/made"), false)
	r.contains(r.tenter("log"), "tenter  PostToolUse  Bash", "stderr: audited Bash")
}

func TestRunModes(t *testing.T) {
	n, spec := serveNotes(t)
	r := newRunner(t, spec+`
  hooks:
    PreToolUse:
      - {when: "tool_input.text == 'blocked'", deny: No.}
      - {when: "tool_input.text == 'asked'", ask: Sure?}
      - {matcher: write, when: "tool_input.text == 'approved'", canApprove: true, `+answering(`{"permissionDecision":"allow"}`)+`}
`, say(""))
	for _, c := range []struct{ mode, answers, want string }{
		{"", "", "[read:plain write:approved]"},
		{"review", "y\ny\ny\n", "[read:plain write:plain read:asked write:approved]"},
		{"review", "n\nyes\n", "[read:plain read:asked write:approved]"},
		{"autonomous", "", "[read:plain write:plain write:approved]"},
		{"autonomous", "y\n", "[read:plain write:plain read:asked write:approved]"},
		{"read-only", "", "[read:plain]"},
		{"read-only", "y\ny\ny\n", "[read:plain read:asked]"},
	} {
		r.script(note("read", "plain"), note("write", "plain"), note("read", "blocked"), note("read", "asked"), note("write", "approved"), say("Done."))
		r.start(c.answers, "a", "Go.", "--mode", c.mode)
		r.ended(0, "Done.\n")
		r.equal(fmt.Sprint(c.mode, n.taken()), c.mode+c.want)
		r.equal(slices.Contains(r.model.Requests()[0].Tools, "mcp__notes__write"), c.mode != "read-only")
	}

	r.tenter("pause")
	r.script(note("write", "plain"), say("Done."))
	r.start("", "a", "Go.")
	r.equal(len(n.taken()), 0)
}

func TestEveryRewriteAndContextReachesItsPlace(t *testing.T) {
	n, spec := serveNotes(t)
	r := newRunner(t, spec+`
  hooks:
    SessionStart: [{context: From the start.}]
    UserPromptSubmit:
      - {when: "prompt == 'forbidden'", deny: Not that.}
      - {when: "prompt == 'raw'", `+answering(`{"modifiedPrompt":"masked"}`)+`}
    PreToolUse: [{matcher: read, when: "tool_input.text == 'a'", `+answering(`{"modifiedParameters":{"text":"b"}}`)+`}]
    PostToolUse:
      - {matcher: read, when: "tool_result == 'note b'", `+answering(`{"modifiedResult":"cut down"}`)+`}
      - {when: "tool_result == 'note secret'", deny: Withheld for cause.}
    PostToolUseFailure:
      - {matcher: "*", `+answering(`{"modifiedResult":"it is locked", "additionalContext":"Try once more."}`)+`}
`, note("read", "a"), note("read", "secret"), note("read", "fail"), say("First."), say("Second."))
	r.start("forbidden\nraw\n\nmore\n", "a")
	r.ended(0, "First.\nSecond.\n")
	r.equal(n.taken(), []string{"read:b", "read:secret", "read:fail"})
	r.equal(r.heard("system"), []string{"Be brief."})
	r.equal(r.heard("user"), []string{"masked\n\nFrom the start.", "Try once more.", "more"})
	r.contains(fmt.Sprint(r.heard("tool")), "[cut down [Result withheld] Withheld for cause.", "[Call failed] it is locked")
	r.lacks(r.stderr+fmt.Sprint(r.heard("tool")), "note secret")
	r.lacks(r.stderr+r.tenter("log", "--json"), "swordfish")
}

func TestCallsThatCannotBeMadeAreFailuresThatTheModelReads(t *testing.T) {
	n, spec := serveNotes(t)
	r := newRunner(t, spec+"  toolTimeout: 1\n",
		call("Bash", `{"command":"true"}`), call("mcp__notes__read", `{"text":`), note("read", "hang"), say("Done."))
	r.start("", "a", "Go.")
	r.ended(0, "Done.\n")
	r.contains(fmt.Sprint(r.heard("tool")), "no tool of that name", "truncated", "timed out after 1 s")

	offered := r.model.Requests()[0].Tools
	odd := offered[slices.IndexFunc(offered, func(name string) bool { return strings.HasPrefix(name, "mcp__notes__odd_name") })]
	n.taken()
	r.script(call(odd, `{"text":"x"}`), say("Done."))
	r.start("", "a", "Go.")
	r.equal(n.taken(), []string{"odd.name:x"})
}

func TestSuppressOutputHidesFromTheUserOnly(t *testing.T) {
	_, spec := serveNotes(t)
	quiet := answering(`{"suppressOutput":true}`)
	r := newRunner(t, spec+`
  hooks:
    UserPromptSubmit: [{when: "prompt == 'quiet'", `+quiet+`}]
    PreToolUse: [{matcher: read, when: "tool_input.text == 'early'", `+quiet+`}]
    PostToolUse: [{matcher: read, when: "tool_input.text == 'late'", `+quiet+`}]
`)
	for _, flag := range []string{"--json=false", "--json"} {
		r.script(note("read", "early"), note("read", "late"), note("read", "shown"), say("Open answer."), say("Private answer."))
		r.start("loud\nquiet\n", "a", flag)
		r.equal(r.code, 0)
		r.contains(r.stdout+r.stderr, "note shown", "Open answer.")
		for _, hidden := range []string{"early", "note late", "Private answer."} {
			r.lacks(r.stdout+r.stderr, hidden)
			r.contains(r.tenter("log", "--json"), hidden)
		}
		r.equal(r.heard("tool"), []string{"note early", "note late", "note shown"})
	}
}

func TestErrorHandling(t *testing.T) {
	down, refused := modeltest.Reply{Status: 503, Text: "inner detail"}, modeltest.Reply{Status: 400, Text: "inner detail"}
	for name, c := range map[string]struct {
		answer   string
		replies  []modeltest.Reply
		statuses string
		calls    int
	}{
		"retry":               {`{"errorHandling":"retry","retryCount":3}`, []modeltest.Reply{refused, refused, refused, say("ok")}, "answered answered", 5},
		"retries are bounded": {`{"errorHandling":"retry","retryCount":1}`, []modeltest.Reply{down}, "failed failed", 4},
		"skip":                {`{"errorHandling":"skip"}`, []modeltest.Reply{down, say("ok")}, "skipped answered", 2},
		"abort":               {`{"errorHandling":"abort"}`, []modeltest.Reply{down, say("ok")}, "aborted", 1},
		"none, recoverable":   {`{}`, []modeltest.Reply{down, down, say("ok")}, "answered answered", 4},
		"none, not":           {`{}`, []modeltest.Reply{refused, say("ok")}, "failed answered", 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t, "  hooks: {Error: [{"+answering(c.answer)+"}, {"+
				answering(`{"userNotification":"Bear with us.","suppressOutput":true}`)+"}]}", c.replies...)
			r.start("one\ntwo\n", "a", "--json")
			var statuses []string
			for _, line := range lines(r.stdout) {
				statuses = append(statuses, line.Get("status").Str)
			}
			r.equal(strings.Join(statuses, " "), c.statuses)
			r.equal(len(r.model.Requests()), c.calls)
			r.equal(r.code == 0, strings.HasSuffix(c.statuses, "answered"))
			r.contains(r.stdout, "Bear with us.")
			r.lacks(r.stdout+r.stderr, "inner detail")
		})
	}
}

func TestStartedServerGetsOnlyItsVariablesAndABrokenOneCanBeSkipped(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	servers := fmt.Sprintf("  mcpServers:\n    notes: {command: %q, env: [%s=1, GIVEN, KEY]}\n", self, serveStdio) +
		"    broken: {command: sh, args: [-c, 'echo no licence for $KEY >&2'], env: [KEY]}\n"
	r := newRunner(t, servers, say("Unreached."))
	r.env = append(r.env, "GIVEN=yes", "OTHER=leaked", "KEY=plain-words-key")
	r.start("", "a", "Go.")
	r.ended(1, "")
	r.contains(r.stderr, "MCP server broken did not start", "no licence for [scrubbed]")

	r.write(r.config+"/hooks/skip.yaml", "hooks: {Error: [{when: \"error_context == 'system'\", "+answering(`{"errorHandling":"skip"}`)+"}]}")
	r.script(note("read", "die"), note("read", "$GIVEN,$OTHER,$KEY."), say("Done."))
	r.start("", "a", "Go.")
	r.ended(0, "Done.\n")
	r.contains(r.heard("tool")[0], "[Call failed]")
	r.equal(r.heard("tool")[1], "note yes,,[scrubbed].")
}

func TestInterruptEndsTheRunAndItsShell(t *testing.T) {
	marker := testenv.Marker()
	r := newRunner(t, "  shell: true\n  runMode: Autonomous\n", shell("sleep "+marker), say("Unreached."))
	cmd := r.command("tenter", "run", "a", "Go.")
	r.must(cmd.Start())
	testenv.Eventually(t, "the command ran", func() bool { return len(testenv.Processes(marker)) > 0 })
	r.must(cmd.Process.Signal(syscall.SIGINT))
	_ = cmd.Wait()
	r.equal(cmd.ProcessState.ExitCode(), 1)
	r.equal(len(testenv.Processes(marker)), 0)
	r.equal(len(r.model.Requests()), 1)
	r.contains(r.tenter("log", "--json", "--limit", "1"), "SessionEnd", "abort")
}

func TestRunNamesWhatItLacks(t *testing.T) {
	for spec, want := range map[string]string{
		"  workflows: [Absent]":                         "Absent",
		"  runMode: careful":                            "runMode",
		"  mcpServers: {x: {args: [a]}}":                "needs command or url",
		"  mcpServers: {x: {command: a, env: [UNSET]}}": "UNSET has no value",
	} {
		r := newRunner(t, spec, say("Unreached."))
		r.start("", "a", "Go.")
		r.ended(1, "")
		r.contains(r.stderr, want)
	}
	r := newRunner(t, "", say("Unreached."))
	r.start("", "absent", "Go.")
	r.contains(r.stderr, `no agent "absent"`)
	r.write(r.config+"/config.yaml", "")
	r.start("", "a", "Go.")
	r.ended(1, "")
	r.contains(r.stderr, `agent "a"`, "no model configured")
}

func TestSkippedPromptIsGoneFromTheConversation(t *testing.T) {
	cut := modeltest.Reply{Body: `{"choices":[{"finish_reason":"content_filter","message":{"role":"assistant"}}]}`}
	r := newRunner(t, "  hooks: {SessionStart: [{context: Profile.}], Error: [{"+answering(`{"errorHandling":"skip"}`)+"}]}", cut, say("Hello."))
	r.start("filtered\nhello\n", "a")
	r.ended(0, "Hello.\n")
	r.contains(r.stderr, "content_filter")
	r.equal(r.heard("user"), []string{"hello\n\nProfile."})
}

func TestUsersPromptIsJudgedEvenIfItRepeatsAReason(t *testing.T) {
	r := newRunner(t, "  maxTurns: 1\n  hooks: {Stop: [{deny: never}], UserPromptSubmit: [{when: \"prompt == 'never'\", deny: Judged.}]}", say("Bad."))
	r.start("one\nnever\n", "a")
	r.ended(1, "")
	r.contains(r.stderr, "Judged.")
}

func TestJudgesReasonDoesNotCarryTheWithheldResult(t *testing.T) {
	_, spec := serveNotes(t)
	r := newRunner(t, spec+"  hooks: {PostToolUse: [{matcher: read, prompt: Withhold salaries., failMode: block}]}",
		note("read", "pay 91000 EUR"), note("read", strings.Repeat("x", 100e3)), say("Done."))
	r.judgeWith(say(`{"ok": false, "reason": "It tells of 91000 EUR."}`), say(`{"ok": true}`))
	r.start("", "a", "Go.")
	r.contains(r.heard("tool")[0], "[Result withheld] It tells of [withheld].")
	r.contains(r.heard("tool")[1], "[Result withheld]", "saw only the start and the end")
}

func TestAgentCannotChangeATableThatItsHooksRead(t *testing.T) {
	r := newRunner(t, "", shell("echo word >hooks/tables/banned.csv"), shell("touch made"), say("Done."))
	r.write(r.project+"/hooks/tables/banned.csv", "word\ntouch made\n")
	r.write(r.project+"/hooks/a.yaml", `
{kind: ExtendedAgent, name: a, spec: {shell: true, runMode: autonomous, hooks: {PreToolUse: [{workflow: w}]}}}
---
{kind: Workflow, name: w, steps: [{lookup: {file: tables/banned.csv, where: {word: "${tool_input.command}"}}, as: row}, {require: row == null}]}`)
	r.start("", "--hooks", "hooks", "a", "Go.")
	r.ended(0, "Done.\n")
	r.equal(r.read(r.project+"/hooks/tables/banned.csv"), "word\n")
	r.equal(r.exists(r.project+"/made"), false)
}

// atTerminal types a line at once, and one in answer to each question.
const atTerminal = `
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], sys.argv[1:])
os.write(terminal, b"yes\n")
seen, answers = b"", [b"\n", b"y\n"]
while b"Done." not in seen:
    seen += os.read(terminal, 4096)
    if answers and seen.count(b"[y/N]") > 2 - len(answers):
        os.write(terminal, answers.pop(0))
os.waitpid(pid, 0)
`

func TestAtATerminalOnlyAnAnswerToTheQuestionApproves(t *testing.T) {
	first := shell("touch refused")
	first.Delay = 200 * time.Millisecond
	r := newRunner(t, "  shell: true\n", first, shell("touch approved"), say("Done."))
	_, stderr, code := r.run("", "/usr/bin/timeout", "60", "/usr/bin/python3", "-c", atTerminal, bin+"/tenter", "run", "a", "Go.")
	r.equal(fmt.Sprint(code, stderr), "0")
	r.equal([]bool{r.exists(r.project + "/refused"), r.exists(r.project + "/approved")}, []bool{false, true})
}
