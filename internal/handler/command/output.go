package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox"
)

// How much of a script's output is kept, in bytes from its end.
const (
	maxLog     = 16 << 10
	maxReason  = 8 << 10
	maxContext = 32 << 10
	maxCause   = 400
)

// blockingExit is the status by which a script blocks.
const blockingExit = 2

// The statuses by which a shell says that it could not run a program.
const (
	notExecutable = 126
	notFound      = 127
)

func readJSON(m *hook.Moment, r sandbox.Result) (hook.Answer, error) {
	answer, err := hook.ParseAnswer(r.Stdout)
	switch {
	case r.Code == blockingExit:
		return blocked(cmp.Or(tail(r.Stderr, maxReason), answer.Reason)), nil
	case r.Code != 0:
		return hook.Answer{}, exitError(r)
	case m == hook.SessionStart && errors.Is(err, hook.ErrNoAnswer):
		return hook.Answer{Context: tail(r.Stdout, maxContext)}, nil
	case errors.Is(err, hook.ErrNoAnswer):
		return hook.Answer{}, fmt.Errorf("%w; for an ordinary command, set `output: text`", err)
	default:
		return answer, err
	}
}

// interpreterError is how bash and Python say that they cannot run a script. They too exit with 2.
var interpreterError = regexp.MustCompile(`(?m)^\S+: (-c: )?(line \d+: (syntax error|unexpected EOF)|can't open file)`)

// blocked keeps the block when the script seems broken: its stderr may only be quoting the event.
func blocked(reason string) hook.Answer {
	answer := hook.Answer{Verdict: hook.Block, Reason: reason}
	if interpreterError.MatchString(reason) {
		answer.Notification = "A hook's own script seems to be broken; `tenter validate` checks it."
		answer.Reason += "\n" + answer.Notification + " " + hook.WayOut
	}
	return answer
}

func readText(r sandbox.Result) hook.Answer {
	if r.Code == 0 {
		return hook.Answer{Context: tail(r.Stdout, maxContext)}
	}
	// Each stream gets at least half of the room, and whatever the other leaves.
	out := tail(r.Stdout, max(maxReason/2, maxReason-len(r.Stderr)))
	reason := strings.TrimSpace(out + "\n" + tail(r.Stderr, max(maxReason/2, maxReason-len(out))))
	if reason == "" {
		reason = "The check failed: " + exitError(r).Error() + "."
	}
	return hook.Answer{Verdict: hook.Block, Reason: reason}
}

func exitError(r sandbox.Result) error {
	text := fmt.Sprintf("it exited with status %d", r.Code)
	if r.Signal != 0 {
		text = fmt.Sprintf("it was ended by signal %d (%v)", r.Signal, r.Signal)
	}
	lines := bytes.TrimSpace(r.Stderr)
	if last := tail(lines[bytes.LastIndexByte(lines, '\n')+1:], maxCause); last != "" {
		text += ": " + last
	}
	if r.Code == notFound || r.Code == notExecutable {
		text += " (its sandbox holds only the system's programs; `sandbox: project` adds those on the agent's PATH)"
	}
	return errors.New(text)
}

// tail returns the last lines of output that fit in size, as valid text.
func tail(output []byte, size int) string {
	output = bytes.TrimRight(output, " \t\r\n")
	prefix := ""
	if len(output) > size {
		output, prefix = output[len(output)-size:], "[earlier output cut]\n"
		// A cut line could hold the end of a secret, which nothing would recognise.
		if i := bytes.IndexByte(output, '\n'); i >= 0 {
			output = output[i+1:]
		} else if i := bytes.IndexAny(output, " \t\""); i >= 0 {
			output = output[i+1:]
		}
	}
	return prefix + strings.ToValidUTF8(string(output), "\ufffd")
}
