package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tenter/tenter/internal/client"
	"github.com/tenter/tenter/internal/config"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/redact"
	"github.com/tenter/tenter/internal/workflow/service"
)

// starter times the hooks that `tenter init` writes.
func starter(r *report) {
	t := newTenter("hooks: {}", "")
	defer t.close()
	t.output("", client.Sibling("tenter"), "init")
	result := func(text string) string {
		return payload("PostToolUse", "s", `"tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":{"stdout":`+string(hook.Text(text))+`,"stderr":""}`)
	}
	before := toolCall("s", everydayCommand)
	r.row("first event, starter hooks, no server", ms(timed(t.hook("PreToolUse", before, noObjection))))
	t.hook("PreToolUse", toolCall("s", "rm -rf ~"), denied)()
	t.hook("PostToolUse", result("SSN 859-98-0987"), regexp.MustCompile(`REDACTED`))()

	empty := t.runs(before, silent, client.Sibling("empty"))
	source := goFiles("net/http")
	r.compare("starter hooks, before a command", t.hook("PreToolUse", before, noObjection), "an empty Go program", empty, target{atMost: 2})
	r.compare("starter hooks, a 2 KB result", t.hook("PostToolUse", result(strings.Join(source, "")[:2000]), noObjection),
		"an empty Go program", empty, target{atMost: 2})

	for _, h := range config.Load(config.Sources{Hooks: []string{filepath.Join(t.dir, "hooks")}}).Hooks {
		if h.Type == hook.TypeRedact && h.Moment == hook.PostToolUse {
			throughputs(r, redact.New(&h.Redaction))
		}
	}
}

// goFiles returns the text files in a folder of Go's source tree, less test data.
func goFiles(folder string) (texts []string) {
	root := strings.TrimSpace(string(get(exec.Command("go", "env", "GOROOT").Output())))
	must(filepath.WalkDir(filepath.Join(root, "src", folder)+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.Type().IsRegular():
			if data := get(os.ReadFile(path)); utf8.Valid(data) {
				texts = append(texts, string(data))
			}
		}
		return nil
	}))
	return texts
}

// generated repeats a line, with a number that changes, up to a size.
func generated(size int, line string) []string {
	var text strings.Builder
	for i := 1; text.Len() < size; i++ {
		fmt.Fprintf(&text, line, uint32(i)*2654435761)
	}
	return []string{text.String()[:size]}
}

func throughputs(r *report, redactor *redact.Redactor) {
	const (
		logLine = "2027-01-04T10:15:32.114Z INFO api request_id=%08[1]x user=%[1]d path=/v1/tokens/%[1]d status=200 auth=ok 10.0.3.7 12ms\n"
		record  = `{"id":%[1]d,"key":"order-%[1]x","total":%[1]d.25,"created":1798907%[1]d,"tags":["api","access"],"paid":true},`
	)
	for _, c := range []struct {
		name  string
		texts []string
		least float64
	}{
		{"Go's source tree", goFiles(""), 100},
		{"1 MB of logs", generated(1e6, logLine), 50},
		{"32 MiB of logs", generated(32<<20, logLine), 50},
		{"32 MiB of JSON on one line", generated(32<<20, record), 50},
	} {
		var times []time.Duration
		size, changed := 0, 0
		for range 3 {
			size, changed = 0, 0
			times = append(times, timed(func() {
				for _, text := range c.texts {
					masked, _, err := redactor.Text(context.Background(), service.Client{}, text)
					must(err)
					if size += len(text); masked != text {
						changed++
					}
				}
			}))
		}
		rate := float64(size) / 1e6 / median(times).Seconds()
		r.row("starter redactor, "+c.name, fmt.Sprintf("%.0f MB/s", rate), "texts changed", fmt.Sprintf("%d of %d", changed, len(c.texts)), "-",
			verdict(fmt.Sprintf("%.0f MB/s", c.least), rate >= c.least))
	}
}
