package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/tenter/tenter/internal/hook"
)

// result is a tool's response, as Claude Code sent it.
type result struct {
	tool     string
	response hook.JSON
	// shape is nil for a tool that gives no text.
	shape *shape
}

func newResult(tool string, response hook.JSON) result {
	r := result{tool: tool, response: response}
	if i := slices.IndexFunc(shapes, func(s shape) bool { return s.tool == tool }); i >= 0 {
		r.shape = &shapes[i]
	} else if strings.HasPrefix(tool, "mcp__") {
		r.shape = &mcpShape
	}
	return r
}

// shown returns the result as hooks see it.
func (r result) shown() hook.JSON {
	if r.shape != nil && !r.response.IsText() {
		if text, ok := r.shape.text(r.response); ok {
			return hook.Text(text)
		}
	}
	return r.response
}

// takes reports whether a hook's value can be put in place of the response.
func (r result) takes(value hook.JSON) bool { return r.shape != nil || sameShape(r.response, value) }

// replace returns the response that shows the model a value that it takes.
func (r result) replace(value hook.JSON) hook.JSON {
	if r.shape == nil || sameShape(r.response, value) {
		return value
	}
	// A script written for Claude Code answers in the tool's shape, not with text.
	out := string(r.shape.holding(newResult(r.tool, value).shown().Text()))
	for _, path := range r.shape.kept {
		if field := r.response.Get(path); field.Exists() {
			out, _ = sjson.SetRaw(out, path, field.Raw) // The path is a constant.
		}
	}
	return hook.JSON(out)
}

// withhold returns a response with nothing of the original, which may be broken,
// and whether it had a place for the notice.
func (r result) withhold(notice string) (hook.JSON, bool) {
	if r.shape != nil {
		return r.shape.holding(notice), true
	}
	if blanked, ok := blank(r.response); ok {
		return blanked, false
	}
	// With nothing to go by, the likeliest shape is the best there is.
	return shapes[0].holding(notice), false
}
