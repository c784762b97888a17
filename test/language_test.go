package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

type object = map[string]any

// language stands for Azure Language, with its documented limits. It knows one name.
type language struct {
	*httptest.Server
	mu       sync.Mutex
	requests int
	received string
	// spoil changes a reply, and returns its status.
	spoil func(reply, first object) int
}

var knownName = regexp.MustCompile(`Given Family`)

func newLanguage(t *testing.T) *language {
	l := &language{}
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct {
			Documents []struct{ ID, Text, Language string }
		}
		query := r.URL.Query()
		switch {
		case r.Header.Get("Ocp-Apim-Subscription-Key") != "the-language-key":
			w.WriteHeader(http.StatusUnauthorized)
			return
		case r.URL.Path != "/text/analytics/v3.1/entities/recognition/pii" || query.Get("loggingOptOut") != "true" ||
			query.Get("stringIndexType") != "UnicodeCodePoint" || !strings.Contains(query.Get("piiCategories"), "Person") ||
			json.Unmarshal(body, &request) != nil || len(request.Documents) > 5 || len(body) > 1e6:
			t.Errorf("a bad request for %s, of %d bytes", r.URL, len(body))
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		documents, errs := []object{}, []object{}
		for _, d := range request.Documents {
			if utf8.RuneCountInString(d.Text) > 5120 || strings.TrimSpace(d.Text) == "" || d.Language != "en" {
				errs = append(errs, object{"id": d.ID, "error": object{"code": "InvalidArgument"}})
			} else {
				documents = append(documents, recognized(d.ID, d.Text))
			}
		}
		l.reply(w, string(body), object{"documents": documents, "errors": errs, "modelVersion": "1"})
	}))
	t.Cleanup(l.Close)
	return l
}

func recognized(id, text string) object {
	entities := []object{}
	for _, m := range knownName.FindAllStringIndex(text, -1) {
		entities = append(entities, object{
			"text": text[m[0]:m[1]], "category": "Person", "offset": utf8.RuneCountInString(text[:m[0]]), "length": m[1] - m[0],
		})
	}
	return object{"id": id, "redactedText": knownName.ReplaceAllString(text, "************"), "entities": entities, "warnings": []object{}}
}

func (l *language) reply(w http.ResponseWriter, received string, reply object) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests++
	l.received += received
	if l.spoil != nil {
		w.WriteHeader(l.spoil(reply, reply["documents"].([]object)[0]))
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (l *language) user(t *testing.T, event string) *user {
	u := newUser(t, `
hooks:
  `+event+`:
    - {name: later, context: Saw it.}
    - {type: redact, provider: azure-language, connection: language}
---
kind: Connection
metadata: {name: language}
spec: {baseURL: "`+l.URL+`", auth: {type: header, header: Ocp-Apim-Subscription-Key, env: KEY}}
`)
	u.write(u.config+"/env", "KEY=the-language-key")
	return u
}

func TestStudiosMaskingScenario(t *testing.T) {
	l := newLanguage(t)
	r := newRunner(t, "", say("Sixteen weeks."))
	r.env = append(r.env, "LANGUAGE_ENDPOINT="+l.URL, "LANGUAGE_KEY=the-language-key")
	r.startExample("pii-agent", "", "I am Given Family, SSN "+someSSN+".\n\"How long\" is parental leave?")
	r.ended(0, "Sixteen weeks.\n")
	r.equal(r.heard("user"), []string{"I am ************, SSN ***********.\n\"How long\" is parental leave?"})
	r.storesNone(someSSN, "Given Family", "the-language-key")

	r.script(say("Unreached."))
	r.env = append(r.env, "LANGUAGE_KEY=a-wrong-language-key")
	r.startExample("pii-agent", "", "I am Given Family.")
	r.ended(1, "")
	r.contains(r.stderr, "redact-prompt", "401")
	r.equal(len(r.model.Requests()), 0)
}

func TestLongTextIsSplitWithoutCuttingAValue(t *testing.T) {
	l := newLanguage(t)
	u := l.user(t, "PostToolUse")
	for _, filler := range []string{"žluť 🐎 ", "x", "      "} {
		var text, want strings.Builder
		for i := range 400 {
			gap := strings.Repeat(filler, 1+i*7%190)
			text.WriteString(gap + "Given Family")
			want.WriteString(gap + "************")
		}
		blank := strings.Repeat(" ", 12000)
		d := u.fire(result(fmt.Sprintf(`{"a":[%q,"","%s"],"b":"Given Family %s"}`, text.String(), blank, someKey)))[0]
		u.equal(d.Get("modifiedResult.a.0").Str == want.String(), true)
		u.equal(d.Get("modifiedResult.b"), "************ "+strings.Repeat("*", len(someKey)))
	}
	u.equal(u.fire(result(`{"Given Family":3}`))[0].Get("modifiedResult").Raw, `{"************#1":3}`)
	u.equal(strings.Contains(l.received, someKey), false)
	u.contains(u.fire(result(`"` + strings.Repeat("words ", 500e3) + `"`))[0].Get("reason").Str, "the most is 100")
}

func TestAnyDoubtAboutTheServicesReplyFailsClosed(t *testing.T) {
	for want, spoil := range map[string]func(reply, first object){
		"InvalidDocument":  func(reply, _ object) { reply["errors"] = []object{{"error": object{"code": "InvalidDocument"}}} },
		"not that of":      func(reply, _ object) { delete(reply, "errors") },
		"for 0 documents":  func(reply, _ object) { reply["documents"] = nil },
		"for 2 documents":  func(reply, first object) { reply["documents"] = []object{first, first} },
		"another document": func(_, first object) { first["id"] = "other" },
		"no redactedText":  func(_, first object) { first["redactedText"] = "" },
		"DocumentTruncated": func(_, first object) {
			first["warnings"] = []object{{"code": "DocumentTruncated", "message": "Given Family"}}
		},
		"not where it says":     func(_, first object) { first["entities"].([]object)[0]["offset"] = 1 },
		"not the text that it ": func(_, first object) { first["entities"], first["redactedText"] = nil, "short" },
	} {
		l := newLanguage(t)
		l.spoil = func(reply, first object) int {
			spoil(reply, first)
			return http.StatusOK
		}
		u := l.user(t, "UserPromptSubmit")
		d := u.fire(prompt("I am Given Family."))[0]
		u.equal(d.Get("[decision,hooks.#.outcome]"), `["block",["failed","skipped"]]`)
		u.contains(d.Get("reason").Str, want)
		u.equal(strings.Contains(d.Raw, "Given"), false)
	}
}

func TestRateLimitIsWaitedOutAndAnOutageWithholdsAnError(t *testing.T) {
	l := newLanguage(t)
	l.spoil = func(object, object) int { return []int{429, 200, 503}[l.requests-1] }
	u := l.user(t, "PostToolUseFailure")
	failure := `{"hook_event_name":"PostToolUseFailure","tool_name":"x","error":"No row for Given Family"}`
	d := u.fire(failure, failure)
	u.equal(d[0].Get("modifiedResult"), "No row for ************")
	u.contains(d[1].Get("modifiedResult").Str, "[Result withheld]", "503")
	u.equal(d[1].Get("hooks.1.outcome"), "skipped")
}
