package hook

import (
	"os"
	"strings"
	"testing"
)

var effectWords = []struct {
	effect Effect
	words  string
}{
	{MayBlock, "block"},
	{MayAsk, "ask"},
	{MayRewritePrompt, "rewrite the prompt"},
	{MayRewriteInput, "rewrite the input"},
	{MayRewriteResult, "rewrite the result"},
	{MayHandleError, "retry, skip or abort"},
	{MayAddContext, "add context"},
	{MaySuppressOutput, "suppress output"},
}

func rowOf(m *Moment) string {
	code := func(names []string) string {
		if len(names) == 0 {
			return "none"
		}
		return "`" + strings.Join(names, "`, `") + "`"
	}
	var fields, effects []string
	for _, f := range m.Fields {
		fields = append(fields, f.Name)
	}
	for _, e := range effectWords {
		if m.Allows(e.effect) {
			effects = append(effects, e.words)
		}
	}
	if len(effects) == 0 {
		effects = []string{"only observe"}
	}
	return "| " + strings.Join([]string{code([]string{m.Name}), code(m.Spellings), code(fields), strings.Join(effects, ", ")}, " | ") + " |\n"
}

func TestTheEventsPageAgreesWithTheCode(t *testing.T) {
	data, err := os.ReadFile("../../docs/events.md")
	if err != nil {
		t.Fatal(err)
	}
	page, table := string(data), "|---|---|---|---|\n"
	for _, m := range Moments {
		table += rowOf(m)
	}
	if !strings.Contains(page, table+"\n") {
		t.Errorf("the table of events should read:\n%s", table)
	}
	for _, f := range commonFields {
		if !strings.Contains(page, "`"+f.Name+"`") {
			t.Errorf("the page does not mention %s", f.Name)
		}
	}
}
