package workflow_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/config"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// load reads a workflow named w, beside a table in which two rows share a key.
func load(t *testing.T, spec string) *config.Snapshot {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"w.yaml": "kind: Workflow\nname: w\n" + spec, "t.csv": "id,n\na,1\nb,2\nb,3\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(config.Sources{Hooks: []string{dir}})
}

// call returns the result or the error, and then the record.
func call(t *testing.T, spec string, input hook.JSON) (string, []hook.Step) {
	t.Helper()
	snap := load(t, spec)
	if err := snap.CheckTool("w"); err != nil || len(snap.Errors()) > 0 {
		t.Fatal(err, snap.Findings)
	}
	client := service.Client{Connections: snap.Connections, Variables: snap.Variable}
	result, steps, err := snap.Workflows["w"].Call(t.Context(), client, &hook.Event{Moment: hook.PreToolUse, Input: input})
	if err != nil {
		return err.Error(), steps
	}
	return string(result), steps
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is missing from %s", want, got)
	}
}

func TestOnlyWhatIsInBracesIsAnExpression(t *testing.T) {
	const input = `{"z":1.50,"big":123456789012345678901234567890,"none":null,"text":"${1} \"}"}`
	for value, want := range map[string]string{
		`tool_input.z`: `"tool_input.z"`,
		`[1, "1", true, "true", 007, ~, 2027-01-02]`: `[1,"1",true,"true","007",null,"2027-01-02"]`,
		`{user_id: 1, userId: "${1 + 1}"}`:           `{"user_id":1,"userId":2}`,
		`${tool_input}`:                              input,
		`'${[tool_input].map(i, {"id": i.big})}'`:    `[{"id":123456789012345678901234567890}]`,
		`n ${tool_input.big}${tool_input.none}.`:     `"n 123456789012345678901234567890."`,
		`<${tool_input.text}>`:                       `"<${1} \"}>"`,
		`$${HOME} ${"}" + r'\'}`:                     `"${HOME} }\\"`,
		`{a: "${tool_input.?a}", b: 1}`:              `{"b":1}`,
		`${tool_input.none == null}`:                 `true`,
		`${fromJSON(toJSON(tool_input)).z * 2.0}`:    `3.0`,
		"|\n        ${1 + 1}\n":                      `2`,
	} {
		if got, _ := call(t, "steps:\n  - respond:\n      result: "+value, input); got != want {
			t.Errorf("%s gives %s, want %s", value, got, want)
		}
	}
}

func TestStepsBranchCatchAndLookUp(t *testing.T) {
	const give = `, respond: {result: "${v}"}, respond: {result: late}`
	for steps, want := range map[string]string{
		`{set: {v: 1}}`: `{}`,
		`{if: 1 > 2, then: {set: {v: a}}, else: {set: {v: b}}}` + give:                                   `"b"`,
		`{try: [{name: s, require: "false"}, set: {v: a}], catch: {set: {v: "${failure.step}"}}}` + give: `"s"`,
		`{lookup: {file: t.csv, where: {id: a}}, as: v}` + give:                                          `{"id":"a","n":"1"}`,
		`{lookup: {file: t.csv, where: {id: b, n: 3}}, as: v}` + give:                                    `{"id":"b","n":"3"}`,
		`{lookup: {file: t.csv, where: {id: c}}, as: v}` + give:                                          `null`,
		`{lookup: {file: t.csv, where: {id: b}}, as: v}` + give:                                          `2 rows of`,
		`{lookup: {file: t.csv, where: {id: b}, all: true}, as: v}` + give:                               `[{"id":"b","n":"2"},{"id":"b","n":"3"}]`,
		`{set: {v: abcdefgh}}` + strings.Repeat(`, set: {v: "${v + v + v + v}"}`, 20):                    "larger than 32 MiB",
	} {
		got, _ := call(t, "steps: ["+steps+"]", "")
		contains(t, got, want)
	}
}

func TestErrorsAndTheRecordQuoteNoData(t *testing.T) {
	for spec, want := range map[string]string{
		`steps: {require: "tool_input[tool_input.a] == 1"}`:                                                                 "no such key",
		`steps: {require: "tool_input.b == 1"}`:                                                                             "no such key: b",
		`steps: {require: "timestamp(tool_input.a) > timestamp(0)"}`:                                                        "timestamp",
		`steps: {require: "'x'.matches(tool_input.a)"}`:                                                                     "regexp",
		`steps: {require: tool_input, schema: {properties: {a: {maxLength: 2}}}}`:                                           "a does not meet maxLength 2",
		`steps: {require: tool_input.a, schema: {anyOf: [{enum: [x]}, {type: integer}]}}`:                                   "does not meet anyOf",
		"steps: {respond: }\nparameters: {type: object, required: [b]}":                                                     `has missing properties: ["b"]`,
		"steps: {respond: }\nparameters: {type: object, properties: {a: {$ref: '#/$defs/n'}}, $defs: {n: {type: integer}}}": `type "integer"`,
	} {
		got, steps := call(t, spec, `{"a":"(private"}`)
		contains(t, got, want)
		if all := fmt.Sprint(got, steps); strings.Contains(all, "private") {
			t.Errorf("the data is in %s", all)
		}
	}
}

func TestValuesStayDataInARequest(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprintf(w, `[%q,%q,%s]`, r.RequestURI, r.Header.Get("X-V"), body)
	}))
	defer echo.Close()
	spec := `
steps:
  - http:
      url: ` + echo.URL + `/v1?fixed=1
      path: /users/${tool_input.v}/x
      query: {q: ["${tool_input.v}", 2], absent: null}
      headers: {X-V: "${tool_input.v}"}
      body: {v: "${tool_input.v}"}
      allowStatus: 404
    as: reply
  - respond: {result: "${reply}"}`
	const escaped = "%2F%2Fa%3Fb%23%20%22"
	for v, want := range map[string]string{
		`//a?b# "`:  `{"status":404,"body":["/v1/users/` + escaped + `/x?fixed=1&q=` + escaped + `&q=2","//a?b# \"",{"v":"//a?b# \""}]}`,
		"..":        "path: a value in it",
		"a/../b":    "path: a value in it",
		"":          "path: a value in it",
		"a\r\nB: c": "invalid header field value",
	} {
		got, _ := call(t, spec, `{"v":`+hook.Text(v)+`}`)
		contains(t, got, want)
	}
}

func TestACredentialGoesOnlyToItsConnectionsOrigin(t *testing.T) {
	got, _ := call(t, "steps: {http: {connection: c, url: 'http://127.0.0.1:2'}}\n---\n{kind: Connection, name: c, baseURL: 'http://127.0.0.1:1'}", "")
	contains(t, got, "its url is not at http://127.0.0.1:1")
}

func TestMistakesAreFoundAtLoad(t *testing.T) {
	const url = "url: 'http://127.0.0.1:1'"
	for steps, want := range map[string]string{
		`{respnd: {}}`:                                                        "Write respond",
		`{respond: {}, as: x}`:                                                `cannot have "as"`,
		`{respond: {decision: dney}}`:                                         "must be allow, ask, block or deny",
		`{respond: {additionalContxt: x}}`:                                    "did you mean additionalContext",
		`{respond: {reason: "${1"}}`:                                          "does not close",
		`{respond: {reason: ${1}}}`:                                           "Put quotes around the value with ${...}",
		`{respond: {}, note: "${prompt}"}`:                                    "keeps no data",
		`{set: {prompt: 1}}`:                                                  "is taken",
		`{require: prompt}`:                                                   "does not give true or false",
		`{try: {respond: {}}}`:                                                "needs steps under catch",
		`{require: cwd, schema: {$ref: '#'}}`:                                 "leads back to itself",
		`{require: cwd, schema: {$ref: 'http://127.0.0.1:1/s'}}`:              "names no part of this schema",
		`{require: cwd, schema: {minLenght: 1}}`:                              "checks nothing",
		`{http: {url: 'http://${cwd}/'}}`:                                     "an address is fixed",
		`{http: {url: 'host/?sig=private'}}`:                                  "does not start with http://",
		`{http: {` + url + `, path: '/a?b=${cwd}'}}`:                          "under query",
		`{http: {` + url + `, headers: {host: x}}}`:                           "is set by Tenter",
		`{http: {` + url + `, body: '{"a": "${cwd}"}'}}`:                      "Write it as a map",
		`{lookup: {file: t.csv, where: {ID: 1}}, as: v}`:                      `header with the columns ["ID"]`,
		`[{if: "true", then: {set: {v: 1}}}, {require: v}]`:                   "no value named v",
		"{respond: {}}\n---\n{kind: Workflow, name: w, steps: {respond: {}}}": "neither is used",
		"[" + strings.Repeat("set: {},", 201) + "]":                           "more than 200 steps",
		strings.Repeat("{if: 'true', then: ", 8) + "{set: {}}}}}}}}}}":        "more than 8 deep",
	} {
		var all string
		for _, f := range load(t, "steps: "+steps).Findings {
			all += f.String() + " " + f.Fix + "\n"
		}
		contains(t, all, want)
		if strings.Contains(all, "private") {
			t.Errorf("a secret is in %s", all)
		}
	}
}

func TestOneWorkflowServesEventsWithDifferentFields(t *testing.T) {
	snap := load(t, `
steps:
  - if: hook_event_name == "UserPromptSubmit"
    then: {respond: {modifiedPrompt: "${prompt.trim()}"}}
  - respond: {modifiedResult: "${tool_result.trim()}"}
---
hooks: {UserPromptSubmit: {workflow: w}, PostToolUse: {workflow: w}, Stop: {workflow: w}}`)
	for _, h := range snap.Hooks {
		if err := snap.CheckHook(h); (err != nil) != (h.Moment == hook.Stop) {
			t.Errorf("at %s the fault is %v", h.Moment.Name, err)
		}
	}
	contains(t, fmt.Sprint(snap.CheckTool("w")), "which a tool call does not have")
	contains(t, fmt.Sprint(snap.CheckTool("other")), `no workflow named "other"`)
}
