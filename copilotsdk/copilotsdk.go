// Package copilotsdk puts a [tenter.Engine] into a session of the GitHub Copilot
// SDK for Go. Give the result of [Hooks] to the session's configuration.
package copilotsdk

import (
	"log/slog"
	"maps"
	"os"
	"slices"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/tenter/tenter"
	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/hook"
	adapter "github.com/tenter/tenter/internal/host/copilot"
)

// Host is the `host` of the events, in conditions and in the audit log.
const Host = "copilot-sdk"

// Options describe a session to its hooks.
type Options struct {
	// Agent switches on the hooks of the custom agent with this name. It defaults to TENTER_AGENT.
	Agent string
	// Metadata joins the `metadata` of each event, as with "userId".
	Metadata map[string]string
	// Tools and MCPServers are the session's. They matter where a name has a dash:
	// Copilot calls an MCP tool SERVER-TOOL, and does not say which tools are such.
	Tools      []copilot.Tool
	MCPServers map[string]copilot.MCPServerConfig
	// Notify gets the messages for the user, which the SDK cannot carry: those of
	// hooks, failures that did not block, and what Copilot could not enforce. It may
	// be called from several goroutines. By default they go to [slog.Warn].
	Notify func(sessionID, message string)
}

// Hooks returns callbacks that have the engine judge a session's events. options
// may be nil. Keep the engine open until the session has ended: a closed one
// blocks every prompt and tool call.
//
// The callbacks never return an error or panic, since Copilot would then run the
// tool. They never approve a call either, so the session's permission handler
// stays in force. Callbacks for which Tenter has no event are left nil.
//
// A hook's ask reaches that handler as a [copilot.PermissionRequestHook]. Approving
// it runs the call with no further check, even against the session's deny rules.
func Hooks(engine *tenter.Engine, options *Options) *copilot.SessionHooks {
	if options == nil {
		options = &Options{}
	}
	b := newBridge(engine, options)
	return &copilot.SessionHooks{
		OnSessionStart: callback[copilot.SessionStartHookInput, copilot.SessionStartHookOutput](b, "sessionStart"),
		OnUserPromptSubmitted: callback[copilot.UserPromptSubmittedHookInput, copilot.UserPromptSubmittedHookOutput](
			b, "userPromptSubmitted"),
		OnPreToolUse:  callback[copilot.PreToolUseHookInput, copilot.PreToolUseHookOutput](b, "preToolUse"),
		OnPostToolUse: callback[copilot.PostToolUseHookInput, copilot.PostToolUseHookOutput](b, "postToolUse"),
		OnPostToolUseFailure: callback[copilot.PostToolUseFailureHookInput, copilot.PostToolUseFailureHookOutput](
			b, "postToolUseFailure"),
		OnErrorOccurred: callback[copilot.ErrorOccurredHookInput, copilot.ErrorOccurredHookOutput](b, "errorOccurred"),
		OnAgentStop:     callback[copilot.AgentStopHookInput, copilot.AgentStopHookOutput](b, "agentStop"),
		OnSessionEnd:    callback[copilot.SessionEndHookInput, copilot.SessionEndHookOutput](b, "sessionEnd"),
	}
}

func newBridge(engine *tenter.Engine, options *Options) *bridge {
	program := adapter.Program{Servers: slices.Collect(maps.Keys(options.MCPServers))}
	for _, tool := range options.Tools {
		program.Tools = append(program.Tools, tool.Name)
	}
	b := &bridge{
		engine: (*app.Shared)(engine), adapter: adapter.NewFor(program),
		caller: app.LocalCaller(os.Getenv), env: map[string]string{}, notify: options.Notify,
	}
	for _, name := range []string{"HOME", "COPILOT_HOME", "TENTER_AGENT"} {
		b.env[name] = os.Getenv(name)
	}
	if options.Agent != "" {
		b.env["TENTER_AGENT"] = options.Agent
	}
	if len(options.Metadata) > 0 {
		b.metadata = hook.JSON(hook.Marshal(options.Metadata))
	}
	if b.notify == nil {
		b.notify = func(sessionID, message string) { slog.Warn(message, "session", sessionID) }
	}
	return b
}
