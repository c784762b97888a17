package test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// flow is a service on loopback that keeps what it was sent.
type flow struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
	bodies   []string
}

func newFlow(t *testing.T, answer http.HandlerFunc) *flow {
	f := &flow{}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		f.requests, f.bodies = append(f.requests, r), append(f.bodies, string(body))
		f.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

func (f *flow) received() ([]*http.Request, []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests, f.bodies
}

func flowSays(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func flowHangs(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// studioUser has one of the examples as their hooks.
func studioUser(t *testing.T, example string) *user {
	u := newUser(t, "")
	u.must(os.CopyFS(u.config+"/hooks", os.DirFS(filepath.Join("..", "examples", example))))
	return u
}

func studioEvent(name, agent, userID, fields string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"agent_name":%q,"metadata":{"userAadObjectId":%q}%s}`, name, agent, userID, fields)
}

func TestAProfileBecomesContextAndAnUnknownUserGetsNone(t *testing.T) {
	u := studioUser(t, "hr-agent")
	start := func(id string) string { return studioEvent("SessionStart", "hr-agent", id, "") }
	d := u.fire(start("00000000-0000-0000-0000-000000000001"), start("00000000-0000-0000-0000-00000000000A"), start("nobody"), start(""))
	u.equal(d[0].Get("additionalContext"),
		"Employee profile\nCountry: Greece\nEmployment category: Full-time\nPreferred language: Greek\nOnboarding stage: First week")
	u.contains(d[1].Get("additionalContext").Str, "Country: Korea, Republic of")
	for _, unknown := range d[2:] {
		u.equal(unknown.Get("[decision,additionalContext,userNotification]"), `["allow"]`)
		u.contains(unknown.Get("hooks.0.work.steps.#.note").Raw, "rows found: 0", "No profile has this user's id.")
	}
}

func proposedFlight(userID, quote, price, currency string) string {
	return studioEvent("PreToolUse", "travel-agent", userID,
		fmt.Sprintf(`,"tool_name":"BookFlight","tool_input":{"quoteId":%q,"totalMinorUnits":%s,"currency":%q}`, quote, price, currency))
}

const (
	policyOf500 = `{"limitMinorUnits":50000,"currency":"USD"}`
	unverified  = "needs a verified travel policy"
)

func TestABookingIsHeldToThePolicy(t *testing.T) {
	policies := newFlow(t, flowSays(200, `{"policies":[`+policyOf500+`]}`))
	u := studioUser(t, "travel-agent")
	u.write(u.config+"/env", "TRAVEL_SERVICE_URL="+policies.URL)
	for event, reason := range map[string]string{
		proposedFlight("u1", "q", `65000`, "USD"):                "65000 cents is over the limit of 50000",
		proposedFlight("u1", "q", `"65000"`, "USD"):              "65000 cents is over the limit of 50000",
		proposedFlight("u1", "q", `50001`, "USD"):                "over the limit",
		proposedFlight("u1", "q", `50000`, "USD"):                "",
		proposedFlight("u1", "q", `"50000"`, "USD"):              "",
		proposedFlight("u1", "q", `50000.5`, "USD"):              unverified,
		proposedFlight("u1", "q", `0`, "USD"):                    unverified,
		proposedFlight("u1", "q", `"-5"`, "USD"):                 unverified,
		proposedFlight("u1", "q", `null`, "USD"):                 unverified,
		proposedFlight("u1", "q", `99999999999999999999`, "USD"): unverified,
		proposedFlight("u1", "q", `100`, "EUR"):                  unverified,
		proposedFlight("u1", " ", `100`, "USD"):                  unverified,
		proposedFlight("", "q", `100`, "USD"):                    unverified,
	} {
		d := u.fire(event)[0]
		u.equal(d.Get("hooks.0.outcome"), map[bool]string{true: "allow", false: "block"}[reason == ""])
		u.contains(d.Get("reason").Str, reason)
	}
	requests, _ := policies.received()
	for _, r := range requests {
		u.equal(r.Method+" "+r.RequestURI, "GET /policies?user=u1")
	}
}

func TestABookingIsDeniedWithoutOneSoundPolicy(t *testing.T) {
	for cause, answer := range map[string]http.HandlerFunc{
		"connection refused":        nil,
		"did not answer within 3 s": flowHangs,
		"answered 503":              flowSays(503, ""),
		"== 1` is false":            flowSays(200, `{"policies":[`+policyOf500+`,`+policyOf500+`]}`),
		"no such key":               flowSays(200, `{}`),
		"minimum 0":                 flowSays(200, `{"policies":[{"limitMinorUnits":-1,"currency":"USD"}]}`),
		"currency` is false":        flowSays(200, `{"policies":[{"limitMinorUnits":50000,"currency":"EUR"}]}`),
	} {
		policies := newFlow(t, answer)
		if answer == nil {
			policies.Close()
		}
		u := studioUser(t, "travel-agent")
		u.write(u.config+"/env", "TRAVEL_SERVICE_URL="+policies.URL)
		d := u.fire(proposedFlight("u1", "q", "100", "USD"))[0]
		u.contains(d.Get("[hooks.0.outcome,reason]").Raw, `"block"`, unverified)
		u.contains(d.Get("hooks.0.work.steps.#.error").Raw, cause)
	}
}

func TestWorkflowsShapeResultsFailuresAndErrors(t *testing.T) {
	u := studioUser(t, "tool-outcomes")
	const order = `{"orderId":123456789012345678901234567890,"status":"packing","internalNote":"x"}`
	const approved = `"modifiedResult":{"orderId":123456789012345678901234567890,"status":"packing"},`
	for _, c := range []struct{ event, fields, want string }{
		{"PostToolUse", `"tool_result":` + order, approved},
		{"PostToolUse", fmt.Sprintf(`"tool_result":%q`, order), approved},
		{"PostToolUse", `"tool_result":"internal prose"`, `{"decision":"block"`},
		{"PostToolUseFailure", `"error":"503 Service Unavailable"`, "GetOrder failed for a temporary reason"},
		{"PostToolUseFailure", `"error":"No order has that id."`, "Do not repeat this call"},
		{"Error", `"error_context":"model_call","recoverable":true`, `"errorHandling":"retry","retryCount":2,"userNotification"`},
		{"Error", `"error_context":"user_input","recoverable":true`, `"errorHandling":"skip"`},
		{"Error", `"error_context":"model_call","recoverable":false`, `"errorHandling":"abort"`},
	} {
		u.contains(u.fire(studioEvent(c.event, "tool-outcomes", "", `,"tool_name":"GetOrder",`+c.fields))[0].Raw, c.want)
	}
}

func TestAnHTTPHookPostsStudiosShapeOnOneConnection(t *testing.T) {
	f := newFlow(t, flowSays(200, `{"additionalContext":""}`))
	const tool = `,"tool_name":"T","tool_input":{"n":9007199254740993}`
	const sentTool = `"toolName":"T","parameters":{"n":9007199254740993}`
	cases := []struct{ event, fields, name, inputs string }{
		{"SessionStart", "", "SessionStart", ""},
		{"UserPromptSubmit", `,"prompt":"a \"b\""`, "UserPromptSubmitted", `"prompt":"a \"b\""`},
		{"PreToolUse", tool, "PreTool", sentTool},
		{"PostToolUse", tool + `,"tool_result":"r"`, "PostTool", sentTool + `,"result":"r"`},
		{"PostToolUseFailure", tool + `,"error":"e"`, "PostToolUseFailure", sentTool + `,"error":"e"`},
		{"Error", `,"error":"e","error_context":"system"`, "Error", `"error":"e","errorContext":"system","recoverable":false`},
		{"Stop", `,"final_output":"4"`, "Stop", `"finalOutput":"4","stopHookActive":false,"stopRejectionCount":0`},
		{"SessionEnd", `,"reason":"done"`, "SessionEnd", `"reason":"done"`},
	}
	hooks, events := "hooks:\n", []string{}
	for _, c := range cases {
		hooks += fmt.Sprintf("  %s: [{url: '%s/run?v=1', headers: {X-Team: ops}}]\n", c.event, f.URL)
		events = append(events, studioEvent(c.event, "a", "u1", c.fields))
	}
	u := newUser(t, hooks)
	u.fire(events...)
	requests, bodies := f.received()
	for i, c := range cases {
		u.contains(bodies[i], `{"event":"`+c.name+`","timestamp":"2`, `"userAadObjectId":"u1"`, `"agentName":"a"`, c.inputs+"}")
		r := requests[i]
		u.equal([]string{r.Method, r.RequestURI, r.Header.Get("Content-Type"), r.Header.Get("X-Team"), r.RemoteAddr},
			[]string{"POST", "/run?v=1", "application/json", "ops", requests[0].RemoteAddr})
	}
}

func TestWhatAnHTTPHookMakesOfEachReply(t *testing.T) {
	elsewhere := newFlow(t, flowSays(200, ""))
	located := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere.URL+"?sig=hidden-signature")
			w.WriteHeader(status)
		}
	}
	flood := func(w http.ResponseWriter, _ *http.Request) {
		for range 100 {
			fmt.Fprint(w, strings.Repeat("x", 1<<20))
		}
	}
	for _, c := range []struct {
		answer        http.HandlerFunc
		outcome, want string
	}{
		{flowSays(200, `{"permissionDecision":"deny","permissionDecisionReason":"why"}`), "block", `"reason":"why"`},
		{flowSays(200, `{"permissionDecision":"","modifiedParameters":"{\"a\":1}"}`), "allow", `"modifiedParameters":{"a":1}`},
		{flowSays(204, ""), "allow", `{"decision":"allow","hooks"`},
		{flowSays(202, ""), "allow", "Give the flow a Response action"},
		{located(202), "failed", "asynchronous"},
		{located(307), "failed", "redirects are not followed"},
		{flowSays(401, `{"ok":true}`), "failed", "answered 401 Unauthorized"},
		{flowSays(200, "Looks fine."), "failed", "not a JSON object"},
		{flood, "failed", "larger than 32 MiB"},
		{flowHangs, "failed", "timed out"},
	} {
		url := strings.Replace(newFlow(t, c.answer).URL, "//", "//hidden-user:hidden-word@", 1) + "/?sig=hidden-signature"
		timeout := map[bool]int{true: 1, false: 30}[c.want == "timed out"]
		u := newUser(t, fmt.Sprintf("hooks: {PreToolUse: [{name: flow, type: http, url: %q, timeout: %d}]}", url, timeout))
		d := u.fire(bashCall("ls"))[0]
		u.equal(d.Get("hooks.0.outcome"), c.outcome)
		u.contains(d.Raw, c.want)
		if c.outcome == "failed" {
			u.contains(d.Get("reason").Str, `hook "flow" failed`)
		}
		u.equal(strings.Contains(d.Raw+u.tenter("list"), "hidden"), false)
	}
	if requests, _ := elsewhere.received(); len(requests) > 0 {
		t.Error("a call went to another origin")
	}
}

func TestACredentialIsSentButNeverShownOrStored(t *testing.T) {
	for auth, want := range map[string]string{
		"type: bearer":                "Bearer hidden/two",
		"type: header, header: X-Key": "hidden/two",
		"type: basic, username: u":    "Basic dTpoaWRkZW4vdHdv",
	} {
		sent := func(r *http.Request) string { return r.Header.Get("Authorization") + r.Header.Get("X-Key") }
		f := newFlow(t, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"ok":false,"reason":"echo %s"}`, strings.ReplaceAll(sent(r), "/", `\/`))
		})
		u := newUser(t, fmt.Sprintf("hooks: {PreToolUse: [{connection: c, url: /run}]}\n---\n"+
			"{kind: Connection, name: c, baseURL: '%s/v1/', auth: {%s, file: ../key}}", f.URL, auth))
		shown := ""
		for _, key := range []string{"hidden/one", "hidden/two"} {
			u.write(u.config+"/key", key+"\r\n")
			shown += u.denial("echo " + key)
		}
		requests, _ := f.received()
		u.equal(requests[1].RequestURI+" "+sent(requests[1]), "/v1/run "+want)
		shown += u.tenter("log", "--json")
		u.contains(shown, "[scrubbed]")
		u.equal(strings.Contains(shown, "hidden") || strings.Contains(shown, "dTpo"), false)
	}
}

func TestARemovedWorkflowFailsOnlyItsHook(t *testing.T) {
	u := newUser(t, denyRule("forbidden")+"    - {name: checked, workflow: check, when: \"tool_input.command == 'check'\"}\n")
	file := u.write(u.config+"/hooks/check.yaml", "{kind: Workflow, name: check, steps: [{name: pass, respond: {}}]}")
	u.equal(u.denial("check"), "")
	u.contains(u.tenter("log", "--json"), `"name":"pass","kind":"respond"`)
	u.must(os.Remove(file))
	u.contains(u.denial("check"), `hook "checked" failed`, `there is no workflow named "check"`)
	u.contains(u.denial("forbidden"), "The rule forbids")
	u.equal(u.denial("ls"), "")
}

func TestBrokenReferencesAreFoundAcrossFiles(t *testing.T) {
	for step, want := range map[string]string{
		`require: metdata.userId != ""`:                         "there is no value named metdata\n  fix: Write metadata.",
		`require: prompt != ""`:                                 "it reads prompt, which PreToolUse does not have",
		`respond: {modifiedResult: x}`:                          "it responds with modifiedResult, which PreToolUse does not take",
		`respond: {result: x}`:                                  "it responds with result, which only a tool can",
		`http: {connection: crm}`:                               `there is no connection named "crm"`,
		`{lookup: {file: t/gone.csv, where: {id: 1}}, as: row}`: "the table ",
	} {
		u := newUser(t, "hooks: {PreToolUse: [{name: strict, workflow: w}, {name: lax, workflow: w, failMode: allow}, {context: noted}]}")
		u.write(u.config+"/hooks/w.yaml", "kind: Workflow\nname: w\nsteps:\n  - "+step)
		findings, _, code := u.run("", "tenter", "validate")
		u.equal(code, 1)
		u.contains(findings, `w.yaml:4: hook "strict": workflow "w": `+want, `hook "lax"`, "2 errors")
		decision, _, _ := u.run(bashCall("ls"), "tenter", "fire")
		u.equal(gjson.Get(decision, "[decision,hooks.#.outcome]"), `["block",["failed","failed","allow"]]`)
		u.equal(strings.Contains(gjson.Get(decision, "reason").Str, "lax"), false)
	}
}
