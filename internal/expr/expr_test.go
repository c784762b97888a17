package expr_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/testenv"
)

func compile(t *testing.T, source string) *expr.Condition {
	t.Helper()
	c, err := expr.Compile(hook.PostToolUse, source)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func call(input string) *hook.Event {
	return &hook.Event{
		Moment: hook.PostToolUse, Tool: "Book", Turn: 3, Input: hook.JSON(input), Result: `"done"`,
		Caller: hook.Caller{Login: "ann"},
	}
}

func TestConditionsReadTheEvent(t *testing.T) {
	e := call(`{"total":"60000","n":2,"price":2.5,"id":9007199254740993,"big":18446744073709551615,
		"tags":["a",{"b":null}],"ok":true,"command":"sudo ls"}`)
	for source, want := range map[string]bool{
		`tool_name == "Book" && host_tool_name == "Book" && tool_succeeded`:   true,
		`tool_result == "done" && current_turn == 3`:                          true,
		`metadata.userId == "ann" && metadata.agentId == ""`:                  true,
		`int(tool_input.total) > 50000`:                                       true,
		`tool_input.n < tool_input.price && tool_input.n == 2.0`:              true,
		`tool_input.id == 9007199254740993`:                                   true,
		`tool_input.id == 9007199254740992`:                                   false,
		`tool_input.big == 18446744073709551615u`:                             true,
		`tool_input.tags[1].b == null && tool_input.tags.exists(t, t == "a")`: true,
		`tool_input.ok`: true,
		`has(tool_input.path) && tool_input.path == "x"`: false,
		`tool_input.?path.orValue("") == ""`:             true,
		`tool_input.command.matches("\\bsudo\\b")`:       true,
		`matches(tool_input.command, "(?i)^LS")`:         false,
		`tool_input.command.split(" ")[0] == "sudo"`:     true,
	} {
		if got, err := compile(t, source).Holds(t.Context(), e); err != nil || got != want {
			t.Errorf("%s gives %v, %v; want %v", source, got, err, want)
		}
	}
}

func TestAConditionSeesARewrite(t *testing.T) {
	c, e := compile(t, `tool_input.n == 2`), call("")
	for _, n := range []int{1, 2, 3} {
		e.Input = hook.JSON(fmt.Sprintf(`{"n":%d}`, n))
		if got, err := c.Holds(t.Context(), e); err != nil || got != (n == 2) {
			t.Errorf("on %s it gives %v, %v", e.Input, got, err)
		}
	}
}

func TestMistakesAreFoundAtLoad(t *testing.T) {
	for source, want := range map[string]string{
		`prompt == "x"`:            "undeclared reference to 'prompt', at column 1",
		"true &&\n  tool_nam == 1": "at line 2 of the condition, column 3",
		`tool_name ==`:             "Syntax error",
		`tool_name`:                "it gives string, not true or false",
		`current_turn == "3"`:      "no matching overload",
		`tool_name.matches("(")`:   "invalid matches argument",
	} {
		_, err := expr.Compile(hook.PostToolUse, source)
		testenv.WantError(t, err, want)
	}
}

func TestWhatCannotBeEvaluatedIsAnErrorNotFalse(t *testing.T) {
	for source, want := range map[string]string{
		`tool_input.path == "x"`:       "no such key: path",
		`tool_input.n`:                 "it gave int, not true or false",
		`tool_input.n.matches("x")`:    "matches needs a string, not int",
		`tool_input.path.matches("x")`: "no such key: path",
	} {
		_, err := compile(t, source).Holds(t.Context(), call(`{"n":1}`))
		testenv.WantError(t, err, want)
	}
}

func longList(n int) *hook.Event { return call(`{"list":[` + strings.Repeat("1,", n) + `1]}`) }

func TestARunawayLoopIsStopped(t *testing.T) {
	c := compile(t, `tool_input.list.all(a, tool_input.list.all(b, a == b))`)
	if !c.Loops() {
		t.Error("the condition does not say that it loops")
	}
	_, err := c.Holds(t.Context(), longList(3000))
	testenv.WantError(t, err, "the cost limit")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = c.Holds(ended, longList(3000))
	testenv.WantError(t, err, "interrupted")
}

func TestLargeInputStaysWithinTheCostLimit(t *testing.T) {
	e := longList(50_000)
	e.Result = hook.Text(strings.Repeat("text ", 2<<20))
	c := compile(t, `tool_input.list.all(n, n == 1) && !["key", "secret"].exists(w, tool_result.contains(w))`)
	if got, err := c.Holds(t.Context(), e); err != nil || !got {
		t.Errorf("it gives %v, %v", got, err)
	}
}
