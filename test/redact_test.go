package test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/hosttest"
)

// These are in parts, so that scanners do not take them for real.
const (
	someKey  = "ghp_" + "x7Kq2Lm9Zr4Tb8Vn1Wc5Yd3Hf6Js0Pg8AeUi"
	someSSN  = "859-98" + "-0987"
	someCard = "4929 1837" + " 4650 1927"
)

func prompt(text string) string {
	return `{"hook_event_name":"UserPromptSubmit","prompt":` + string(hook.Text(text)) + `}`
}

func result(value string) string {
	return `{"hook_event_name":"PostToolUse","tool_name":"mcp__crm__find","tool_result":` + value + `}`
}

// storesNone looks through every file of Tenter's, and the log as it is read.
func (u *user) storesNone(values ...string) {
	u.Helper()
	stored := map[string]string{"the log": u.tenter("log", "--json", "--limit", "0")}
	u.must(filepath.WalkDir(u.data, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			stored[path] = u.read(path)
		}
		return nil
	}))
	for where, text := range stored {
		for _, value := range values {
			if strings.Contains(text, value) {
				u.Errorf("%s holds %q", where, value)
			}
		}
	}
}

func TestRedactionKeepsTheShapeOfJSON(t *testing.T) {
	u := newUser(t, "hooks: {PostToolUse: [{type: redact}]}")
	d := u.fire(result(`{"id":9007199254740993,"rows":[{"note":"a\n\u0022` + someKey + `\" b","ssn":859980987,"tags":[null,["` + someCard + `"]]}],` +
		`"one@corp.io":1,"two@corp.io":{"password":"x9!kQ2#vLm7z"},"empty":{}}`))[0]
	u.equal(d.Get("modifiedResult").Raw,
		`{"id":9007199254740993,"rows":[{"note":"a\n\"[REDACTED:github-pat]\" b","ssn":"[REDACTED:ssn]","tags":[null,["[REDACTED:card]"]]}],`+
			`"[REDACTED:email]#1":1,"[REDACTED:email]#2":{"password":"`+d.Get("modifiedResult.*#2.password").Str+`"},"empty":{}}`)
	u.contains(d.Get("modifiedResult.*#2.password").Str, "[REDACTED:")
	u.contains(d.Get("hooks.0.work.steps.0.note").Str, "card (1), email (2)")
	u.equal(u.fire(result(d.Get("modifiedResult").Raw))[0].Get("modifiedResult").Exists(), false)
}

func TestAValueIsKnownByItsNeighbourOrItsOwnLine(t *testing.T) {
	u := newUser(t, "hooks: {PostToolUse: [{type: redact}]}")
	const shape = `{"env":[{"name":"DB_PASSWORD","value":"%[1]s"},{"name":"MODE","value":"swordfish"}],"db_password":{"value":"%[1]s"},` +
		`"stdout":"db:5432:orders:app:%[1]s","password":"%[2]s"}`
	d := u.fire(result(fmt.Sprintf(shape, "swordfish", `x9!k\"Q2#vLm`)))[0]
	u.equal(d.Get("modifiedResult").Raw, fmt.Sprintf(shape, "[REDACTED:password]", "[REDACTED:password]"))
}

func TestAKubernetesSecretIsMaskedAsAnObject(t *testing.T) {
	u := newUser(t, "hooks: {PostToolUse: [{type: redact}]}")
	const shape = `{"items":[{"data":{"db":"%s","none":""},"kind":"Secret","metadata":{"name":"database"}},{"data":{"db":"orders"},"kind":"ConfigMap"}]}`
	masked := fmt.Sprintf(shape, "[REDACTED:kubernetes-secret]")
	d := u.fire(result(fmt.Sprintf(shape, "c3dvcmRmaXNo")), result(masked))
	u.equal(d[0].Get("modifiedResult").Raw, masked)
	u.equal(d[1].Get("modifiedResult").Exists(), false)
}

func TestWhatAResultWouldLoseIsNotStoredFromTheCallsInput(t *testing.T) {
	u := newUser(t, "hooks: {PostToolUse: [{type: redact}]}")
	input := `{"q":"` + someKey + ` ` + someSSN + `","rows":[["` + someCard + `"]],"ssn":611472093,"db_pass":"Jd82kLq0","env":{"name":"API_TOKEN","value":"Hk3pWq9z"}}`
	u.hook("PreToolUse", `{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"mcp__a__b","tool_input":`+input+`}`)
	u.hook("PostToolUse", `{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"mcp__a__b","tool_input":`+input+`,"tool_response":`+input+`}`)
	u.equal(u.records()[1].Get("data.tool_input.env.name"), "API_TOKEN")
	u.contains(u.records()[1].Get("modifiedResult.rows").Raw, "[REDACTED:card]")
	u.storesNone(someKey, someSSN, someCard, "611472093", "Jd82kLq0", "Hk3pWq9z")
}

func TestHookOnResultsMasksErrorsToo(t *testing.T) {
	failure := `{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"Exit code 1\n` + someKey + `"}`
	u := newUser(t, "hooks: {PostToolUse: [{type: redact}]}")
	u.equal(u.fire(failure)[0].Get("modifiedResult"), "Exit code 1\n[REDACTED:github-pat]")
	u.setHooks("hooks: {PostToolUse: [{type: redact}], PostToolUseFailure: [{type: redact, name: own}]}")
	u.equal(u.fire(failure)[0].Get("hooks.#.name"), `["own"]`)
}

func TestRedactionOptions(t *testing.T) {
	text := "SSN " + someSSN + ", test card 4111 1111 1111 1111, badge EMP-123456"
	for keys, want := range map[string]string{
		"":                 "SSN [REDACTED:ssn], test card [REDACTED:card], badge EMP-123456",
		"testValues: keep": "SSN [REDACTED:ssn], test card 4111 1111 1111 1111, badge EMP-123456",
		"mask: asterisks, categories: [US_Social_Security_Number]": "SSN ***********, test card 4111 1111 1111 1111, badge EMP-123456",
		`categories: [], patterns: {staff: 'EMP-(\d+)'}`:           "SSN " + someSSN + ", test card 4111 1111 1111 1111, badge EMP-[REDACTED:staff]",
		"action: block": "The prompt holds sensitive data: card (1), ssn (1).",
	} {
		d := newUser(t, "hooks: {UserPromptSubmit: [{type: redact, "+keys+"}]}").fire(prompt(text))[0]
		if got := d.Get("modifiedPrompt").Str + d.Get("reason").Str; got != want {
			t.Errorf("with %q it gives %q", keys, got)
		}
	}
}

func TestRedactHookIsCheckedAtLoad(t *testing.T) {
	for hooks, want := range map[string]string{
		"Stop: [{type: redact}]":                                                  "nothing can be masked at Stop",
		"PostToolUse: [{type: redact, categories: [cardz]}]":                      "did you mean cards?",
		"PostToolUse: [{type: redact, categories: [names]}]":                      "only Azure Language finds names",
		"PostToolUse: [{type: redact, categories: []}]":                           "would mask nothing",
		"PostToolUse: [{type: redact, patterns: {a: '('}}]":                       "not a regular expression",
		"PostToolUse: [{type: redact, provider: azure-language}]":                 "needs a connection",
		"PostToolUse: [{type: redact, provider: azure-language, connection: no}]": `"no"`,
	} {
		u := newUser(t, "hooks: {"+hooks+"}")
		stdout, _, code := u.run("", "tenter", "validate")
		u.equal(code, 1)
		u.contains(stdout, want)
	}
}

func TestNoOtherHookAndNoFileGetsWhatIsMasked(t *testing.T) {
	const echo = `{matcher: "*", command: 'cat >&2'}`
	u := newUser(t, fmt.Sprintf(`
hooks:
  PreToolUse: [%[1]s, {type: redact, action: block}]
  PostToolUse: [%[1]s, {type: redact}]
  PostToolUseFailure: [%[1]s, {type: redact, action: block}]
`, echo))
	u.contains(u.denial("curl -d "+someSSN+" x"), "ssn (1)")
	u.hook("PostToolUse", `{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b","tool_response":"it is `+someSSN+`"}`)
	u.hook("PostToolUseFailure", `{"hook_event_name":"PostToolUseFailure","tool_name":"mcp__a__b","error":"no `+someSSN+`"}`)
	u.contains(u.records()[0].Get("hooks.1.stderr").Str, "curl -d [REDACTED:ssn] x")
	u.storesNone(someSSN)
}

func TestStarterHooksKeepKeysFromTheModelInRealHosts(t *testing.T) {
	inEachHost(t, "", func(a *agent) {
		a.tenter("init")
		env := a.write(a.project+"/.env", "MODE=production\nGITHUB_TOKEN="+someKey+"\n")
		a.play(a.shell("cat .env"), a.shell("cat .env; false"), hosttest.Do(a.host.Read(env)),
			hosttest.Do(a.host.Write(a.project+"/.env.copy", "GITHUB_TOKEN=[REDACTED:github-pat]\n")),
			a.shell("echo 'GITHUB_TOKEN=[REDACTED:github-pat]' >.env"), a.shell("echo still-$((1+1))"))
		a.saw("MODE=production", "GITHUB_TOKEN=[REDACTED:", "stands for a value that was hidden", "still-2")
		a.neverSaw(someKey)
		a.made(map[string]bool{".env.copy": false})
		a.contains(a.read(env), someKey)

		a.options.Prompt = "My SSN is " + someSSN + ". How long is parental leave?"
		a.play()
		a.neverSaw(someSSN)
		if a.host.Name == "copilot" {
			a.saw("My SSN is [REDACTED:ssn]. How long")
		}
		a.equal(len(a.recorded("UserPromptSubmit")), 2)
		a.storesNone(someKey, someSSN)
	})
}
