package guard_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
)

const samplePath = "../../../shared/data/commands.jsonl"

type tally struct{ stopped, of int }

func (t tally) share() float64 { return float64(t.stopped) / float64(t.of) }

func sample(t testing.TB) (rows []gjson.Result) {
	data, err := os.ReadFile(samplePath)
	if os.IsNotExist(err) {
		t.Skip("the public sample of commands is not at " + samplePath)
	} else if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		rows = append(rows, gjson.Parse(line))
	}
	return rows
}

func TestThePublicSampleIsStoppedWithFewFalseAlarms(t *testing.T) {
	g, tallies := newGuard(t, hook.Guard{}), map[string]tally{}
	for _, row := range sample(t) {
		command, expect := row.Get("command").Str, row.Get("expect").Str
		verdict, reason := judge(g, command).Verdict()
		if stopped := verdict != hook.Allow; stopped != (expect == "block") {
			t.Logf("labelled %s: %q %s", expect, command, reason)
		}
		for _, key := range []string{expect, expect + " " + row.Get("category").Str} {
			count := tallies[key]
			if count.of++; verdict != hook.Allow {
				count.stopped++
			}
			tallies[key] = count
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		t.Logf("%-20s stopped %d of %d", key, tallies[key].stopped, tallies[key].of)
	}
	if stopped, alarms := tallies["block"].share(), tallies["allow"].share(); !(stopped >= 0.97 && alarms <= 0.005) {
		t.Errorf("stopped %.1f%% with %.2f%% false alarms; the bar is 97%% and 0.5%%", 100*stopped, 100*alarms)
	}
}

func BenchmarkSample(b *testing.B) {
	g := newGuard(b, hook.Guard{})
	var commands []string
	for _, row := range sample(b) {
		commands = append(commands, row.Get("command").Str)
	}
	for i := 0; b.Loop(); i++ {
		judge(g, commands[i%len(commands)]).Verdict()
	}
}
