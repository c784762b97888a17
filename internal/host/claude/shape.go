package claude

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tenter/tenter/internal/hook"
)

// shape is how a tool's response holds text. Claude Code checks a replacement
// against the tool's schema, and shows the model the original if it does not fit.
type shape struct {
	tool string
	// text returns all that the model reads of a response, if that is only text.
	text func(response hook.JSON) (string, bool)
	// empty is the least response that fits, and the model reads its field at.
	empty, at string
	// kept are the fields that stay when the text is rewritten, but not withheld.
	kept []string
}

var shapes = []shape{
	{
		tool:  "Bash",
		text:  bashText,
		empty: `{"stdout":"","stderr":"","interrupted":false,"isImage":false}`,
		at:    "stdout",
		kept:  []string{"interrupted", "backgroundTaskId", "backgroundOutputPath", "persistedOutputPath", "persistedOutputSize"},
	},
	{
		tool:  "Read",
		text:  readText,
		empty: `{"type":"text","file":{"filePath":"","content":"","numLines":1,"startLine":1,"totalLines":1}}`,
		at:    "file.content",
		kept:  []string{"file.filePath", "file.numLines", "file.startLine", "file.totalLines", "file.truncatedByTokenCap"},
	},
	{
		tool:  "Grep",
		text:  grepText,
		empty: `{"mode":"content","numFiles":0,"filenames":[],"content":""}`,
		at:    "content",
		kept:  []string{"appliedLimit", "appliedOffset", "timedOut"},
	},
	{
		tool:  "Glob",
		text:  globText,
		empty: `{"durationMs":0,"numFiles":1,"filenames":[""],"truncated":false}`,
		at:    "filenames.0",
		kept:  []string{"truncated", "timedOut"},
	},
	{
		tool:  "WebFetch",
		text:  fetchText,
		empty: `{"bytes":0,"code":200,"codeText":"","result":"","durationMs":0,"url":""}`,
		at:    "result",
		kept:  []string{"bytes", "code", "durationMs", "url"},
	},
	{
		tool: "Agent",
		text: agentText,
		empty: `{"status":"completed","prompt":"","agentId":"","content":[{"type":"text","text":""}],` +
			`"totalToolUseCount":0,"totalDurationMs":0,"totalTokens":0,"usage":{"input_tokens":0,"output_tokens":0,` +
			`"cache_creation_input_tokens":null,"cache_read_input_tokens":null,"server_tool_use":null,` +
			`"service_tier":null,"cache_creation":null}}`,
		at: "content.0.text",
		kept: []string{
			"agentId", "agentType", "canContinueAgent", "totalToolUseCount", "totalDurationMs", "totalTokens",
			"worktreePath", "worktreeBranch",
		},
	},
}

// mcpShape is that of every MCP tool, whose response may be a bare string.
var mcpShape = shape{text: mcpText}

func (s *shape) holding(text string) hook.JSON {
	if s.at == "" {
		return hook.Text(text)
	}
	out, _ := sjson.SetRaw(s.empty, s.at, string(hook.Text(text))) // The path is a constant.
	return hook.JSON(out)
}

func bashText(response hook.JSON) (string, bool) {
	stdout, stderr := response.Get("stdout"), response.Get("stderr")
	if stdout.Type != gjson.String || response.Get("structuredContent.0").Exists() {
		return "", false
	}
	if stdout.Str == "" || stderr.Str == "" {
		return stdout.Str + stderr.Str, true
	}
	return stdout.Str + "\n" + stderr.Str, true
}

func readText(response hook.JSON) (string, bool) { return textOf(response.Get("file.content")) }

func grepText(response hook.JSON) (string, bool) {
	if content := response.Get("content"); content.Exists() {
		return textOf(content)
	}
	return globText(response)
}

func globText(response hook.JSON) (string, bool) { return textOf(response.Get("filenames")) }

func fetchText(response hook.JSON) (string, bool) { return textOf(response.Get("result")) }

func agentText(response hook.JSON) (string, bool) { return textOf(response.Get("content")) }

func mcpText(response hook.JSON) (string, bool) { return textOf(gjson.Parse(string(response))) }

// textOf reads a string, or a list of strings or of text blocks, one to a line.
func textOf(value gjson.Result) (string, bool) {
	if !value.IsArray() {
		return value.Str, value.Type == gjson.String
	}
	var text strings.Builder
	separator, ok := "", true
	value.ForEach(func(_, item gjson.Result) bool {
		if item.IsObject() && item.Get("type").Str == "text" {
			item = item.Get("text")
		}
		text.WriteString(separator)
		text.WriteString(item.Str)
		separator, ok = "\n", item.Type == gjson.String
		return ok
	})
	return text.String(), ok
}
