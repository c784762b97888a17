package copilotsdk_test

import (
	"context"
	"strings"
	"testing"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/tenter/tenter"
	"github.com/tenter/tenter/copilotsdk"
)

func TestACallbackDeniesInPlaceOfAnErrorOrAPanic(t *testing.T) {
	engine := newRig(t, "").engine
	for want, c := range map[string]struct {
		engine *tenter.Engine
		input  copilot.PreToolUseHookInput
	}{
		"toolName is missing":        {engine, copilot.PreToolUseHookInput{}},
		"toolArgs must be an object": {engine, copilot.PreToolUseHookInput{ToolName: "bash", ToolArgs: 7}},
		"unsupported type":           {engine, copilot.PreToolUseHookInput{ToolName: "bash", ToolArgs: t.Name}},
		"it crashed":                 {nil, copilot.PreToolUseHookInput{ToolName: "bash"}},
	} {
		out, err := copilotsdk.Hooks(c.engine, nil).OnPreToolUse(c.input, copilot.HookInvocation{})
		if err != nil || out.PermissionDecision != "deny" || !strings.Contains(out.PermissionDecisionReason, want) {
			t.Errorf("got %+v, %v; want a denial with %q", out, err, want)
		}
	}
}

func TestHooksSeeTheSessionsMCPServersAndUnescapedInput(t *testing.T) {
	r := newRig(t, "", tenter.Hook{
		Name: "echo", Event: tenter.PreToolUse,
		Handler: func(_ context.Context, e tenter.Event) (tenter.Answer, error) {
			return tenter.Answer{Context: e.Tool + " " + string(e.Input)}, nil
		},
	})
	r.options.MCPServers = map[string]copilot.MCPServerConfig{"my-server": copilot.MCPStdioServerConfig{}}
	input := copilot.PreToolUseHookInput{ToolName: "my-server-get-it", ToolArgs: map[string]any{"q": "a && b > c"}}
	out, err := copilotsdk.Hooks(r.engine, &r.options).OnPreToolUse(input, copilot.HookInvocation{})
	r.must(err)
	if want := `mcp__my-server__get-it {"q":"a && b > c"}`; out.AdditionalContext != want {
		t.Errorf("the hook saw %s, want %s", out.AdditionalContext, want)
	}
}
