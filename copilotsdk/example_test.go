package copilotsdk_test

import (
	"context"
	"fmt"
	"log"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/tenter/tenter"
	"github.com/tenter/tenter/copilotsdk"
)

func ExampleHooks() {
	engine, err := tenter.Open(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	client := copilot.NewClient(nil)
	defer client.Stop() //nolint:errcheck // The program is ending.

	// Nobody is there to answer, so what a hook asks about is refused.
	permit := func(request copilot.PermissionRequest, _ copilot.PermissionInvocation) (rpc.PermissionDecision, error) {
		if ask, ok := request.(*copilot.PermissionRequestHook); ok {
			return &rpc.PermissionDecisionReject{Feedback: ask.HookMessage}, nil
		}
		return &rpc.PermissionDecisionApproveOnce{}, nil
	}
	ctx := context.Background()
	session, err := client.CreateSession(ctx, &copilot.SessionConfig{
		OnPermissionRequest: permit,
		Hooks: copilotsdk.Hooks(engine, &copilotsdk.Options{
			Notify: func(_, message string) { fmt.Println(message) },
		}),
	})
	if err == nil {
		_, err = session.SendAndWait(ctx, copilot.MessageOptions{Prompt: "Run the tests."})
	}
	if err != nil {
		log.Print(err)
	}
}
