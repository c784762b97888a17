package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
)

const failedMark = "\n[Exit code 1 in session s]"

func ran(command, stdout string) *host.Request {
	const payload = `{"session_id":"s","transcript_path":"/t","tool_name":"Bash","tool_input":{"command":%s},"tool_response":{"stdout":%s}}`
	return adaptertest.Request("PostToolUse", fmt.Sprintf(payload, hook.Text(command), hook.Text(stdout)))
}

func TestStatusOneIsAFailureUnlessTheLastCommandAnswersWithIt(t *testing.T) {
	for command, want := range map[string]*hook.Moment{
		"false":                        hook.PostToolUseFailure,
		"grep a b; false":              hook.PostToolUseFailure,
		"grep a b && make":             hook.PostToolUseFailure,
		"echo '; grep a'":              hook.PostToolUseFailure,
		"grepper":                      hook.PostToolUseFailure,
		"git push":                     hook.PostToolUseFailure,
		"":                             hook.PostToolUseFailure,
		"cat a | grep -E 'b|c' 2>&1\n": hook.PostToolUse,
		"cd a && X=1 git diff --quiet": hook.PostToolUse,
		"[ -f $(cd a; pwd) ]":          hook.PostToolUse,
	} {
		o := adaptertest.Answer(t, adapter, ran(command, "out"+failedMark), adaptertest.Always(hook.Decision{}))
		if e := o.Events[0]; e.Moment != want || strings.Contains(string(e.Encode("")), "in session") {
			t.Errorf("%q became %s", command, e.Encode(""))
		}
	}
}

func TestModelLearnsTheStatusWhateverHooksAnswer(t *testing.T) {
	for _, c := range []struct {
		command  string
		decision hook.Decision
		want     string
	}{
		{"false", hook.Decision{}, "Exit code 1\nout\nlate"},
		{"false", hook.Decision{Result: `"Exit code 1\nmasked"`}, "Exit code 1\nmasked"},
		{"false", hook.Decision{Result: `"All is well."`}, "Exit code 1\nAll is well."},
		{"grep a", hook.Decision{Verdict: hook.Block, Reason: "No."}, "Exit code 1\n" + hook.Withheld("No.")},
	} {
		o := adaptertest.Answer(t, adapter, ran(c.command, "out"+failedMark+"\nlate"), adaptertest.Always(c.decision))
		if got := o.Reply.Get("hookSpecificOutput.updatedToolOutput.stdout").Str; got != c.want {
			t.Errorf("the model reads %q, want %q", got, c.want)
		}
	}
}

func TestNoticeOfABackgroundCommandIsCorrectedOnlyForALocalCaller(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b1.output")
	adaptertest.WriteFile(t, path, "out"+failedMark+"\n")
	prompt := "<task-notification><task-id>b1</task-id><output-file>" + path + "</output-file></task-notification>"
	r := adaptertest.Request("UserPromptSubmit", `{"session_id":"s","prompt":`+string(hook.Text(prompt))+`}`)
	for _, local := range []bool{false, true} {
		r.Caller.Local = local
		reply := adaptertest.Answer(t, adapter, r, adaptertest.Always(hook.Decision{})).Reply
		if strings.Contains(string(reply), "b1 failed with exit code 1") != local {
			t.Errorf("local is %t, and the reply %s", local, reply)
		}
	}
}

func TestUsersOwnFileOfVariablesIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "env.sh")
	site := host.Site{Data: t.TempDir(), Getenv: func(string) string { return path }}
	adapter.(host.Resident).FollowUp(adaptertest.Recorded(t, "SessionStart"), site, []byte(host.NoObjection))
	if _, err := os.Stat(path); err == nil {
		t.Error("the file was written")
	}
}

func TestHoldCoversOnlyItsConversationAndForksThatMayBeOfIt(t *testing.T) {
	resident := adapter.(host.Resident)
	site := host.Site{Data: t.TempDir(), Getenv: func(string) string { return "" }}
	request := func(event, session, fields string) *host.Request {
		return adaptertest.Request(event, `{"session_id":"`+session+`",`+fields+`}`)
	}
	const here = `"transcript_path":"/project/t.jsonl"`
	resident.FollowUp(request("PostToolUseFailure", "held", here), site, []byte(`{"continue":false}`))
	for session, c := range map[string]struct {
		fields string
		held   bool
	}{
		"held":      {here + `,"source":"resume"`, true},
		"fork":      {here + `,"source":"fork","seconds_since_last_response":5`, true},
		"cleared":   {here + `,"source":"clear"`, false},
		"elsewhere": {`"transcript_path":"/other/t.jsonl","source":"fork"`, false},
	} {
		resident.FollowUp(request("SessionStart", session, c.fields), site, []byte(host.NoObjection))
		if held := resident.Intercept(request("UserPromptSubmit", session, here), site) != nil; held != c.held {
			t.Errorf("%s: held is %t", session, held)
		}
	}
	site.Paused = true
	if answer := resident.Intercept(request("PostToolBatch", "held", here), site); string(answer) != host.NoObjection {
		t.Errorf("while paused the answer is %s", answer)
	}
}
