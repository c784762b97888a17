package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	packs "github.com/tenter/tenter/internal/guard"
	"github.com/tenter/tenter/internal/handler/guard"
	"github.com/tenter/tenter/internal/hook"
)

const usualCommandTarget = 50 * time.Microsecond

var guardCases = []struct {
	name, command string
	want          hook.Verdict
	usual         bool
}{
	{"one command", "git status --short", hook.Allow, true},
	{"a pipeline", "cd web && npm test -- --coverage 2>&1 | tail -n 20", hook.Allow, true},
	{"a wrapped block", `sudo bash -c 'cd /; rm -rf ./*'`, hook.Block, true},
	{"SQL", `psql -h db -c "SELECT id FROM orders WHERE state = 'open'"`, hook.Allow, true},
	{"1,000 commands", strings.Repeat("cp src/a.go src/b.go\n", 1000), hook.Allow, false},
	{"a heredoc of 1 MB", "cat > a.txt <<'EOF'\n" + strings.Repeat("Some text for the file.\n", 41_000) + "EOF", hook.Allow, false},
	{"past a limit", "echo " + strings.Repeat("{a,b}", 40), hook.Ask, false},
}

// guardHook times the handler alone, from a tool's input to the answer.
func guardHook(r *report) {
	handler := guard.New(&hook.Hook{}, func() packs.Own { return packs.Own{Home: "/home/u1"} })
	for i, c := range guardCases {
		event := &hook.Event{Tool: "Bash", Cwd: "/home/u1/app", Input: `{"command":` + hook.Text(c.command) + `}`}
		judge := func() {
			if answer := get(handler.Handle(context.Background(), event)); answer.Verdict != c.want {
				panic(fmt.Sprintf("the guard answered %s to %s: %s", answer.Verdict, c.name, answer.Reason))
			}
		}
		if i == 0 {
			r.row("guard, loading its packs", ms(timed(judge)), "", "", "", "")
		}
		var times []time.Duration
		for range *rounds {
			times = append(times, burst(judge)...)
		}
		took, goal := median(times), ""
		if c.usual {
			goal = verdict("under 50 µs", took < usualCommandTarget)
		}
		r.row("guard, "+c.name, fmt.Sprintf("%.1f µs", took.Seconds()*1e6), "", "", "", goal)
	}
}
