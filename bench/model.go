package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model/modeltest"
)

// judged does not match a hook that failed, which lets a Stop pass too.
func judged(hooks int) *regexp.Regexp {
	return regexp.MustCompile(fmt.Sprintf(`(?s)(?:"outcome": ?"allow".*){%d}`, hooks))
}

// withJudges returns a running server whose Stop hooks ask the model.
func withJudges(m *modeltest.Server, hooks int) *tenter {
	t := newTenter("hooks:\n  Stop:\n"+strings.Repeat("    - {prompt: Is the answer complete? $ARGUMENTS}\n", hooks), "")
	t.write("config.yaml", fmt.Sprintf("listen: 127.0.0.1:0\nmodels: {default: {baseURL: %q, model: judge}}", m.BaseURL))
	t.hook("Stop", stopWith("4"), noObjection)()
	return t
}

func stopWith(answer string) string {
	return payload("Stop", "s", `"final_output":`+string(hook.Text(answer)))
}

func agreeingModel(delay time.Duration) *modeltest.Server {
	return modeltest.Start(modeltest.InOrder(modeltest.Reply{Text: `{"ok": true}`, Delay: delay}))
}

func promptHooks(r *report) {
	slow := agreeingModel(200 * time.Millisecond)
	defer slow.Close()
	one, three := withJudges(slow, 1), withJudges(slow, 3)
	defer one.close()
	defer three.close()
	r.compare("three prompt hooks, 200 ms model", three.post(stopWith("4"), judged(3)),
		"one", one.post(stopWith("4"), judged(1)), target{atMost: 1.2})

	const sentence = "The \"orders\" pod restarted, as its memory ran out.\n"
	addedToModelCall(r, "a prompt hook, HTTP", sentence)
	addedToModelCall(r, "a prompt hook, HTTP, 50 KB", strings.Repeat(sentence, 1000))
}

// addedToModelCall times a whole event beside the very request that Tenter sent for it, made directly.
func addedToModelCall(r *report, name, answer string) {
	m := agreeingModel(0)
	defer m.Close()
	t := withJudges(m, 1)
	defer t.close()
	ours := t.post(stopWith(answer), judged(1))
	ours()
	body, agreed := m.Requests()[1].Body, regexp.MustCompile(`ok\\": true`)
	direct := func() {
		response, err := http.Post(m.BaseURL+"/chat/completions", "application/json", strings.NewReader(body))
		must(err)
		defer response.Body.Close()
		expect(m.BaseURL, string(get(io.ReadAll(response.Body))), agreed)
	}
	r.added(name, ours, direct)
}
