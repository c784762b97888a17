package copilot_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
	"github.com/tenter/tenter/internal/host/copilot"
)

var (
	adapter = copilot.New()
	allow   = adaptertest.Always(hook.Decision{})
)

func pre(tool string, args hook.JSON) *host.Request {
	return adaptertest.Request("preToolUse", `{"cwd":"/p","toolName":"`+tool+`","toolArgs":`+string(args)+`}`)
}

func TestRecordedPayloadsBecomeEventsAndGetNoObjection(t *testing.T) {
	const file = `"file_path":"/home/user/project/new.txt"`
	for name, want := range map[string]hook.JSON{
		"sessionStart":                 `{"host":"copilot","source":"new","initialPrompt":null}`,
		"userPromptSubmitted":          `{"prompt":"Run the demo ORIGPROMPT","cwd":"/home/user/project"}`,
		"userPromptSubmitted.subagent": `{"agent_name":"explore","session_id":"c9b4b95d-6877-46cd-93b7-ac374a1087b2"}`,
		"preToolUse":                   `{"tool_name":"Bash","host_tool_name":"bash","tool_input":{"command":"echo hello","description":"demo"}}`,
		"preToolUse.view":              `{"tool_name":"Read","tool_input":{"file_path":"/home/user/project/missing.txt"}}`,
		"preToolUse.create":            `{"tool_name":"Write","tool_input":{` + file + `,"content":"one\n"}}`,
		"preToolUse.edit":              `{"tool_name":"Edit","tool_input":{` + file + `,"old_string":"one","new_string":"two"}}`,
		"preToolUse.apply_patch":       `{"tool_name":"Write","host_tool_name":"apply_patch","tool_input":{` + file + `,"content":"one\n"}}`,
		"preToolUse.task":              `{"tool_name":"Agent","host_tool_name":"task"}`,
		"preToolUse.fs-read_text_file": `{"tool_name":"mcp__fs__read_text_file","tool_input":{"path":"/home/user/project/note.txt"}}`,
		"postToolUse":                  `{"tool_result":"hello\n<shellId: 0 completed with exit code 0>","tool_succeeded":true}`,
		"postToolUse.bash.failed":      `{"tool_succeeded":false}`,
		"postToolUse.apply_patch":      `{"tool_name":"Write","tool_result":"Added 1 file(s): /home/user/project/new.txt"}`,
		"postToolUseFailure":           `{"tool_name":"Read","error":"Path does not exist"}`,
		"errorOccurred":                `{"hook_event_name":"Error","error_context":"model_call","recoverable":true}`,
		"agentStop.subagent":           `{"final_output":"","agent_id":"7c5db16d-43ce-4f30-b489-3206cdd3cc3e"}`,
		"sessionEnd":                   `{"reason":"complete"}`,
	} {
		t.Run(name, func(t *testing.T) {
			o := adaptertest.Answer(t, adapter, adaptertest.Recorded(t, name), allow)
			adaptertest.WantFields(t, o.Events[0], want)
			if o.Reply != "{}" || o.Events[0].Subagent != strings.HasSuffix(name, "subagent") {
				t.Errorf("the reply is %s, and Subagent is %v", o.Reply, o.Events[0].Subagent)
			}
		})
	}
}

func TestRewriteGoesBackIntoCopilotsWords(t *testing.T) {
	r := pre("view", `{"path":"sub/../a","file_path":"/decoy","view_range":[1,12345678901234567890]}`)
	o := adaptertest.Answer(t, adapter, r, func(e *hook.Event) hook.Decision {
		return hook.Decision{Input: hook.JSON(strings.Replace(string(e.Input), "/p/a", "/p/b", 1))}
	})
	if got := o.Events[0].Input.Get("file_path").Str; got != "/p/a" {
		t.Errorf("the hook saw the path %q", got)
	}
	if want := `{"modifiedArgs":{"path":"/p/b","file_path":"/decoy","view_range":[1,12345678901234567890]}}`; string(o.Reply) != want {
		t.Errorf("the reply is %s, want %s", o.Reply, want)
	}
}

func TestOnlyTheLastLineGivesTheExitCode(t *testing.T) {
	for output, failed := range map[string]bool{
		"<shellId: 1 completed with exit code 1>\n<shellId: 2 completed with exit code 0>":  false,
		"<shellId: 1 completed with exit code 0>\n<shellId: 2 completed with exit code 10>": true,
		"still running": false,
	} {
		payload := `{"toolName":"bash","toolResult":{"textResultForLlm":` + hook.Text(output) + `}}`
		if e := adaptertest.Answer(t, adapter, adaptertest.Request("postToolUse", string(payload)), allow).Events[0]; e.Failed != failed {
			t.Errorf("%q: Failed is %v", output, e.Failed)
		}
	}
}

func TestMCPToolAnswersToEveryReadingOfItsName(t *testing.T) {
	r := pre("my-server-get-it", `{}`)
	names := adaptertest.Answer(t, adapter, r, allow).Events[0].ToolNames()
	for _, want := range []string{"mcp__my__server-get-it", "mcp__my-server__get-it", "get-it", "my-server_get-it", "my-server-get-it"} {
		if !slices.Contains(names, want) {
			t.Errorf("%q is not among %q", want, names)
		}
	}
	r.Env = map[string]string{"COPILOT_HOME": t.TempDir()}
	adaptertest.WriteFile(t, filepath.Join(r.Env["COPILOT_HOME"], "mcp-config.json"), `{"mcpServers":{"my-server":{}}}`)
	adaptertest.WantFields(t, adaptertest.Answer(t, adapter, r, allow).Events[0], `{"tool_name":"mcp__my-server__get-it"}`)
}

func TestNestedSubagentBelongsToTheUsersSession(t *testing.T) {
	a := copilot.New()
	for _, ids := range []string{`"sessionId":"child","parentAgentId":"main"`, `"sessionId":"grandchild","parentAgentId":"child"`} {
		r := adaptertest.Request("preToolUse", `{"toolName":"bash",`+ids+`}`)
		adaptertest.WantFields(t, adaptertest.Answer(t, a, r, allow).Events[0], `{"session_id":"main"}`)
	}
}

func TestWhatCopilotCannotDoShowsInTheRecordAndToTheUser(t *testing.T) {
	for payload, decision := range map[string]hook.Decision{
		"preToolUse":         {Approved: true},
		"postToolUseFailure": {Result: `"masked"`},
		"errorOccurred":      {Handling: hook.Abort},
	} {
		o := adaptertest.Answer(t, adapter, adaptertest.Recorded(t, payload), adaptertest.Always(decision))
		d := o.Recorded[0]
		want := `{"type":"progress","message":` + hook.Text(d.Notification) + "}\n{}"
		if d.Approved || d.Notification == "" || o.Reply != want {
			t.Errorf("%s: the record is %+v, and the reply %s", payload, d, o.Reply)
		}
	}
}

func TestBadRequestsAreNamedAndNeverJudged(t *testing.T) {
	for cause, r := range map[string]*host.Request{
		"unknown event":       adaptertest.Request("PreToolUse", `{}`),
		"truncated":           adaptertest.Request("preToolUse", `{"toolName":`),
		"toolName is missing": adaptertest.Request("preToolUse", `{}`),
		"prompt is missing":   adaptertest.Request("userPromptSubmitted", `{"prompt":1}`),
		"must be an object":   pre("bash", `"ls"`),
		"text of a patch":     pre("apply_patch", `[]`),
		"names no file":       prePatch("+x\n"),
		"more than 1000":      prePatch(strings.Repeat("*** Delete File: a\n", 1001)),
		"either context":      prePatch("*** Update File: a\n@@\n-x\n *** Add File: b\n"),
	} {
		if _, err := adapter.Answer(t.Context(), r, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want %q", err, cause)
		}
	}
}

func TestRefusalFailsClosedWhereItCan(t *testing.T) {
	for event, field := range map[string]string{
		"userPromptSubmitted": "reason",
		"preToolUse":          "permissionDecisionReason",
		"postToolUse":         "modifiedResult.textResultForLlm",
		"postToolUseFailure":  "message",
		"agentStop":           "message",
	} {
		reply := hook.JSON(adapter.Refuse(adaptertest.Request(event, "{broken"), "the cause"))
		if text := reply.Get(field).Str; !strings.Contains(text, "the cause") || !strings.Contains(text, "tenter pause") {
			t.Errorf("%s: the reply is %s", event, reply)
		}
	}
}
