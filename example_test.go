package tenter_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tenter/tenter"
)

// A program asks the user's hooks before it runs a tool.
func Example() {
	engine, err := tenter.Open(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	decision, err := engine.Fire(context.Background(), tenter.Event{
		Name: tenter.PreToolUse, Session: "s1", Tool: "Bash", Input: json.RawMessage(`{"command": "ls"}`),
	})
	if err != nil {
		log.Print(err) // The decision is then a block.
	}
	fmt.Println(decision.Verdict)
	// Output: allow
}

func ExampleOpen_paths() {
	dir, err := os.MkdirTemp("", "hooks")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	const file = `hooks: {Stop: [{when: "size(final_output) < 5", deny: Show your work.}]}`
	_ = os.WriteFile(filepath.Join(dir, "stop.yaml"), []byte(file), 0o600)

	engine, err := tenter.Open(&tenter.Options{Paths: []string{dir}, NoRecord: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer engine.Close()

	decision, _ := engine.Fire(context.Background(), tenter.Event{Name: tenter.Stop, FinalOutput: "4"})
	fmt.Println(decision.Verdict, decision.Reason)
	// Output: block Show your work.
}

func ExampleHook() {
	budget := func(_ context.Context, event tenter.Event) (tenter.Answer, error) {
		var flight struct{ Cents int }
		if err := json.Unmarshal(event.Input, &flight); err != nil {
			return tenter.Answer{}, err // A failure blocks the call.
		}
		if flight.Cents > 50000 {
			return tenter.Answer{Verdict: tenter.Block, Reason: "Over the budget."}, nil
		}
		return tenter.Answer{}, nil
	}
	engine, err := tenter.Open(&tenter.Options{Hooks: []tenter.Hook{
		{Name: "budget", Event: tenter.PreToolUse, Tools: []string{"BookFlight"}, Handler: budget},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	decision, _ := engine.Fire(context.Background(), tenter.Event{
		Name: tenter.PreToolUse, Tool: "BookFlight", Input: json.RawMessage(`{"cents": 65000}`),
	})
	fmt.Println(decision.Verdict, decision.Reason)
	// Output: block Over the budget.
}
