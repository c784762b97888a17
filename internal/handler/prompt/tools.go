package prompt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

// tool is one of a judge's ways into the transcript.
type tool struct {
	model.Tool
	run func(context.Context, transcript, arguments) (finding, error)
}

// finding is a tool's output. The note is in Tenter's words alone, so it can be recorded.
type finding struct{ text, note string }

var tools = []tool{
	{model.Tool{
		Name:        "ReadFile",
		Description: "Read a page of the transcript, which has one numbered line for each message, tool call or result.",
		Parameters: `{"type":"object","properties":{` + pathParameter + `,` + startParameter + `,` +
			`"start_byte":{"type":"integer","description":"Where to start in that line, if it is long."},` +
			`"limit":{"type":"integer","description":"The most lines to read."}}}`,
	}, readFile},
	{model.Tool{
		Name:        "GrepSearch",
		Description: "Search the transcript, ignoring case. Shows the text around each match, with its line and byte.",
		Parameters: `{"type":"object","properties":{"pattern":{"type":"string","description":"Text or an RE2 regular expression."},` +
			pathParameter + `,` + startParameter + `},"required":["pattern"]}`,
	}, grepSearch},
}

const (
	pathParameter  = `"path":{"type":"string","description":"May be left out: the transcript is the only file."}`
	startParameter = `"start_line":{"type":"integer","description":"The line to start at, from 1."}`
)

var toolDefinitions = []model.Tool{tools[0].Tool, tools[1].Tool}

var unknownTool = tool{model.Tool{Name: "unknown"}, func(context.Context, transcript, arguments) (finding, error) {
	return finding{}, errors.New("there is no such tool, only ReadFile and GrepSearch")
}}

func toolNamed(name string) tool {
	for _, t := range tools {
		if fold(t.Name) == fold(name) {
			return t
		}
	}
	return unknownTool
}

// call returns when the context ends, even in the middle of a slow match.
func (t tool) call(ctx context.Context, file transcript, raw string) (finding, error) {
	args, err := readArguments(raw)
	if err != nil {
		return finding{}, err
	}
	if !file.isNamed(args.get("path", "filepath", "file", "filename").String()) {
		return finding{}, errors.New("access denied: only the transcript can be read; leave path out")
	}
	type result struct {
		finding
		err error
	}
	done := make(chan result, 1)
	go func() {
		found, err := t.run(ctx, file, args)
		done <- result{found, err}
	}()
	select {
	case r := <-done:
		return r.finding, r.err
	case <-ctx.Done():
		return finding{}, ctx.Err()
	}
}

// arguments are a call's, by folded name: models use the spellings of the tools that they know.
type arguments map[string]gjson.Result

var separators = strings.NewReplacer("_", "", "-", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

func readArguments(raw string) (arguments, error) {
	object, err := hook.ParseObject([]byte(raw))
	if err != nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	args := arguments{}
	for name, value := range gjson.Parse(string(object)).Map() {
		args[fold(name)] = value
	}
	return args, nil
}

func (a arguments) get(names ...string) gjson.Result {
	for _, name := range names {
		if a[name].String() != "" {
			return a[name]
		}
	}
	return gjson.Result{}
}

// count returns a number that is not negative, and 0 if there is none.
func (a arguments) count(names ...string) int {
	return int(min(max(a.get(names...).Int(), 0), math.MaxInt32))
}

func (a arguments) startLine() int {
	return max(1, a.count("startline", "line", "offset", "start", "fromline"))
}

const pageBytes = 16 << 10

func readFile(ctx context.Context, file transcript, args arguments) (finding, error) {
	first, last := args.startLine(), args.count("endline", "end", "toline")
	if limit := args.count("limit", "lines", "maxlines"); limit > 0 {
		last = first + limit - 1
	}
	from := args.count("startbyte", "byte", "column")
	var page strings.Builder
	note := "That is the end of the transcript"
	err := file.lines(ctx, first, func(number int, text string) bool {
		from = runeStart(text, from)
		shown := ""
		if last == 0 || number <= last {
			shown = head(text[from:], pageBytes-page.Len())
		}
		if shown != "" {
			fmt.Fprintf(&page, "%d: %s\n", number, shown)
		}
		if end := from + len(shown); end < len(text) {
			note = fmt.Sprintf("There is more, from start_line %d and start_byte %d", number, end)
			return false
		}
		from = 0
		return true
	})
	return finding{page.String(), note}, err
}
