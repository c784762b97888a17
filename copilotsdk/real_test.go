package copilotsdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/tenter/tenter"
	"github.com/tenter/tenter/internal/hosttest"
	"github.com/tenter/tenter/internal/testenv"
)

func TestABlockedCallDoesNotRunInTheAgentOrItsSubagent(t *testing.T) {
	r := newRig(t, `
hooks:
  PreToolUse:
    - {tools: [Bash], when: "tool_input.command.contains('forbidden')", deny: Not that one.}
    - {tools: [Write], when: "tool_input.file_path.endsWith('.env')", deny: No env files.}`)
	r.start(hosttest.Do(tools.Bash("touch forbidden")), hosttest.Do(tools.Write(filepath.Join(r.dir, "a.env"), "x")),
		hosttest.Do(tools.Bash("touch fine")), hosttest.Do(tools.Subagent("Help.")))
	r.model.WithSubagent(bash("touch forbidden-too", "touch helped")...)
	r.send("Go.")
	r.wantFiles("fine helped")
	r.wantSeen(true, "Not that one.", "No env files.")
}

func TestEachFileOfAPatchIsJudged(t *testing.T) {
	r := newRig(t, `hooks: {PreToolUse: [{tools: [Write], when: "tool_input.file_path.endsWith('.env')", deny: No env files.}]}`)
	patch := func(names ...string) hosttest.Step {
		files := "*** Add File: " + strings.Join(names, "\n+x\n*** Add File: ") + "\n+x\n"
		return hosttest.Do(hosttest.ApplyPatch("*** Begin Patch\n" + files + "*** End Patch\n"))
	}
	r.start(patch("beside", "a.env"), patch("alone"))
	r.send("Go.")
	r.wantFiles("alone")
	r.wantSeen(true, "No env files.")
}

func TestThePermissionHandlerHasTheLastWord(t *testing.T) {
	approver := on(tenter.PreToolUse, "approved", tenter.Answer{Approve: true})
	approver.CanApprove = true
	r := newRig(t, "", approver,
		on(tenter.PreToolUse, "asked-yes", tenter.Answer{Verdict: tenter.Ask, Reason: "May it?"}),
		on(tenter.PreToolUse, "asked-no", tenter.Answer{Verdict: tenter.Ask, Reason: "To be refused?"}),
		on(tenter.PreToolUse, "both", tenter.Answer{Verdict: tenter.Ask, Input: json.RawMessage(`{"command":"touch both2","description":"d"}`)}))
	r.refuses = "refused"
	r.start(bash("touch plain-refused", "touch approved-refused", "touch asked-yes", "touch asked-no", "touch both")...)
	r.send("Go.")
	r.wantFiles("asked-yes")
	r.wantIn(&r.asked, "shell: touch plain-refused", "shell: touch approved-refused", "hook: May it?", "hook: To be refused?")
	r.wantIn(&r.notices, "own permission check still applies", "Tenter blocked the call")
}

func TestRewritesAndContextReachTheToolAndTheModel(t *testing.T) {
	r := newRig(t, "",
		on(tenter.SessionStart, "", tenter.Answer{Context: "start-context"}),
		on(tenter.UserPromptSubmit, "card", tenter.Answer{Prompt: "masked-prompt", Context: "prompt-context"}),
		on(tenter.PreToolUse, "original", tenter.Answer{
			Input: json.RawMessage(`{"command":"touch rewritten","description":"d"}`), Context: "pre-context",
		}),
		on(tenter.PostToolUse, "first", tenter.Answer{Result: tenter.Text("new-result"), Context: "post-context", SuppressOutput: true}),
		on(tenter.PostToolUse, "second", tenter.Answer{Verdict: tenter.Block, Reason: "Too private."}),
		on(tenter.PostToolUseFailure, "", tenter.Answer{Context: "failure-context"}))
	r.start(append(bash("touch original", "echo first$((6*7))", "echo second$((6*7))"),
		hosttest.Do(tools.Read(filepath.Join(r.dir, "missing"))))...)
	r.send("My card is card-4111.")
	r.wantFiles("rewritten")
	r.wantSeen(true, "start-context", "masked-prompt", "prompt-context", "pre-context", "new-result", "post-context",
		"[Result withheld] Too private.", "failure-context")
	r.wantSeen(false, "card-4111", "first42", "second42")
	r.wantIn(&r.notices, "asked to suppress")
}

func TestABlockedPromptNeverReachesTheModel(t *testing.T) {
	r := newRig(t, "", on(tenter.UserPromptSubmit, "hidden-word", tenter.Answer{Verdict: tenter.Block}))
	r.start(hosttest.Say("Hello."))
	if answer := r.send("The hidden-word."); answer != "" {
		t.Errorf("the blocked prompt got the answer %q", answer)
	}
	r.send("A harmless word.")
	r.wantSeen(false, "hidden-word")
	r.wantSeen(true, "A harmless word.")
}

func TestStopSendsBackAShortAnswerAndNeverJudgesAnOldOne(t *testing.T) {
	var r *rig
	var judged []string
	r = newRig(t, `hooks: {Stop: [{when: "final_output == '4'", deny: Show your work.}]}`, tenter.Hook{
		Name: "witness", Event: tenter.Stop,
		Handler: func(_ context.Context, e tenter.Event) (tenter.Answer, error) {
			r.add(&judged, fmt.Sprint(e.Rejections, ": ", e.FinalOutput))
			return tenter.Answer{}, nil
		},
	})
	r.start(hosttest.Say("4"), hosttest.Say("2 + 2 = 4"), hosttest.Say("3 + 3 = 6"))
	if answer := r.send("What is 2 + 2?"); answer != "2 + 2 = 4" {
		t.Errorf("the program got the answer %q", answer)
	}
	r.send("And 3 + 3?")
	r.wantSeen(true, "Show your work.")
	if got, want := r.joined(&judged), "0: 4\n1: 2 + 2 = 4\n0: 3 + 3 = 6"; got != want {
		t.Errorf("Stop judged\n%s\nwant\n%s", got, want)
	}
}

func TestACallThatCannotBeJudgedIsDenied(t *testing.T) {
	hang := doing(tenter.PreToolUse, "hangs", func() (tenter.Answer, error) {
		<-t.Context().Done()
		return tenter.Answer{}, nil
	})
	hang.Timeout = time.Second
	r := newRig(t, `hooks: {PreToolUse: [{tools: [Bash], when: "tool_input.command.contains('script')", command: exit 7}]}`, hang,
		doing(tenter.PreToolUse, "panics", func() (tenter.Answer, error) { panic("out of cheese") }),
		doing(tenter.PreToolUse, "errs", func() (tenter.Answer, error) { return tenter.Answer{}, errors.New("no policy") }),
		on(tenter.PreToolUse, "notifies", tenter.Answer{Verdict: tenter.Block, Notification: "Told."}))
	r.options.Notify = func(string, string) { panic("a broken display") }
	closed := hosttest.Do(tools.Bash("touch closed"))
	closed.Before = func() { _ = r.engine.Close() }
	r.start(append(bash("touch fine", "touch script", "touch hangs", "touch panics", "touch errs", "touch notifies"), closed)...)
	r.send("Go.")
	r.wantFiles("fine")
	r.wantSeen(true, "status 7", "timed out after 1 s", "crashed: out of cheese", "no policy", "the engine is closed")
}

func TestTheProgramsOwnToolKeepsItsNameAndHasItsAgentAndUser(t *testing.T) {
	r := newRig(t, `
api_version: azuresre.ai/v1
kind: ExtendedAgent
metadata: {name: travel}
spec:
  hooks:
    PreToolUse:
      - when: tool_name == 'book-flight' && host == 'copilot-sdk' && metadata.userId == 'u1' && tool_input.cents > 50000
        deny: Over budget.`)
	var booked []string
	r.options.Agent, r.options.Metadata = "travel", map[string]string{"userId": "u1"}
	r.options.Tools = []copilot.Tool{{
		Name: "book-flight", Description: "Books a flight.", Parameters: map[string]any{"type": "object"},
		Handler: func(call copilot.ToolInvocation) (copilot.ToolResult, error) {
			r.add(&booked, fmt.Sprint(call.Arguments))
			return copilot.ToolResult{ResultType: "success", TextResultForLLM: "Booked."}, nil
		},
	}}
	book := func(cents int) hosttest.Step {
		return hosttest.Do(hosttest.Call{Tool: "book-flight", Input: map[string]int{"cents": cents}})
	}
	r.start(book(65000), book(50000))
	r.send("Go.")
	r.wantSeen(true, "Over budget.")
	if got := r.joined(&booked); got != "map[cents:50000]" {
		t.Errorf("the tool was called with %q", got)
	}
}

func TestErrorAndSessionEndHooksObserve(t *testing.T) {
	r := newRig(t, "",
		on(tenter.Error, "", tenter.Answer{Handling: tenter.Abort, Notification: "The model failed."}),
		on(tenter.SessionEnd, "", tenter.Answer{Notification: "It is over."}))
	r.start(hosttest.Step{Status: 500}, hosttest.Say("Recovered."))
	if answer := r.send("Go."); answer != "Recovered." {
		t.Errorf("the program got the answer %q", answer)
	}
	r.wantIn(&r.notices, "The model failed.", "A hook asked to abort, but")
	r.must(r.session.Disconnect())
	testenv.Eventually(t, "SessionEnd fired", func() bool { return strings.Contains(r.joined(&r.notices), "It is over.") })
}
