package engine_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/testenv"
)

func TestAHookThatHangsFailsAtItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := fire(t, hook.PreToolUse, with(hook.Hook{Name: "a", Timeout: 5 * time.Second}, hangs), named("b", silent))
		testenv.Same(t, d.Verdict, hook.Block)
		testenv.Same(t, d.Hooks[0], hook.Trace{Name: "a", Outcome: hook.Failed, Error: "it timed out after 5 s", MS: 5000})
		testenv.Same(t, d.Hooks[1].Outcome, hook.Allow)
	})
}

func TestHooksUnfinishedAtTheEventsDeadlineFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := with(hook.Hook{Name: "slow", Timeout: 250 * time.Second, FailMode: hook.Allow}, hangs)
		start := time.Now()
		d := fire(t, hook.PreToolUse, slow, slow, slow, named("late", silent))
		testenv.Same(t, time.Since(start), hook.EventDeadline)
		testenv.Same(t, outcomes(d), "slow:failed slow:failed slow:failed late:failed")
		contains(t, d.Reason, `"late" failed: the event's 600 s ran out`)
	})
}

func TestOnlyNeighbouringPromptHooksRunTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		second := looks(func(*hook.Event) { time.Sleep(time.Second) })
		judge, script := with(hook.Hook{Name: "j", Type: hook.TypePrompt}, second), named("s", second)
		start := time.Now()
		d := fire(t, hook.Stop, judge, judge, judge, script, script, judge)
		testenv.Same(t, time.Since(start), 4*time.Second)
		testenv.Same(t, outcomes(d), "j:allow j:allow j:allow s:allow s:allow j:allow")
	})
}

type endlessLoop struct{}

func (endlessLoop) Loops() bool { return true }

func (endlessLoop) Holds(ctx context.Context, _ *hook.Event) (bool, error) {
	<-ctx.Done()
	return false, ctx.Err()
}

func TestAConditionThatLoopsIsHeldToTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := fire(t, hook.PreToolUse, with(hook.Hook{When: endlessLoop{}}, silent))
		testenv.Same(t, d.Hooks[0].Error, "when: it timed out after 30 s")
	})
}
