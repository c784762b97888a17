package command

import (
	"context"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox"
)

// maxShellOutput is within the tail that the sandbox keeps.
const maxShellOutput = 60 << 10

// Shell runs an agent's commands in the sandbox that hooks have. Each starts afresh.
type Shell struct{ handler *Handler }

// NewShell takes the variables that the grants name from env.
func NewShell(name string, grants hook.Grants, pool *sandbox.Pool, env func(name string) (string, bool)) Shell {
	c := hook.Command{Line: `eval "$(cat)" </dev/null 2>&1`, TextOutput: true, Sandbox: grants}
	return Shell{New(&hook.Hook{Name: name, Command: c}, pool, env)}
}

// Run returns the end of the command's output, and its exit status. e says who calls, and from where.
func (s Shell) Run(ctx context.Context, e *hook.Event, command string) (output string, status int, err error) {
	result, err := s.handler.run(ctx, e, sandbox.Input{Stdin: func(string) []byte { return []byte(command) }})
	return tail(result.Stdout, maxShellOutput), result.Code, err
}
