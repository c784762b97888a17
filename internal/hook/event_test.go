package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/testenv"
)

func parse(t *testing.T, text string) *hook.Event {
	t.Helper()
	e, err := hook.ParseEvent([]byte(text))
	testenv.Check(t, err)
	return e
}

// seen is the event as a hook reads it.
func seen(t *testing.T, e *hook.Event) hook.JSON {
	t.Helper()
	object, err := hook.ParseObject(e.Encode("/transcript"))
	testenv.Check(t, err)
	return object
}

func TestHooksSeeOneFlatObject(t *testing.T) {
	for event, fields := range map[string]map[string]string{
		`{"hook_event_name": "Start", "thread_id": "t1", "session_id": "", "host": "x", "execution_summary": "/etc/hosts"}`: {
			"hook_event_name": `"SessionStart"`, "session_id": `"t1"`, "thread_id": `"t1"`, "metadata.channel": `"x"`,
			"execution_summary": `"/transcript"`, "transcript_path": `"/transcript"`, "tool_name": "",
		},
		`{"hook_event_name": "PreTool", "tool_name": "T", "tool_input": {"z":12345678901234567890,"a":1.0}, "own": [1]}`: {
			"tool_input": `{"z":12345678901234567890,"a":1.0}`, "host_tool_name": `"T"`, "own": `[1]`,
		},
		`{"hook_event_name": "PreToolUse", "tool_name": "T", "tool_input": "{\"a\":1}", "current_turn": "4"}`: {
			"tool_input": `{"a":1}`, "current_turn": "4",
		},
		`{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": null, "tool_result": "4"}`: {
			"tool_input": `{}`, "tool_result": `"4"`, "tool_succeeded": "true", "tool_response.stdout": `"4"`,
		},
		`{"hook_event_name": "PostToolUse", "tool_name": "T", "tool_response": {"a":1}}`: {
			"tool_result": `{"a":1}`, "tool_response": `{"a":1}`,
		},
		`{"hook_event_name": "ErrorOccurred", "error": {"code":7}, "metadata": {"userId": "u", "team": 1}}`: {
			"error": `"{\"code\":7}"`, "recoverable": "false", "metadata.userId": `"u"`, "metadata.team": "1",
		},
		`{"hook_event_name": "Stop", "final_output": "cut \ud83d"}`: {
			"last_assistant_message": "\"cut \ufffd\"", "stop_hook_active": "false", "stop_rejection_count": "0",
		},
	} {
		object := seen(t, parse(t, event))
		for path, want := range fields {
			if got := object.Get(path).Raw; got != want {
				t.Errorf("%s: %s is %s; want %s", event, path, got, want)
			}
		}
	}
}

func nested(levels int) string {
	return `{"hook_event_name":"Stop","a":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + `}`
}

func sized(size int) string {
	const start, end = `{"hook_event_name":"Stop","final_output":"`, `"}`
	return start + strings.Repeat("x", size-len(start)-len(end)) + end
}

func TestBadEventsAreRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct{ event, want string }{
		{"", "the input is empty"},
		{`{"hook_event_name": "Stop", "final_output": "a`, "truncated"},
		{`{"hook_event_name": Stop}`, "malformed at byte 20"},
		{`{"hook_event_name": "Stop"} {}`, "more text follows"},
		{`{"tool_input": {"command": "a", "command": "b"}}`, "duplicate"},
		{`["Stop"]`, "not an object"},
		{`{}`, "hook_event_name is missing"},
		{`{"hook_event_name": "stop"}`, `unknown event "stop"`},
		{`{"hook_event_name": "PreToolUse"}`, "tool_name is missing"},
		{`{"hook_event_name": "PreToolUse", "tool_name": "T", "tool_input": "ls"}`, "tool_input must be an object"},
		{`{"hook_event_name": "UserPromptSubmit", "prompt": ["a"]}`, "prompt must be a string"},
		{`{"hook_event_name": "Stop", "max_turns": -1}`, "max_turns must be a whole number"},
		{`{"hook_event_name": "Stop", "max_turns": "NaN"}`, "max_turns must be a whole number"},
		{nested(hook.MaxEventDepth + 1), "more than 200 levels"},
		{strings.Repeat("[", 1<<20), "more than 200 levels"},
		{sized(hook.MaxEventBytes + 1), "larger than 32 MiB"},
	} {
		_, err := hook.ParseEvent([]byte(c.event))
		testenv.WantError(t, err, c.want)
	}
}

func TestEventsAtTheLimitsAreTaken(t *testing.T) {
	testenv.Same(t, len(parse(t, nested(hook.MaxEventDepth)).Extra), 1)
	testenv.Same(t, len(parse(t, sized(hook.MaxEventBytes)).FinalOutput), hook.MaxEventBytes-44)
}

// Work that was quadratic in the number of keys would not finish.
func TestAnEventWithVeryManyKeysPassesThrough(t *testing.T) {
	const count = 200_000
	var keys strings.Builder
	for i := range count {
		fmt.Fprintf(&keys, `"k%d":%d,`, i, i)
	}
	object := seen(t, parse(t, `{`+keys.String()+`"metadata":{`+keys.String()+`"z":0},"hook_event_name":"Stop"}`))
	testenv.Same(t, object.Get("k199999").Int()+object.Get("metadata.k199999").Int(), 2*(count-1))
}

func TestAFaultyEventKeepsItsMomentForTheRefusal(t *testing.T) {
	e, err := hook.ParseEvent([]byte(`{"hook_event_name": "PreToolUse", "tool_name": []}`))
	testenv.WantError(t, err, "tool_name must be a string")
	testenv.Same(t, e.Moment.Name, "PreToolUse")
}

func TestARewrittenResultLeavesNoCopyForLaterHooks(t *testing.T) {
	e := parse(t, `{"hook_event_name": "PostToolUse", "tool_name": "T", "tool_response": "private"}`)
	e.SetResult(`"masked"`)
	testenv.Same(t, strings.Contains(string(seen(t, e)), "private"), false)
	testenv.Same(t, e.Replaced, []string{"private"})
}

func TestAToolHasEveryNameThatAMatcherMayUse(t *testing.T) {
	shell := hook.Event{Tool: "Bash", HostTool: "bash"}
	testenv.Same(t, shell.ToolNames(), []string{"Bash", "bash", "ExecuteShellCommand", "RunShellCommand", "RunInTerminal"})
	mcp := hook.Event{Tool: "mcp__travel__Book"}
	testenv.Same(t, mcp.ToolNames(), []string{"mcp__travel__Book", "Book", "travel_Book"})
}

func TestJSONEqualityIgnoresOnlySpelling(t *testing.T) {
	const value hook.JSON = `{"a":"x","n":9007199254740993}`
	testenv.Same(t, value.Equal(`{ "n": 9007199254740993, "a": "\u0078" }`), true)
	testenv.Same(t, value.Equal(`{"a":"x","n":9007199254740992}`), false)
}
