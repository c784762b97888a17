package copilot_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
)

const sections = `*** Add File: new
+one
*** Delete File: /old
*** Update File: sub/../edited
@@ func
 same
-two
+three
`

func wrap(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

func prePatch(body string) *host.Request { return pre("apply_patch", hook.Text(wrap(body))) }

// replacing rewrites the input of the calls that hold a text.
func replacing(old, replacement string) adaptertest.Policy {
	return func(e *hook.Event) hook.Decision {
		if !strings.Contains(string(e.Input), old) {
			return hook.Decision{}
		}
		return hook.Decision{Input: hook.JSON(strings.Replace(string(e.Input), old, replacement, 1))}
	}
}

func TestEachFileOfAPatchIsAnEvent(t *testing.T) {
	r := prePatch(sections + "\t*** Update File:  from \r\n*** Move to: to\n@@\n+four\n")
	var got []string
	for _, e := range adaptertest.Answer(t, adapter, r, allow).Events {
		got = append(got, e.Tool+" "+string(e.Input))
	}
	want := []string{
		`Write {"file_path":"/p/new","content":"one\n"}`,
		`Write {"file_path":"/old","content":"","delete":true}`,
		`Edit {"file_path":"/p/edited","old_string":"same\ntwo\n","new_string":"same\nthree\n"}`,
		`Edit {"file_path":"/p/from","old_string":"","new_string":""}`,
		`Edit {"file_path":"/p/to","old_string":"","new_string":"four\n"}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStrictestVerdictOnAnyFileHoldsForThePatch(t *testing.T) {
	decisions := map[string]hook.Decision{
		"/p/new":    {Input: `{"file_path":"/p/other","content":""}`, Context: "context"},
		"/old":      {Verdict: hook.Block, Reason: "keep it"},
		"/p/edited": {Verdict: hook.Ask, Reason: "sure?", Context: "context"},
	}
	got := adaptertest.Answer(t, adapter, prePatch(sections), func(e *hook.Event) hook.Decision {
		return decisions[e.Input.Get("file_path").Str]
	}).Reply
	if !got.Equal(`{"permissionDecision":"deny","permissionDecisionReason":"keep it","additionalContext":"context"}`) {
		t.Errorf("the reply is %s", got)
	}
}

func TestRewriteGoesBackIntoThePatch(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"/p/edited", "/p/other", strings.Replace(sections, "sub/../edited", "/p/other", 1)},
		{`one\n`, `*** Delete File: x\nend`, strings.Replace(sections, "new\n+one", "/p/new\n+*** Delete File: x\n+end", 1)},
	} {
		reply := adaptertest.Answer(t, adapter, prePatch(sections), replacing(c.old, c.replacement)).Reply
		if diff := cmp.Diff(wrap(c.want), reply.Get("modifiedArgs").Str); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRewriteThatDoesNotFitThePatchBlocksIt(t *testing.T) {
	for old, replacement := range map[string]string{"three": "masked", "/p/edited": `/a\n*** Delete File: b`} {
		o := adaptertest.Answer(t, adapter, prePatch(sections), replacing(old, replacement))
		if o.Recorded[2].Verdict != hook.Block || !strings.Contains(string(o.Reply), `"permissionDecision":"deny"`) {
			t.Errorf("the record is %+v, and the reply %s", o.Recorded[2], o.Reply)
		}
	}
}

func TestRewritesOfAPatchsResultChain(t *testing.T) {
	payload := `{"toolName":"apply_patch","toolArgs":` + hook.Text(wrap(sections)) + `,"toolResult":{"textResultForLlm":"done"}}`
	reply := adaptertest.Answer(t, adapter, adaptertest.Request("postToolUse", string(payload)), func(e *hook.Event) hook.Decision {
		return hook.Decision{Result: hook.Text(e.Result.Text() + "!")}
	}).Reply
	if got := reply.Get("modifiedResult.textResultForLlm").Str; got != "done!!!" {
		t.Errorf("the result is %q", got)
	}
}

func TestCallThatIsBothChangedAndAskedAboutIsBlocked(t *testing.T) {
	both := adaptertest.Always(hook.Decision{Verdict: hook.Ask, Input: `{"command":"safer"}`})
	eachOnItsOwnFile := func(e *hook.Event) hook.Decision {
		if e.Input.Get("delete").Bool() {
			return hook.Decision{Verdict: hook.Ask}
		}
		return replacing("/p/edited", "/p/other")(e)
	}
	for _, o := range []*adaptertest.Outcome{
		adaptertest.Answer(t, adapter, pre("bash", `{"command":"risky"}`), both),
		adaptertest.Answer(t, adapter, prePatch(sections), eachOnItsOwnFile),
	} {
		last := o.Recorded[len(o.Recorded)-1]
		if last.Verdict != hook.Block || !strings.Contains(string(o.Reply), `"permissionDecision":"deny"`) {
			t.Errorf("the record is %+v, and the reply %s", last, o.Reply)
		}
	}
}
