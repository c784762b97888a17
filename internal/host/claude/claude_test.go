package claude_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
	"github.com/tenter/tenter/internal/host/claude"
	"github.com/tenter/tenter/internal/host/copilot"
)

var (
	adapter = claude.New()
	allow   = adaptertest.Always(hook.Decision{})
)

func post(tool, response string) *host.Request {
	return adaptertest.Request("PostToolUse", `{"tool_name":"`+tool+`","tool_input":{},"tool_response":`+response+`}`)
}

func TestRecordedPayloadsBecomeEventsAndGetNoObjection(t *testing.T) {
	for name, want := range map[string]hook.JSON{
		"SessionStart":                        `{"host":"claude","cwd":"/home/user/project","source":"startup","session_id":"5da06b8f-0bc8-441d-a52a-5ffda2dcdcc9"}`,
		"UserPromptSubmit":                    `{"prompt":"Run the demo ORIGPROMPT","permission_mode":"default"}`,
		"PreToolUse":                          `{"tool_name":"Bash","tool_input":{"command":"echo hello","description":"demo"},"tool_use_id":"toolu_call_0_0"}`,
		"PreToolUse.Agent":                    `{"tool_name":"Agent","agent_name":""}`,
		"PreToolUse.mcp__fs__read_text_file":  `{"tool_name":"mcp__fs__read_text_file"}`,
		"PostToolUse":                         `{"tool_result":"hello","tool_succeeded":true}`,
		"PostToolUse.Read":                    `{"tool_result":"two\n"}`,
		"PostToolUse.Agent":                   `{"tool_result":"SUB_ANSWER"}`,
		"PostToolUse.mcp__fs__read_text_file": `{"tool_result":"{\"content\":\"RAWRESULT\\n\"}"}`,
		"PostToolUseFailure":                  `{"error":"Exit code 1\ncat: missing.txt: No such file or directory"}`,
		"StopFailure":                         `{"hook_event_name":"Error","error":"API Error: 400 scripted failure","error_type":"unknown"}`,
		"Stop.active":                         `{"final_output":"FINAL_ANSWER done.","stop_hook_active":true}`,
		"SessionEnd":                          `{"reason":"other"}`,
	} {
		t.Run(name, func(t *testing.T) {
			o := adaptertest.Answer(t, adapter, adaptertest.Recorded(t, name), allow)
			adaptertest.WantFields(t, o.Events[0], want)
			if o.Reply != "{}" {
				t.Errorf("the reply is %s", o.Reply)
			}
		})
	}
}

func TestAgentAndProjectComeFromTheVariablesOrThePayload(t *testing.T) {
	r := adaptertest.Request("PreToolUse", `{"tool_name":"Bash","cwd":"/p/sub","agent_type":"reviewer"}`)
	e := adaptertest.Answer(t, adapter, r, allow).Events[0]
	if e.Agent != "reviewer" || e.Subagent || e.Caller.ProjectDir != "/p/sub" {
		t.Errorf("the event is %+v", e)
	}
	r = adaptertest.Request("PreToolUse", `{"tool_name":"Bash","cwd":"/p/sub","agent_type":"reviewer","agent_id":"a1"}`)
	r.Env = map[string]string{"TENTER_AGENT": "mine", "CLAUDE_PROJECT_DIR": "/p", "PATH": "/bin"}
	e = adaptertest.Answer(t, adapter, r, allow).Events[0]
	if e.Agent != "mine" || !e.Subagent || e.Caller != (hook.Caller{Local: true, Path: "/bin", ProjectDir: "/p"}) {
		t.Errorf("the event is %+v", e)
	}
}

func TestMonitorsCommandIsJudgedAsBash(t *testing.T) {
	r := adaptertest.Request("PreToolUse", `{"tool_name":"Monitor","tool_input":{"command":"x","n":12345678901234567890}}`)
	adaptertest.WantFields(t, adaptertest.Answer(t, adapter, r, allow).Events[0],
		`{"tool_name":"Bash","host_tool_name":"Monitor","tool_input":{"command":"x","n":12345678901234567890}}`)
}

func TestDecisionsBecomeReplies(t *testing.T) {
	trace := []hook.Trace{{Name: "h", Outcome: hook.Block}}
	for _, c := range []struct {
		payload  string
		decision hook.Decision
		want     hook.JSON
	}{
		{
			"PreToolUse", hook.Decision{Verdict: hook.Block, Reason: "no", Hooks: trace},
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no\n(Tenter hook \"h\")"}}`,
		}, {
			"PreToolUse", hook.Decision{Input: `{"n":12345678901234567890}`},
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"n":12345678901234567890}}}`,
		}, {
			"PreToolUse", hook.Decision{Approved: true},
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`,
		}, {
			"UserPromptSubmit", hook.Decision{Prompt: "Run the demo ORIGPROMPT"}, `{}`,
		}, {
			"Stop.active", hook.Decision{Verdict: hook.Block, Reason: "more", Notification: "note"},
			`{"decision":"block","reason":"more","systemMessage":"note"}`,
		},
	} {
		got := adaptertest.Answer(t, adapter, adaptertest.Recorded(t, c.payload), adaptertest.Always(c.decision)).Reply
		if !got.Equal(c.want) {
			t.Errorf("%s: the reply is %s, want %s", c.payload, got, c.want)
		}
	}
}

func TestWhatClaudeCannotDoShowsInTheRecord(t *testing.T) {
	for _, c := range []struct {
		payload  string
		decision hook.Decision
		verdict  hook.Verdict
		notice   string
	}{
		{"UserPromptSubmit", hook.Decision{Prompt: "masked"}, hook.Block, "cannot rewrite a prompt"},
		{"PostToolUse.Edit", hook.Decision{Result: `"text"`}, hook.Block, "own shape"},
		{"PostToolUseFailure", hook.Decision{Result: `"masked"`}, hook.Allow, "has stopped the conversation"},
		{"StopFailure", hook.Decision{Handling: hook.Retry}, hook.Allow, "asked to retry"},
	} {
		d := adaptertest.Answer(t, adapter, adaptertest.Recorded(t, c.payload), adaptertest.Always(c.decision)).Recorded[0]
		if d.Verdict != c.verdict || !strings.Contains(d.Notification, c.notice) {
			t.Errorf("%s: the record is %+v", c.payload, d)
		}
	}
}

func TestReplacementTakesTheToolsShape(t *testing.T) {
	const (
		bash   = `{"stdout":"old","stderr":"old","interrupted":true,"gitOperation":{"push":{"branch":"old"}}}`
		masked = `{"stdout":"new","stderr":"","interrupted":true,"isImage":false}`
		mixed  = `[{"type":"text","text":"old"},{"type":"image","data":"AA"}]`
	)
	for _, c := range []struct {
		tool, response string
		result, want   hook.JSON
	}{
		{"Bash", bash, `"new"`, masked},
		{"Bash", bash, `{"stdout":"new"}`, masked},
		{"mcp__a__b", mixed, `{"n":1}`, `"{\"n\":1}"`},
		{"mcp__a__b", mixed, `[{"text":"new","type":"text"},{"type":"image","data":"AA"}]`, `[{"text":"new","type":"text"},{"type":"image","data":"AA"}]`},
		{"Other", `{"a":["old"],"ok":true}`, `{"ok":false,"a":["new"]}`, `{"ok":false,"a":["new"]}`},
		{"Other", `{"a":["old"],"n":7}`, `{"b":["new"],"n":7}`, `{"a":[],"n":0}`},
		{"Other", `{"status":"done","a":"old"}`, `{"status":"new","a":"new"}`, `{"status":"done","a":""}`},
		{"Other", `{"status":"Old text."}`, `"new"`, `{"status":""}`},
	} {
		reply := adaptertest.Answer(t, adapter, post(c.tool, c.response), adaptertest.Always(hook.Decision{Result: c.result})).Reply
		if got := hook.JSON(reply.Get("hookSpecificOutput.updatedToolOutput").Raw); !got.Equal(c.want) {
			t.Errorf("%s with %s became %s, want %s", c.tool, c.result, got, c.want)
		}
	}
}

func TestBadRequestsAreNamedAndNeverJudged(t *testing.T) {
	for _, c := range [][3]string{
		{"Notification", `{}`, "unknown event"},
		{"PreToolUse", `{"tool_name":"Ba`, "truncated"},
		{"PreToolUse", `{}`, "tool_name is missing"},
		{"PreToolUse", `{"tool_name":"Bash","tool_input":1}`, "tool_input must be an object"},
		{"PreToolUse", `{"hook_event_name":"Stop"}`, "not for PreToolUse"},
		{"UserPromptSubmit", `{}`, "prompt is missing"},
	} {
		_, err := adapter.Answer(t.Context(), adaptertest.Request(c[0], c[1]), nil)
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: the error is %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestRefusalFailsClosedWhereItCan(t *testing.T) {
	for name, field := range map[string]string{
		"UserPromptSubmit":   "reason",
		"PreToolUse":         "hookSpecificOutput.permissionDecisionReason",
		"PostToolUse":        "hookSpecificOutput.updatedToolOutput.stdout",
		"PostToolUse.Read":   "hookSpecificOutput.updatedToolOutput.file.content",
		"PostToolUse.Write":  "reason",
		"PostToolUseFailure": "systemMessage",
		"Stop.active":        "systemMessage",
	} {
		reply := hook.JSON(adapter.Refuse(adaptertest.Recorded(t, name), "the cause"))
		if text := reply.Get(field).Str; !strings.Contains(text, "the cause") || !strings.Contains(text, "tenter pause") {
			t.Errorf("%s: the reply is %s", name, reply)
		}
	}
}

func TestRefusalOfABrokenResultStillReplacesIt(t *testing.T) {
	whole := string(adaptertest.Recorded(t, "PostToolUse.Edit").Payload)
	rapid.Check(t, func(t *rapid.T) {
		cut := rapid.IntRange(0, len(whole)).Draw(t, "cut")
		junk := rapid.StringOf(rapid.RuneFrom([]rune(`{}[]":,\1t `))).Draw(t, "junk")
		reply, err := hook.ParseObject(adapter.Refuse(adaptertest.Request("PostToolUse", whole[:cut]+junk), "cause"))
		if err != nil || !reply.Get("hookSpecificOutput.updatedToolOutput").Exists() {
			t.Fatalf("the reply is %s (%v)", reply, err)
		}
	})
}

func TestRefusalOfADeepResultIsQuick(t *testing.T) {
	r, start := post("Other", strings.Repeat(`{"a":`, 1<<20)), time.Now()
	_, err := hook.ParseObject(adapter.Refuse(r, "too deep"))
	if took := time.Since(start); err != nil || took > 10*time.Second {
		t.Errorf("it took %v (%v)", took, err)
	}
}

func TestCopilotsPayloadIsJudgedOnlyWhereCopilotsOwnEntryIsMissing(t *testing.T) {
	home := t.TempDir()
	guest := adaptertest.Request("PreToolUse",
		`{"hook_event_name":"PreToolUse","timestamp":"2027-01-04T11:29:12.651Z","tool_name":"Read","tool_input":{"path":"/a"}}`)
	own := adaptertest.Recorded(t, "Stop.active")
	guest.Env = map[string]string{"HOME": home}
	own.Env = guest.Env

	adaptertest.WantFields(t, adaptertest.Answer(t, adapter, guest, allow).Events[0],
		`{"host":"copilot","host_tool_name":"view","tool_input":{"file_path":"/a"}}`)
	if reply := hook.JSON(adapter.Refuse(guest, "cause")); reply.Get("permissionDecision").Str != "deny" {
		t.Errorf("the refusal is %s", reply)
	}

	adaptertest.Apply(t, copilot.New().Install, adaptertest.Machine(home, "/bin/tenter-hook"))
	if o := adaptertest.Answer(t, adapter, guest, allow); len(o.Events) > 0 || o.Reply != "{}" {
		t.Errorf("%d events were judged, and the reply is %s", len(o.Events), o.Reply)
	}
	adaptertest.WantFields(t, adaptertest.Answer(t, adapter, own, allow).Events[0], `{"host":"claude"}`)
}

func BenchmarkAnswer(b *testing.B) {
	for name, r := range map[string]*host.Request{
		"call":          adaptertest.Recorded(b, "PreToolUse"),
		"30 MiB result": post("Bash", `{"stdout":"`+strings.Repeat(`filler\n`, 30<<20/8)+`"}`),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				adaptertest.Answer(b, adapter, r, allow)
			}
		})
	}
}
