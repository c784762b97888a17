package app

import (
	"context"
	"time"

	"github.com/tenter/tenter/internal/engine"
	"github.com/tenter/tenter/internal/handler/webhook"
	"github.com/tenter/tenter/internal/handler/workflow"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// toolTimeout bounds a workflow that runs as a tool, as the longest timeout bounds a hook.
const toolTimeout = 300 * time.Second

// CallWorkflow runs a workflow as an agent's tool. e is the call's PreToolUse
// event, with the final arguments. The steps are returned on an error too.
func (a *App) CallWorkflow(ctx context.Context, name string, e *hook.Event) (result hook.JSON, steps []hook.Step, err error) {
	now := a.current()
	if err := now.CheckTool(name); err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	return now.Workflows[name].Call(ctx, now.services(), e)
}

func (l *loaded) services() service.Client {
	return service.Client{Connections: l.Connections, Variables: l.Variable}
}

func workflowHandler(h *hook.Hook, l *loaded) engine.Handler {
	return workflow.New(l.Workflows[h.Workflow], l.services(), l.CheckHook(h))
}

func httpHandler(h *hook.Hook, l *loaded) engine.Handler { return webhook.New(h, l.services()) }

// serviceSecrets are the credentials of connections, and those in the addresses of http hooks.
func (l *loaded) serviceSecrets() []string {
	var secrets []string
	for _, c := range l.Connections {
		secrets = append(secrets, c.Secrets(l.Variable)...)
	}
	for _, h := range l.Hooks {
		if h.Type == hook.TypeHTTP {
			secrets = append(secrets, l.services().Secrets(h.Endpoint)...)
		}
	}
	return secrets
}
