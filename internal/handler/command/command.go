// Package command handles command hooks: it gives a script the event in the
// sandbox, and reads its exit status and output as an answer.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox"
)

// Handler runs one hook's script.
type Handler struct {
	pool *sandbox.Pool
	hook *hook.Hook
	// env is the granted variables as a job holds them, unless one is missing.
	env     string
	missing error
}

// New returns the handler of a command hook. It takes the variables that the hook names from env.
func New(h *hook.Hook, pool *sandbox.Pool, env func(name string) (string, bool)) *Handler {
	entries, missing := Variables(h.Command.Sandbox.Env, env)
	return &Handler{pool: pool, hook: h, env: strings.Join(entries, "\x00"), missing: missing}
}

// Variables gives each entry that is only a NAME its value.
func Variables(entries []string, env func(name string) (string, bool)) ([]string, error) {
	var set []string
	for _, entry := range entries {
		name, value, known := strings.Cut(entry, "=")
		if !known {
			value, known = env(name)
		}
		if !known {
			return nil, fmt.Errorf("its variable %s has no value; set it in the file env beside config.yaml", name)
		}
		set = append(set, name+"="+value)
	}
	return set, nil
}

// Handle fails if the script cannot run, passes a limit, or gives no answer that can be read.
func (h *Handler) Handle(ctx context.Context, e *hook.Event) (hook.Answer, error) {
	transcript, err := e.Transcript()
	if err != nil {
		return hook.Answer{}, fmt.Errorf("its transcript could not be written: %w", err)
	}
	result, err := h.run(ctx, e, sandbox.Input{Transcript: transcript, Stdin: e.Encode})
	var answer hook.Answer
	switch {
	case err != nil:
	case h.hook.Command.TextOutput:
		answer = readText(result)
	default:
		answer, err = readJSON(e.Moment, result)
	}
	if result.Advice != "" && err == nil {
		// What the script did say stands. Only its silence cannot be trusted.
		if answer.Verdict = hook.Stricter(hook.Allow, answer.Verdict); answer == (hook.Answer{Verdict: hook.Allow}) {
			err = errors.New(result.Advice)
		}
		answer.Notification = hook.JoinLines(answer.Notification, fmt.Sprintf("Tenter hook %q may not work: %s.", h.hook.Name, result.Advice))
	} else if result.Advice != "" {
		err = fmt.Errorf("%w; %s", err, result.Advice)
	}
	answer.Log = tail(result.Stderr, maxLog)
	return answer, err
}

func (h *Handler) run(ctx context.Context, e *hook.Event, in sandbox.Input) (sandbox.Result, error) {
	if h.missing != nil {
		return sandbox.Result{}, h.missing
	}
	return h.pool.Run(ctx, h.job(e), in)
}

// job takes paths only from a caller on this machine.
func (h *Handler) job(e *hook.Event) sandbox.Job {
	job := sandbox.Job{Hook: h.hook, Env: h.env}
	if !e.Caller.Local {
		return job
	}
	job.ProjectDir = cmp.Or(e.Caller.ProjectDir, e.Cwd)
	if grants := &h.hook.Command.Sandbox; grants.Project || grants.Off {
		job.Cwd, job.Path = e.Cwd, e.Caller.Path
	}
	return job
}
