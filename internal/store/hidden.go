package store

import (
	"cmp"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/quote"
)

// hiddenText is what hooks kept from the model, and so must not be stored.
type hiddenText struct {
	quote.Hidden
	// field names the event's field that was blocked.
	field string
}

func hiddenIn(e *hook.Event, d *hook.Decision) hiddenText {
	h := hiddenText{Hidden: quote.Hidden{Replaced: e.Replaced}}
	switch {
	case e.Moment == hook.UserPromptSubmit && d.Verdict == hook.Block:
		h.field, h.Blocked = "prompt", e.Prompt
	case e.Moment == hook.PostToolUse && d.Verdict == hook.Block:
		h.field, h.Blocked = "tool_result", e.Result.Text()
	case e.Moment == hook.PostToolUseFailure && d.Result != "" && d.Result.Text() != e.Error:
		h.field, h.Blocked = "error", e.Error
	case len(e.Replaced) > 0:
		h.Kept = cmp.Or(e.Prompt, e.Result.Text(), e.Error)
	}
	return h
}

func (h *hiddenText) exists() bool { return h.field != "" || len(h.Replaced) > 0 }
