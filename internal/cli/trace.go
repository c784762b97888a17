package cli

import (
	"fmt"
	"strings"

	"github.com/tenter/tenter/internal/hook"
)

// printTrace gives a line for each hook that ran, and then the reason if no hook accounts for it.
func printTrace(out terminal, traces []hook.Trace, reason string) {
	for _, t := range traces {
		if !worthShowing(t) {
			continue
		}
		outcome := string(t.Outcome)
		if t.Observed {
			outcome += " (observed)"
		} else if t.Outcome == hook.Block || t.Outcome == hook.Failed || t.Outcome == hook.Ask && t.Reason == reason {
			reason = ""
		}
		out.line("    %s", words(t.Name+": "+outcome, milliseconds(t.MS), cut(t.Reason+t.Error, 400), brief(t.Note)))
		if t.Work != nil {
			printWork(out, t.Work)
		}
		if t.Stderr != "" {
			out.line("      stderr: %s", oneLine(brief(t.Stderr)))
		}
	}
	if reason != "" {
		out.line("    %s", oneLine(reason))
	}
}

// worthShowing is false for a hook whose condition did not hold.
func worthShowing(t hook.Trace) bool { return t.Outcome != hook.Skipped || t.Note != "" }

func printWork(out terminal, w *hook.Work) {
	if w.ModelCalls > 0 {
		out.line("      %s", words(w.Model+": "+count(w.ModelCalls, "call"), milliseconds(w.ModelMS),
			fmt.Sprintf("%d tokens in, %d out", w.InputTokens, w.OutputTokens)))
	}
	for _, step := range w.Steps {
		out.line("      %s", words(step.Name+" ("+step.Kind+")", milliseconds(step.MS), brief(step.Note), brief(step.Error)))
	}
}

func milliseconds(ms float64) string { return fmt.Sprintf("%.1f ms", ms) }

func brief(text string) string { return cut(text, 120) }

func cut(text string, length int) string {
	if short := fmt.Sprintf("%.*s", length, text); short != text {
		return short + "..."
	}
	return text
}

func words(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, oneLine(part))
		}
	}
	return strings.Join(kept, "  ")
}
