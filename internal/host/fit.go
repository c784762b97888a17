package host

import (
	"fmt"

	"github.com/tenter/tenter/internal/hook"
)

// ReportUnenforced tells the user what a decision asks of a failed call or an
// error, for hosts that let a hook change neither. The replacement stays in the
// decision, so that the record never holds the text that was to be hidden.
func ReportUnenforced(title string, m *hook.Moment, d *hook.Decision) {
	if m == hook.PostToolUseFailure && d.Result != "" {
		d.Notify(title + " cannot replace or hide the text of a failed tool call, so the model has read it unchanged.")
	}
	if d.Handling != "" {
		d.Notify(fmt.Sprintf("A hook asked to %s, but %s handles errors in its own way.", d.Handling, title))
	}
}

// CommonLimits describes what [ReportUnenforced] reports.
func CommonLimits(title string) []string {
	return []string{
		title + " cannot replace or hide the text of a failed tool call: the model reads it, and the user is told.",
		title + " cannot be told to retry, skip or abort after an error: Error hooks only observe.",
		title + " ends a loop of rejected answers after 8 rounds, whatever maxRejections says.",
	}
}
