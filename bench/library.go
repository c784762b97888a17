package main

import (
	"context"
	"encoding/json"

	embedded "github.com/tenter/tenter"
)

// library fires events in this process, beside a server with the same files and audit log.
func library(r *report) {
	t := newTenter(fiftyRules(), "")
	defer t.close()
	engine := get(embedded.Open(&embedded.Options{Home: t.dir}))
	defer func() { must(engine.Close()) }()
	fire := func(command string, want embedded.Verdict) func() {
		input := get(json.Marshal(map[string]string{"command": command}))
		event := embedded.Event{Name: embedded.PreToolUse, Session: "s", Tool: "Bash", Input: input}
		return func() {
			if d := get(engine.Fire(context.Background(), event)); d.Verdict != want {
				panic("the library answered " + d.Verdict + ", not " + want)
			}
		}
	}
	fire("tool49 destroy", embedded.Block)()
	program := t.hook("PreToolUse", toolCall("s", everydayCommand), noObjection)
	r.compare("50 rules, library", fire(everydayCommand, embedded.Allow), "tenter-hook", program, target{})
}
