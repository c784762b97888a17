package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
)

// httpHooks sends its events over HTTP, so that every connection is kept alive.
func httpHooks(r *report) {
	httpCalls(r)
	lookups(r)
}

const answerContext = `{"additionalContext":"answered"}`

var serviceAnswered = regexp.MustCompile(`"additionalContext": ?"answered"`)

func httpCalls(r *report) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		get(io.Copy(io.Discard, request.Body))
		get(io.WriteString(w, answerContext))
	}))
	defer service.Close()
	event := toolCall("s", everydayCommand)
	direct := func() {
		response, err := http.Post(service.URL, "application/json", strings.NewReader(event))
		must(err)
		defer response.Body.Close()
		expect("the service", string(get(io.ReadAll(response.Body))), serviceAnswered)
	}
	connection := "\n---\n{kind: Connection, name: service, baseURL: '" + service.URL + "', auth: {type: bearer, file: ../key}}"
	for _, c := range []struct{ name, hooks string }{
		{"an http hook", "hooks: {PreToolUse: [{connection: service}]}"},
		{"an http step", benchWorkflow(`{http: {connection: service, body: "${tool_input}"}, as: reply}`, "reply.body.additionalContext")},
	} {
		t := newTenter(c.hooks+connection, "")
		t.write("key", "a-key-for-the-bench")
		t.hook("PreToolUse", event, serviceAnswered)()
		r.added(c.name, t.post(event, serviceAnswered), direct)
		t.close()
	}
}

func benchWorkflow(step, context string) string {
	return "hooks: {PreToolUse: [{workflow: w}]}\n---\n" +
		`{kind: Workflow, name: w, steps: [` + step + `, {respond: {additionalContext: "${` + context + `}"}}]}`
}

func lookups(r *report) {
	in := func(rows int) (*tenter, func()) {
		var table strings.Builder
		table.WriteString("id,country,word\n")
		for i := range rows {
			fmt.Fprintf(&table, "user-%d,Greece,answered\n", i)
		}
		t := newTenter(benchWorkflow(`{lookup: {file: tables/t.csv, where: {id: "${tool_input.command}"}}, as: row}`, "row.word"), "")
		t.write("hooks/tables/t.csv", table.String())
		event := toolCall("s", fmt.Sprint("user-", rows-1))
		t.hook("PreToolUse", event, serviceAnswered)()
		return t, t.post(event, serviceAnswered)
	}
	small, inSmall := in(10)
	defer small.close()
	large, inLarge := in(100_000)
	defer large.close()
	r.compare("a lookup in 100,000 rows", inLarge, "in 10 rows", inSmall, target{atMost: 1.5})
}
