package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tenter/tenter/internal/client"
	"github.com/tenter/tenter/internal/hook"
)

var (
	silent      = regexp.MustCompile(`^$`)
	noObjection = regexp.MustCompile(`^\{\}\n$`)
	allowed     = regexp.MustCompile(`"decision": ?"allow"`)
	denied      = regexp.MustCompile(`"deny"`)
)

const everydayCommand = "git status --short && go test ./... 2>&1 | tail -20"

func payload(event, session, fields string) string {
	return `{"session_id":"` + session + `","transcript_path":"/home/user/t.jsonl","cwd":"/tmp","permission_mode":"default",` +
		`"hook_event_name":"` + event + `",` + fields + `}`
}

func toolCall(session, command string) string {
	return payload("PreToolUse", session, `"tool_name":"Bash","tool_input":{"command":`+string(hook.Text(command))+`},"tool_use_id":"1"`)
}

// pattern is that of one rule. All of them apply to the command, and none matches it.
func pattern(i int) string { return fmt.Sprintf(`\btool%d\s+(delete|destroy)\b`, i) }

func fiftyRules() string {
	var hooks strings.Builder
	hooks.WriteString("hooks:\n  PreToolUse:\n")
	for i := range 50 {
		fmt.Fprintf(&hooks, "    - {tools: [Bash], deny: No., when: %q}\n", "tool_input.command.matches(r'"+pattern(i)+"')")
	}
	return hooks.String()
}

func scriptHooks(event, file string, n int) string {
	entry := fmt.Sprintf("    - {failMode: block, script: %q", get(os.ReadFile(file)))
	if event != "Stop" {
		entry += ", matcher: Bash"
	}
	return "hooks:\n  " + event + ":\n" + strings.Repeat(entry+"}\n", n)
}

func rules(r *report) {
	t := newTenter(fiftyRules(), "")
	defer t.close()
	event := toolCall("s", everydayCommand)
	t.hook("PreToolUse", toolCall("s", "tool49 destroy"), denied)()
	ours := t.hook("PreToolUse", event, noObjection)
	r.compare("50 rules", ours, "an empty Go program", t.runs(event, silent, client.Sibling("empty")), target{atMost: 2})

	policy := "package hooks\n"
	for i := range 50 {
		policy += fmt.Sprintf("deny contains %d if regex.match(`%s`, input.tool_input.command)\n", i, pattern(i))
	}
	opa := []string{"eval", "--stdin-input", "--format=raw", "--data", t.write("policy.rego", policy), "data.hooks.deny"}
	t.runs(toolCall("s", "tool49 destroy"), regexp.MustCompile(`49`), ".tools/opa/bin/opa", opa...)()
	r.compare("50 rules", ours, "opa eval, same rules", t.runs(event, regexp.MustCompile(`^\[\]`), ".tools/opa/bin/opa", opa...), target{timesFaster: 10})

	const safetyNet = "bench/peers/node_modules/.bin/cc-safety-net"
	t.runs(toolCall("s", "git reset --hard"), denied, safetyNet, "hook", "--claude-code")()
	r.compare("50 rules", ours, "cc-safety-net, own rules", t.runs(event, silent, safetyNet, "hook", "--claude-code"), target{timesFaster: 10})
	r.compare("50 rules, HTTP", t.post(event, allowed), "tenter-hook", ours, target{})
}

func python(r *report) {
	for _, c := range []struct {
		name  string
		hooks int
		want  target
	}{{"the Python check", 1, target{timesFaster: 5}}, {"ten Python checks", 10, target{timesFaster: 10}}} {
		t := newTenter(scriptHooks("PreToolUse", *pythonFile, c.hooks), "")
		event := toolCall("s", everydayCommand)
		t.hook("PreToolUse", toolCall("s", "sudo ls"), regexp.MustCompile(`deny.*sudo`))()
		bare := t.runs(event, allowed, "/usr/bin/python3", *pythonFile)
		r.compare(c.name, t.hook("PreToolUse", event, noObjection), fmt.Sprintf("%d x /usr/bin/python3", c.hooks), func() {
			for range c.hooks {
				bare()
			}
		}, c.want)
		t.close()
	}
}

func bash(r *report) {
	t := newTenter(scriptHooks("Stop", *bashFile, 1), "")
	defer t.close()
	stop := func(answer string) string {
		return payload("Stop", "s", `"last_assistant_message":"`+answer+`","final_output":"`+answer+`"`)
	}
	t.hook("Stop", stop("4"), regexp.MustCompile(`"block"`))()
	event := stop("4. Task complete.")
	r.compare("the bash check", t.hook("Stop", event, noObjection), "/bin/bash", t.runs(event, silent, "/bin/bash", *bashFile), target{atMost: 1.3})
}

// session has a script among its hooks, so that each event brings the transcript up to date.
func session(r *report) {
	t := newTenter(fiftyRules(), "")
	defer t.close()
	t.write("hooks/script.yaml", scriptHooks("PreToolUse", *pythonFile, 1))
	at := func(name string, events int) func() {
		event := t.hook("PreToolUse", toolCall(name, everydayCommand), noObjection)
		for range events {
			event()
		}
		return event
	}
	long := at("long", 5000)
	var early, late []time.Duration
	for i := range *rounds {
		short := at("short"+strconv.Itoa(i), 40)
		for range 20 {
			early, late = append(early, timed(short)), append(late, timed(long))
		}
	}
	r.ratio("event 5,000 of a session", median(late), "event 50", median(early), target{atMost: 1.2})
}

// sizes sends commands that are mostly a here-document, with text unlike the rules'.
func sizes(r *report) {
	for _, c := range []struct {
		name string
		size int
	}{{"100 KB", 100e3}, {"10 MB", 10e6}} {
		var text strings.Builder
		for i := 0; text.Len() < c.size; i++ {
			fmt.Fprintf(&text, "\tif total%d, err := store.Lookup(%q); err != nil { return %d }\n", i, strconv.Itoa(i*7919), i)
		}
		event := toolCall("s", "cat >big.go <<'END'\n"+text.String()+"END")

		t := newTenter(fiftyRules(), "")
		ours := t.hook("PreToolUse", event, noObjection)
		bare := t.runs(event, allowed, "/usr/bin/python3", *pythonFile)
		r.compare("50 rules, "+c.name, ours, "the Python check, bare", bare, target{})
		r.compare("50 rules, HTTP, "+c.name, t.post(event, allowed), "tenter-hook", ours, target{})
		t.write("hooks/bench.yaml", scriptHooks("PreToolUse", *pythonFile, 1))
		r.compare("the Python check, "+c.name, ours, "/usr/bin/python3", bare, target{})
		t.close()
	}
}

func idle(r *report) {
	t := newTenter(fiftyRules(), "idleSeconds: 5")
	defer t.close()
	event := t.hook("PreToolUse", toolCall("s", everydayCommand), noObjection)
	r.row("first event, 50 rules, no server", ms(timed(event)))
	t.write("hooks/script.yaml", scriptHooks("PreToolUse", *pythonFile, 1))
	r.row("first event of a Python check", ms(timed(event)))
	for range 1000 {
		event()
	}
	t.hook("PreToolUse", toolCall("s", strings.Repeat("x", 10e6)), noObjection)()
	time.Sleep(25 * time.Second)

	status := t.status()
	pid := regexp.MustCompile(`process (\d+)`).FindStringSubmatch(status)[1]
	kilobytes := get(strconv.Atoi(strings.TrimSpace(t.output("", "/bin/ps", "-o", "rss=", "-p", pid))))
	workers := regexp.MustCompile(`(\d+) workers?`).FindStringSubmatch(status)[1]
	r.row("idle server, after 1,000 events", fmt.Sprintf("%d MB", kilobytes>>10), "", "", "", verdict("under 60 MB", kilobytes < 60<<10))
	r.row("idle workers", workers, "", "", "", verdict("none", workers == "0"))
}
