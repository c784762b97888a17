package model_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/model"
	"github.com/tenter/tenter/internal/model/modeltest"
)

const key = "dummy-key-1234"

type reply = modeltest.Reply

var hello = model.Request{Messages: []model.Message{{Role: "user", Text: "hello"}}, Retry: true}

func connect(t *testing.T, e model.Endpoint) *model.Client {
	t.Helper()
	c, err := model.New(e, func(name string) (string, bool) { return key, name == "KEY" })
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func scripted(t *testing.T, replies ...reply) (*model.Client, *modeltest.Server) {
	s := modeltest.New(t, modeltest.InOrder(replies...))
	return connect(t, model.Endpoint{BaseURL: s.BaseURL, Model: "m", APIKeyEnv: "KEY"}), s
}

func complete(t *testing.T, c *model.Client, r model.Request) model.Reply {
	t.Helper()
	got, err := c.Complete(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNothingComesFromTheSDKsVariables(t *testing.T) {
	other := modeltest.New(t, modeltest.InOrder(reply{}))
	t.Setenv("OPENAI_BASE_URL", other.BaseURL)
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"} {
		t.Setenv("OPENAI_"+name, "X-Leak: leak")
	}
	s := modeltest.New(t, modeltest.InOrder(reply{}))
	complete(t, connect(t, model.Endpoint{BaseURL: s.BaseURL, Model: "m"}), hello)
	if header := fmt.Sprint(s.Requests()[0].Header); strings.Contains(header, "leak") || strings.Contains(header, "Authorization") {
		t.Error(header)
	}
	equal(t, len(other.Requests()), 0)
}

func TestEachKindOfAddressGetsItsPathAndHeader(t *testing.T) {
	const bearer, classic = "|Bearer " + key + "|", "/chat/completions?api-version=v|" + "|" + key
	for _, c := range []struct{ path, version, name, want string }{
		{"", "", "", "/chat/completions" + bearer},
		{"/v1beta/openai/", "", "", "/v1beta/openai/chat/completions" + bearer},
		{"/v1/chat/completions", "", "", "/v1/chat/completions" + bearer},
		{"/openai/v1", "preview", "", "/openai/v1/chat/completions?api-version=preview" + bearer},
		{"", "v", "", "/openai/deployments/m" + classic},
		{"/openai/", "v", "a b/c", "/openai/deployments/a%20b%2Fc" + classic},
		{"/openai/deployments/d/chat/completions?api-version=v", "", "Fast", "/openai/deployments/d" + classic},
		{"/openai/deployments/d?api-version=v", "", "other", "/openai/deployments/other" + classic},
	} {
		s := modeltest.New(t, modeltest.InOrder(reply{}))
		address := strings.TrimSuffix(s.BaseURL, "/v1") + c.path
		e, err := model.Catalog{"default": {BaseURL: address, Model: "m", APIKeyEnv: "KEY", APIVersion: c.version}}.Resolve(c.name)
		equal(t, err, nil)
		complete(t, connect(t, e), hello)
		r := s.Requests()[0]
		equal(t, r.URL+"|"+r.Header.Get("Authorization")+"|"+r.Header.Get("Api-Key"), c.want)
	}
}

func TestClientsShareAConnection(t *testing.T) {
	c, s := scripted(t, reply{})
	complete(t, c, hello)
	complete(t, connect(t, model.Endpoint{BaseURL: s.BaseURL, Model: "other"}), hello)
	equal(t, s.Requests()[1].Peer, s.Requests()[0].Peer)
}

func TestOnlyRedirectsWithinTheOriginAreFollowed(t *testing.T) {
	other := modeltest.New(t, modeltest.InOrder(reply{}))
	to := func(place string) reply { return reply{Status: 307, Header: http.Header{"Location": {place}}} }
	c, s := scripted(t, to("/moved"), to(other.BaseURL))
	_, err := c.Complete(t.Context(), hello)
	equal(t, []any{strings.Contains(fmt.Sprint(err), "redirect"), len(s.Requests()), len(other.Requests())}, []any{true, 2, 0})
}

func TestErrorsNameTheCauseAndNeverTheKey(t *testing.T) {
	for _, c := range []struct {
		reply       reply
		want        string
		recoverable bool
	}{
		{reply{Status: 401, Text: "Incorrect key dummy-key-12**"}, "HTTP 401: it refused the key in KEY", false},
		{reply{Status: 400, Text: "bad\x1b\n" + key}, "HTTP 400: bad [key]", false},
		{reply{Status: 404, Body: `[{"error":{"message":"no such model"}}]`}, "no such model; check baseURL", false},
		{reply{Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}, "insufficient_quota", false},
		{reply{Status: 429}, "Too Many Requests", true},
		{reply{Status: 502, Body: "<h1>Bad gateway</h1>"}, "HTTP 502", true},
		{reply{Drop: true}, "did not answer", true},
		{reply{Body: "<html>"}, "no chat completion", false},
		{reply{Body: `{"error":"overloaded ` + key + `"}`}, "overloaded [key]", false},
	} {
		client, s := scripted(t, c.reply)
		_, err := client.Complete(t.Context(), model.Request{Messages: hello.Messages})
		if text := fmt.Sprint(err); !strings.Contains(text, c.want) || strings.Contains(text, "dummy") {
			t.Errorf("got %q, want %q", text, c.want)
		}
		equal(t, []any{c.want, model.Recoverable(err), len(s.Requests())}, []any{c.want, c.recoverable, 1})
	}
}

func TestAMissingKeyIsNamed(t *testing.T) {
	_, err := model.New(model.Endpoint{BaseURL: "http://a.test", APIKeyEnv: "GONE"}, func(string) (string, bool) { return "", false })
	equal(t, strings.Contains(fmt.Sprint(err), "GONE is not set"), true)
}

func TestPassingFailuresAreRetried(t *testing.T) {
	c, _ := scripted(t, reply{Status: 429}, reply{Drop: true}, reply{Status: 503}, reply{Text: "hi"})
	got := complete(t, c, hello)
	equal(t, []any{got.Message.Text, got.Attempts, got.InputTokens}, []any{"hi", 4, modeltest.InputTokens})
}

func TestAWaitPastTheDeadlineGivesTheCause(t *testing.T) {
	c, s := scripted(t, reply{Status: 429, Header: http.Header{"Retry-After": {"120"}}})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := c.Complete(ctx, hello)
	equal(t, []any{strings.Contains(fmt.Sprint(err), "HTTP 429"), len(s.Requests()), ctx.Err()}, []any{true, 1, nil})
}

func TestAHugeReplyIsNotReadWhole(t *testing.T) {
	const size = 100 << 20
	for _, status := range []int{200, 400} {
		sent := 0
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			for chunk := make([]byte, 1<<20); sent < size; sent += len(chunk) {
				if _, err := w.Write(chunk); err != nil {
					return
				}
			}
		}))
		_, err := connect(t, model.Endpoint{BaseURL: s.URL, Model: "m"}).Complete(t.Context(), hello)
		s.Close()
		want := map[int]string{200: "too large: the limit is 4 MiB", 400: "HTTP 400"}[status]
		if !strings.Contains(fmt.Sprint(err), want) || sent > size/2 {
			t.Errorf("got %v after %d bytes", err, sent)
		}
	}
}

func TestRefusedFeaturesAreDroppedAndRemembered(t *testing.T) {
	for _, c := range []struct {
		refuses  []string
		refusal  reply
		optional bool
		want     string
	}{
		{[]string{""}, reply{}, true, "TS TS TS"},
		{[]string{"TS"}, reply{Status: 400, Text: "Function calling with a response mime type is unsupported"}, true, "TS T T T"},
		{[]string{"TS", "T"}, reply{Status: 500, Text: "tools param requires --jinja flag"}, true, "TS T S S S"},
		{[]string{"TS", "T", "S"}, reply{Status: 422}, true, "TS T S - TS T S - -"},
		{[]string{"TS", "T"}, reply{Status: 400, Text: "does not support tools"}, false, "TS T TS T TS T"},
		{[]string{"TS"}, reply{Status: 400, Text: "over the maximum context length"}, true, "TS TS TS"},
	} {
		var forms []string
		s := modeltest.New(t, func(r modeltest.Request) reply {
			form := map[[2]bool]string{{true, true}: "TS", {true, false}: "T", {false, true}: "S", {}: "-"}[[2]bool{
				len(r.Tools) > 0, gjson.Get(r.Body, "response_format.json_schema.schema.type").Str == "object",
			}]
			forms = append(forms, form)
			if strings.Contains(" "+strings.Join(c.refuses, " ")+" ", " "+form+" ") {
				return c.refusal
			}
			return reply{}
		})
		client := connect(t, model.Endpoint{BaseURL: s.BaseURL, Model: "m"})
		for range 3 {
			_, _ = client.Complete(t.Context(), model.Request{
				Messages: hello.Messages, Tools: []model.Tool{{Name: "t"}}, ToolsOptional: c.optional, Schema: `{"type":"object"}`,
			})
		}
		equal(t, strings.Join(forms, " "), c.want)
	}
}

func TestALooseReplyGoesBackWithItsSignatures(t *testing.T) {
	c, s := scripted(t, reply{Body: `{"choices":[{"message":{"content":[{"type":"text","text":"wait"}],"reasoning_content":"hm",
		"tool_calls":[{"function":{"name":"t","arguments":{"n":1}},"extra_content":{"google":{"thought_signature":"sig"}}}]}}]}`})
	asked := complete(t, c, hello).Message
	const schema = `{"type":"object","maximum":12345678901234567890}`
	complete(t, c, model.Request{
		Messages: []model.Message{asked, {Role: "tool", CallID: asked.Calls[0].ID, Text: "done"}},
		Tools:    []model.Tool{{Name: "t", Parameters: schema}},
	})
	r := s.Requests()[1]
	equal(t, gjson.Get(r.Body, "messages.0.[role,content,reasoning_content,tool_calls.0.type,tool_calls.0.function.arguments]").Raw,
		`["assistant","wait","hm","function","{\"n\":1}"]`)
	equal(t, gjson.Get(r.Body, "messages.0.tool_calls.0.extra_content.google.thought_signature").Str, "sig")
	equal(t, gjson.Get(r.Body, "tools.0.function.parameters").Raw, schema)
	equal(t, r.Last().CallID != "" && r.Last().CallID == r.Messages[0].Calls[0].ID, true)
}
