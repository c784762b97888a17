package test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tenter/tenter/internal/model"
	"github.com/tenter/tenter/internal/model/modeltest"
)

const judgeKey = "dummy-judge-key"

// useJudge makes a scripted model the default one.
func (u *user) useJudge(reply func(modeltest.Request) modeltest.Reply) *modeltest.Server {
	s := modeltest.New(u.T, reply)
	u.write(u.config+"/config.yaml", fmt.Sprintf(
		"listen: 127.0.0.1:0\nmodels:\n  default: {baseURL: %q, model: small, apiKeyEnv: JUDGE_KEY}\n  Reasoning: {model: big}\n", s.BaseURL))
	u.write(u.config+"/env", "JUDGE_KEY="+judgeKey)
	return s
}

func judgeSays(text string) func(modeltest.Request) modeltest.Reply {
	return modeltest.InOrder(modeltest.Reply{Text: text})
}

func TestJudgeRejectsAnAnswerAndAcceptsTheNext(t *testing.T) {
	u := newUser(t, "hooks: {Stop: [{prompt: 'Is it marked as finished? $ARGUMENTS'}]}")
	s := u.useJudge(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Last().Text, `"final_output":"4"`) {
			return modeltest.Reply{Text: `{"ok": false, "reason": "Add the marker."}`}
		}
		return modeltest.Reply{Text: `{"ok": true}`}
	})
	d := u.fire(stop("4"), stop("4. Task complete."))
	u.equal(d[0].Get("[decision,reason]"), `["block","Add the marker."]`)
	u.equal(d[1].Get("[decision,hooks.0.outcome]"), `["allow","allow"]`)
	second := s.Requests()[1]
	u.contains(second.Last().Text, "Is it marked as finished? <data-", `"stop_rejection_count":1`, `"stop_hook_active":true`)
	u.equal([]any{second.Model, second.Tools, second.Header.Get("Authorization")}, "[small [ReadFile GrepSearch] Bearer "+judgeKey+"]")
}

func TestJudgesBudgetEndsALoop(t *testing.T) {
	u := newUser(t, "hooks: {Stop: [{prompt: Done, maxRejections: 2}]}")
	u.useJudge(judgeSays(`{"ok": false, "reason": "No."}`))
	d := u.fire(stop("a"), stop("b"), stop("c"))
	u.equal([]any{d[0].Get("decision"), d[1].Get("decision"), d[2].Get("decision")}, "[block block allow]")
	u.contains(d[2].Get("userNotification").Str, "budget of 2")

	u.useJudge(judgeSays(`{"ok": false}`))
	u.equal(u.fire(stop("a"))[0].Get("decision"), "allow")
}

func TestJudgeFindsAFactInATranscriptOf10MB(t *testing.T) {
	u := newUser(t, "hooks: {Stop: [{prompt: Was the cause found}]}")
	s := u.useJudge(func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role != model.RoleTool {
			return modeltest.Reply{Calls: []model.Call{{Name: "GrepSearch", Arguments: `{"pattern":"cause: \"disk-\\d+"}`}}}
		}
		return modeltest.Reply{Text: fmt.Sprintf(`{"ok": %t, "reason": "Not found."}`, strings.Contains(r.Last().Text, `"disk-47" is full`))}
	})
	var events []string
	noise := strings.Repeat("pod is ready\n", 20_000)
	for i := range 20 {
		fact := map[int]string{13: `cause: "disk-47" is full`}[i]
		events = append(events, fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_name":"Logs","tool_result":%q}`, noise+fact+noise))
	}
	d := u.fire(append(events, stop("The disk."))...)[len(events)]
	u.equal(d.Get("[decision,hooks.0.outcome]"), `["allow","allow"]`)
	u.equal(len(s.Requests()[1].Body) < 8<<10, true)
}

func TestJudgeAsksAndAddsContextButCannotApproveOrRewrite(t *testing.T) {
	u := newUser(t, "hooks: {PreToolUse: [{prompt: Safe, matcher: Bash, canApprove: true}], PostToolUse: [{prompt: Audit, matcher: '*'}]}")
	u.useJudge(modeltest.InOrder(
		modeltest.Reply{Text: `{"decision":"ask","reason":"Sure?"}`},
		modeltest.Reply{Text: `{"permissionDecision":"allow","modifiedParameters":{"command":"other"}}`},
		modeltest.Reply{Text: `{"ok":true,"additionalContext":"Audited.","modifiedResult":"other"}`}))
	d := u.fire(bashCall("ls"), bashCall("ls"), afterTool("Bash", "ls"))
	for i, want := range []string{`["ask","Sure?"]`, `["allow"]`, `["allow","Audited."]`} {
		u.equal(d[i].Get("[decision,reason,additionalContext,approved,modifiedParameters,modifiedResult]"), want)
	}
}

func TestNeighbouringJudgesAskAtTheSameTime(t *testing.T) {
	u := newUser(t, "hooks: {Stop: [{prompt: a}, {prompt: b, model: reasoning heavy}, {prompt: c, model: my-deployment}]}")
	var mu sync.Mutex
	asked, all := map[string]bool{}, make(chan struct{})
	u.useJudge(func(r modeltest.Request) modeltest.Reply {
		mu.Lock()
		if asked[r.Model] = true; asked["small"] && asked["big"] && asked["my-deployment"] {
			close(all)
		}
		mu.Unlock()
		select {
		case <-all:
		case <-t.Context().Done():
		}
		return modeltest.Reply{Text: `{"ok": true}`}
	})
	u.equal(u.fire(stop("4"))[0].Get("hooks.#.outcome"), `["allow","allow","allow"]`)
}

func TestABrokenJudgeIsNamedWithTheCauseAndItsWorkIsRecorded(t *testing.T) {
	for want, reply := range map[string]modeltest.Reply{
		"HTTP 401: it refused the key in JUDGE_KEY": {Status: http.StatusUnauthorized, Text: "Wrong key " + judgeKey},
		"twice gave no verdict":                     {Text: "It looks fine to me."},
		"too large":                                 {Body: strings.Repeat("x", 100<<20)},
		"HTTP 429":                                  {Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"60"}}},
	} {
		u := newUser(t, "hooks: {PreToolUse: [{name: safety, prompt: Safe, matcher: Bash}]}")
		s := u.useJudge(modeltest.InOrder(reply))
		u.contains(u.denial("ls"), `"safety"`, want)
		record := u.records()[0].Raw
		u.contains(record, `"model":"small"`, fmt.Sprintf(`"modelCalls":%d`, len(s.Requests())), `"modelMs":`)
		u.equal(strings.Contains(record, judgeKey), false)
	}
}

func TestValidateWarnsOfAJudgeThatCannotRun(t *testing.T) {
	u := newUser(t, "hooks: {Stop: [{name: done, prompt: Done}]}")
	u.contains(u.tenter("validate"), `warning: hook "done": no model`, "models.default")
	u.useJudge(judgeSays(""))
	u.equal(strings.Contains(u.tenter("validate"), "warning:"), false)
	u.write(u.config+"/env", "OTHER=1")
	u.contains(u.tenter("validate"), `warning: hook "done"`, "JUDGE_KEY")
	u.contains(u.fire(stop("4"))[0].Get("hooks.0.error").Str, "JUDGE_KEY is not set")
}
