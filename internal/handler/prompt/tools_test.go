package prompt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

// after returns a Stop event whose transcript holds these texts.
func after(t testing.TB, texts ...string) *hook.Event {
	var items []string
	for _, text := range texts {
		items = append(items, `{"type":"message","role":"user","text":`+string(hook.Text(text))+`}`)
	}
	path := filepath.Join(t.TempDir(), "123")
	if err := os.WriteFile(path, []byte("{\"items\":[\n"+strings.Join(items, ",\n")+"\n]}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	e := stop("done")
	e.Transcript = func() (string, error) { return path, nil }
	return e
}

func using(tool, arguments string) reply {
	return reply{Calls: []model.Call{{Name: tool, Arguments: arguments}}}
}

// use returns what the model reads after one call.
func use(t testing.TB, e *hook.Event, tool, arguments string) string {
	t.Helper()
	tr := judge(t, hook.Hook{}, e, using(tool, arguments), fine)
	if tr.err != nil || len(tr.Work.Steps) != 1 {
		t.Fatalf("got %v with steps %v", tr.err, tr.Work.Steps)
	}
	return tr.requests[1].Last().Text
}

func TestSearchFindsTextAsItWasWritten(t *testing.T) {
	padding := strings.Repeat("é ", 1<<18)
	e := after(t, "first", padding+"the Cause is disk-7 "+padding, "cost (USD) in C:\\temp is \"high\"\nnext line",
		`Bash {"command":"echo \"caf\u00e9\" > a\\b"}`, "ı ɐ straße")
	for pattern, want := range map[string]string{
		"the cause":       "line 2, byte 786",
		`disk-\d+`:        "Cause is disk-7",
		"absent|DISK":     "disk-7",
		"cost (USD)":      "line 3",
		"cost (":          "line 3",
		`C:\temp`:         "line 3",
		`"high"`:          "line 3",
		"\"high\"\nnext":  "line 3",
		"^next line$":     "line 3",
		`echo "café" > a`: `echo "café" > a\b`,
		"STRAßE":          "line 5",
		`[0-9]{4}`:        "No matches",
		"":                "Error: pattern",
	} {
		got := use(t, e, "GrepSearch", `{"pattern":`+string(hook.Text(pattern))+`}`)
		contains(t, got, want)
		if len(got) > 1000 {
			t.Errorf("%q gave %d bytes", pattern, len(got))
		}
	}
}

func TestSearchOutputIsBoundedAndSaysWhereToGoOn(t *testing.T) {
	e := after(t, slices.Repeat([]string{strings.Repeat("match and more ", 1000)}, 100)...)
	got := use(t, e, "grep_search", `{"query":"match"}`)
	contains(t, got, "line 1 has more matches", "there are more, from start_line")
	equal(t, len(got) < 17<<10, true)
	contains(t, use(t, e, "GrepSearch", `{"pattern":"match","startLine":"100"}`), "line 100,", "Lines that match: 1.")
}

func TestPagesAddUpToTheWholeTranscript(t *testing.T) {
	e := after(t, "first", strings.Repeat("é", 30_000), "last")
	more := regexp.MustCompile(`from start_line (\d+) and start_byte (\d+)`)
	page := use(t, e, "ReadFile", "")
	all := page
	for next := more.FindStringSubmatch(page); next != nil; next = more.FindStringSubmatch(page) {
		page = use(t, e, "ReadFile", fmt.Sprintf(`{"start_line":%s,"start_byte":%s}`, next[1], next[2]))
		all += page
		equal(t, len(page) < 17<<10, true)
	}
	equal(t, strings.Count(all, "é"), 30_000)
	contains(t, all, "1: [user message] first", "3: [user message] last", "the end of the transcript")
	contains(t, use(t, e, "ReadFile", `{"offset":-5,"limit":1}`), "first\n\n</", "from start_line 2 and start_byte 0")
	contains(t, use(t, e, "ReadFile", `{"line":3,"start_byte":1e30}`), "the end of the transcript")
}

func TestToolsReachOnlyTheTranscript(t *testing.T) {
	e := after(t, "inside")
	path, _ := e.Transcript()
	other, _ := after(t, "outside").Transcript()
	for _, tool := range []string{"ReadFile", "GrepSearch"} {
		for name, want := range map[string]string{
			path: "inside", "transcript.json": "inside", "": "inside", other: "Error: access denied", "../123": "Error: access denied",
		} {
			for _, key := range []string{"path", "file_path", "filePath"} {
				contains(t, use(t, e, tool, fmt.Sprintf(`{%q:%q,"pattern":"side"}`, key, name)), want)
			}
		}
	}
	contains(t, use(t, e, "Bash", `{}`), "no such tool")
	contains(t, use(t, e, "ReadFile", `{"path`), "not a JSON object")
}

func TestRoundsAndCallsAreBounded(t *testing.T) {
	greedy := reply{Calls: slices.Repeat(using("ReadFile", "{}").Calls, 10)}
	tr := judge(t, hook.Hook{}, after(t, "short"), greedy)
	contains(t, fmt.Sprint(tr.err), "after 8 rounds")
	equal(t, []int{len(tr.requests), len(tr.requests[8].Tools), len(tr.Work.Steps), tr.Work.ModelCalls}, []int{9, 0, 64, 9})

	tr = judge(t, hook.Hook{}, after(t, strings.Repeat("long", 1<<20)), greedy, fine)
	equal(t, []any{tr.Verdict, len(tr.requests[1].Tools), len(tr.requests[1].Body) < 160<<10}, []any{"allow", 0, true})
}

func TestAModelThatTakesNoToolsJudgesWithoutAndTheRecordSaysSo(t *testing.T) {
	refusal := reply{Status: 400, Text: "m does not support tools"}
	tr := judge(t, hook.Hook{}, after(t, "text"), refusal, refusal, fine)
	equal(t, []any{tr.err, tr.Verdict, tr.requests[2].Tools}, []any{nil, "allow", []string{}})
	contains(t, fmt.Sprint(tr.Work.Steps), "takes no tools")
}

func BenchmarkSearchOf10MB(b *testing.B) {
	var texts []string
	for i := range 10 {
		var text strings.Builder
		for j := 0; text.Len() < 1e6; j++ {
			fmt.Fprintf(&text, "pod-%d ready=\"true\" restarts=%d\n", j, i)
		}
		texts = append(texts, text.String())
	}
	e := after(b, append(texts, "Root cause: INC-4711 out of memory")...)
	for _, pattern := range []string{"root cause", `INC-\d+`, "memory|disk", "pod.*evicted", `[a-z]{5}:`} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				use(b, e, "GrepSearch", `{"pattern":`+string(hook.Text(pattern))+`}`)
			}
		})
	}
}
