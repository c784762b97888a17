package prompt

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
)

// transcript is the path of the one file that a judge's tools open.
type transcript string

// isNamed reports whether a model means the transcript by this path, which is never opened.
func (t transcript) isNamed(path string) bool {
	if path == "" || path == "." || filepath.Clean(path) == string(t) || path == filepath.Base(string(t)) {
		return true
	}
	stem := fold(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return !strings.Contains(path, "..") && (stem == "transcript" || stem == "executionsummary")
}

// lines hands each item from the first on to visit, as plain text, until visit returns false.
func (t transcript) lines(ctx context.Context, first int, visit func(number int, text string) bool) error {
	f, err := os.Open(string(t))
	if err != nil {
		return fmt.Errorf("the transcript cannot be read: %w", err)
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, 64<<10), 8*hook.MaxEventBytes)
	lines.Scan() // {"items":[
	for number := 1; lines.Scan() && ctx.Err() == nil; number++ {
		if number >= first && string(lines.Bytes()) != "]}" && !visit(number, itemText(lines.Text())) {
			break
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return lines.Err()
}

// startsJSON finds JSON at the start of an item's text, or after a tool's name.
var startsJSON = regexp.MustCompile(`^(\S+ )?[\[{][\s\[{]*"`)

func itemText(line string) string {
	item := gjson.GetMany(line, "role", "type", "text")
	text := item[2].Str
	if strings.Contains(text, `\`) && startsJSON.MatchString(head(text, 256)) {
		text = unescape(text)
	}
	return "[" + item[0].Str + " " + item[1].Str + "] " + text
}

// unescape undoes the escapes in a tool's input or result, which is JSON of its own and may be cut short.
func unescape(text string) string {
	out := make([]byte, 0, len(text))
	for {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			return string(append(out, text...))
		}
		end := start + 1
		for end < len(text) && text[end] != '"' {
			if text[end] == '\\' {
				end++
			}
			end++
		}
		end = min(end+1, len(text))
		// On an error it has appended as much as could be read.
		out, _ = jsontext.AppendUnquote(append(out, text[:start+1]...), text[start:end])
		out, text = append(out, '"'), text[end:]
	}
}
