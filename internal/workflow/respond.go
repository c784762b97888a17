package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
)

// toolResult is the one output of a workflow that an agent calls.
const toolResult = "result"

// outputs has the effect that an event must allow for each of a hook's outputs.
var outputs = map[string]hook.Effect{
	"decision":                 hook.MayBlock,
	"reason":                   hook.MayBlock,
	"permissionDecision":       hook.MayBlock,
	"permissionDecisionReason": hook.MayBlock,
	"additionalContext":        hook.MayAddContext,
	"modifiedPrompt":           hook.MayRewritePrompt,
	"modifiedParameters":       hook.MayRewriteInput,
	"modifiedResult":           hook.MayRewriteResult,
	"suppressOutput":           hook.MaySuppressOutput,
	"errorHandling":            hook.MayHandleError,
	"retryCount":               hook.MayHandleError,
	"userNotification":         0,
	toolResult:                 0,
}

// respond ends the workflow.
type respond object

func readRespond(r *reader, entry document.Field) action {
	var given respond
	for _, f := range entry.Get("respond").Fields() {
		effect, known := outputs[f.Name]
		if !known {
			f.FailUnknown("output", slices.Sorted(maps.Keys(outputs)))
			continue
		}
		read := r.value
		if effect == hook.MayRewriteInput {
			read = r.data
		}
		v := read(f)
		if fixed, ok := v.(constant); ok && f.Name != toolResult {
			effect = effectOf(f, fixed)
		}
		r.need(f, output(f.Name, effect))
		given = append(given, member{f.Name, v})
	}
	r.ended = true
	return given
}

// effectOf checks an output whose value is known at load.
func effectOf(f document.Field, fixed constant) hook.Effect {
	answer, err := hook.ParseAnswer([]byte(enclose("{", hook.AppendMember(nil, f.Name, hook.JSON(fixed)), "}")))
	switch {
	case err != nil:
		f.Fail(err.Error(), "Write such a value, or an expression in ${...}.")
	case answer == hook.Answer{}:
		return 0
	case answer.Verdict == hook.Ask:
		return hook.MayAsk
	}
	return outputs[f.Name]
}

func output(name string, effect hook.Effect) test {
	return func(use Use) (string, string) {
		switch {
		case use.Moment == nil:
		case use.Tool && name != toolResult:
			return "it responds with " + name + ", which only a hook can", "As a tool, respond with result alone."
		case !use.Tool && name == toolResult:
			return "it responds with result, which only a tool can", "Use a hook's outputs, such as modifiedResult or additionalContext."
		case !use.Moment.Allows(effect):
			what := name
			if effect == hook.MayAsk {
				what += ": ask"
			}
			return fmt.Sprintf("it responds with %s, which %s does not take", what, use.Moment.Name),
				"Remove it, or move the hook to " + document.Or(hook.MomentNames(effect)) + "."
		}
		return "", ""
	}
}

func (given respond) do(ctx context.Context, r *run) (string, error) {
	all, err := object(given).Eval(ctx, r.vars)
	if err != nil {
		return "", err
	}
	if r.result = hook.JSON(all.Get(toolResult).Raw); r.result == "" {
		r.answer, err = hook.ParseAnswer([]byte(all))
	}
	if err != nil {
		return "", given.refusal(all)
	}
	r.responded = true
	return emptyRewrite(all, &r.answer), nil
}

// emptyRewrite tells of a rewrite that came out empty, and so leaves the original in place.
func emptyRewrite(all hook.JSON, answer *hook.Answer) string {
	for _, name := range []string{"modifiedPrompt", "modifiedParameters", "modifiedResult"} {
		if all.Get(name).Exists() && answer.Prompt == "" && answer.Input == "" && answer.Result == "" {
			return name + " is empty, so it changes nothing"
		}
	}
	return ""
}

// refusal names the output that the answer's reader refused, whose own error would quote it.
func (given respond) refusal(all hook.JSON) error {
	for _, m := range given {
		one := enclose("{", hook.AppendMember(nil, m.name, hook.JSON(all.Get(m.name).Raw)), "}")
		if _, err := hook.ParseAnswer([]byte(one)); err != nil {
			return fmt.Errorf("%s was given a value that it does not take", m.name)
		}
	}
	return hook.ErrTooLarge
}
