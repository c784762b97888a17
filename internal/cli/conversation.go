package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/agent"
	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/hook"
)

// conversation is the terminal's side of a run. It implements [agent.User].
type conversation struct {
	*cli
	*keyboard
	asJSON bool
	// events are those since the last outcome, for --json.
	events []agent.Report
	// notice is the last one shown for this prompt, since some come with every event.
	notice string
}

func newConversation(c *cli, asJSON bool) *conversation {
	return &conversation{cli: c, keyboard: newKeyboard(c.stdin), asJSON: asJSON}
}

// hold runs a whole session: for the one prompt given, or for each line of stdin.
func (t *conversation) hold(ctx context.Context, options agent.Options, given []string) error {
	session, err := agent.Start(ctx, options)
	// No line of JSON follows the last events.
	defer func() {
		for _, r := range t.events {
			t.notify(r)
		}
	}()
	last := agent.Outcome{Status: agent.Answered}
	switch {
	case err != nil:
		last, err = t.report(agent.OutcomeOf(err))
	case len(given) > 0:
		last, err = t.report(session.Ask(ctx, given[0]))
	default:
		last, err = t.chat(ctx, session)
	}
	switch {
	case last.Status == agent.Aborted:
		session.End(ctx, "abort")
	case err != nil || !slices.Contains(succeeded, last.Status):
		session.End(ctx, "error")
	default:
		session.End(ctx, "complete")
		return nil
	}
	return errors.Join(errReported, err)
}

func (t *conversation) chat(ctx context.Context, session *agent.Session) (last agent.Outcome, err error) {
	last.Status = agent.Answered
	if t.atTerminal {
		t.err.line("%s, in %s mode. Ctrl-D ends the session.", session.Name, session.Mode)
	}
	for err == nil && last.Status != agent.Aborted {
		if t.atTerminal {
			t.err.print("> ")
		}
		var prompt string
		if prompt, err = t.readLine(ctx); err == nil && strings.TrimSpace(prompt) != "" {
			last, err = t.report(session.Ask(ctx, prompt))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return last, err
}

func (t *conversation) report(out agent.Outcome) (_ agent.Outcome, err error) {
	t.notice = ""
	switch {
	case t.asJSON:
		_, err = t.stdout.Write(append(hook.Marshal(struct {
			agent.Outcome
			Events []agent.Report `json:"events"`
		}{out, t.events}), '\n'))
		t.events = nil
	case out.Status == agent.Answered:
		t.out.line("%s", out.Answer)
	case out.Status == agent.Suppressed:
		t.err.line("A hook keeps the answer from view.")
	default:
		t.err.line("No answer (%s): %s", out.Status, out.Reason)
	}
	return out, err
}

// Show leaves out the events at which nothing happened.
func (t *conversation) Show(r agent.Report) {
	r.Decision = app.Public(r.Decision)
	if t.asJSON {
		t.events = append(t.events, r)
		return
	}
	d := &r.Decision
	if r.Tool+r.Text != "" || d.Verdict != hook.Allow || slices.ContainsFunc(d.Hooks, worthShowing) {
		t.err.line("%-5s  %s", d.Verdict, words(r.Event, r.Tool, brief(r.Text)))
		printTrace(t.err, d.Hooks, d.Reason)
		if d.Context != "" {
			t.err.line("    context: %s", oneLine(brief(d.Context)))
		}
	}
	t.notify(r)
}

func (t *conversation) notify(r agent.Report) {
	notice := r.Decision.Notification
	if standing := len(r.Decision.Hooks) == 0; notice != "" && (notice != t.notice || !standing) {
		t.err.line("%s", indent(notice, "! "))
		t.notice = notice
	}
}

// Confirm shows the whole input: the user approves exactly what will run.
func (t *conversation) Confirm(ctx context.Context, tool string, input hook.JSON, why string) bool {
	t.dropTypedAhead()
	if why != "" {
		t.err.line("%s", indent(why, "? "))
	}
	t.err.print("Run " + words(tool, string(input)) + " ? [y/N] ")
	answer, err := t.readLine(ctx)
	if err != nil {
		t.err.line("\nNobody answered, so it does not run. With --mode autonomous, only a hook's ask needs an answer.")
	} else if !t.atTerminal {
		t.err.line("%s", oneLine(brief(answer)))
	}
	return isYes(answer)
}
