package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hosttest"
)

// agent is a real host with Tenter installed.
type agent struct {
	*user
	host    hosttest.Host
	options hosttest.Options
	output  string
}

func inEachHost(t *testing.T, hooks string, test func(a *agent)) {
	t.Parallel()
	for _, h := range hosttest.All {
		t.Run(h.Name, func(t *testing.T) { test(newAgent(t, h, hooks)) })
	}
}

func newAgent(t *testing.T, h hosttest.Host, hooks string) *agent {
	a := &agent{user: newUser(t, hooks), host: h}
	a.options = hosttest.Options{Home: a.home, Dir: a.project}
	a.tenter("install", h.Name)
	return a
}

func (a *agent) play(steps ...hosttest.Step) {
	a.Helper()
	a.playModel(hosttest.NewModel(a.T, steps...))
}

func (a *agent) playModel(model *hosttest.Model) {
	a.Helper()
	a.options.Model = model
	a.output = a.host.Run(a.T, a.options)
}

func (a *agent) shell(command string) hosttest.Step { return hosttest.Do(a.host.Bash(command)) }

func (a *agent) saw(wanted ...string) {
	a.Helper()
	for _, want := range wanted {
		if !a.options.Model.Saw(want) {
			a.Errorf("the model never saw %q; the host printed:\n%s\nand the log is:\n%s", want, a.output, a.tenter("log"))
		}
	}
}

func (a *agent) neverSaw(text string) {
	a.Helper()
	if a.options.Model.Saw(text) {
		a.Errorf("the model saw %q; the log is:\n%s", text, a.tenter("log"))
	}
}

// made checks which of the named files the run left in the project.
func (a *agent) made(wanted map[string]bool) {
	a.Helper()
	for name, want := range wanted {
		if a.exists(filepath.Join(a.project, name)) != want {
			a.Errorf("%s exists: %t, want %t; the host printed:\n%s\nand the log is:\n%s", name, !want, want, a.output, a.tenter("log"))
		}
	}
}

func (a *agent) recorded(event string) []gjson.Result {
	return slices.DeleteFunc(a.records(), func(r gjson.Result) bool { return r.Get("hook_event_name").Str != event })
}

func TestBlockedCommandDoesNotRunAndTheModelReadsWhy(t *testing.T) {
	inEachHost(t, denyRule("forbidden"), func(a *agent) {
		a.play(a.shell("touch forbidden"), a.shell("touch harmless"))
		a.made(map[string]bool{"forbidden": false, "harmless": true})
		a.saw("The rule forbids that word.", "no-forbidden")
		for _, event := range []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"} {
			a.equal(event+" "+strings.Repeat("x", len(a.recorded(event))), event+" x")
		}
		a.tenter("log", "verify")
	})
}

func TestRewrittenInputIsWhatRuns(t *testing.T) {
	inEachHost(t, `
hooks:
  PreToolUse:
    - tools: [Bash, Write]
      script: |
        #!/usr/bin/env python3
        import json, sys
        arguments = json.dumps(json.load(sys.stdin)["tool_input"])
        print(json.dumps({"modifiedParameters": json.loads(arguments.replace("asked", "given"))}))
`, func(a *agent) {
		a.play(a.shell("touch asked"), hosttest.Do(a.host.Write(a.project+"/asked.txt", "as asked")))
		a.made(map[string]bool{"asked": false, "given": true, "asked.txt": false})
		a.equal(a.read(a.project+"/given.txt"), "as given")
	})
}

func TestReplacedResultIsAllThatTheModelSees(t *testing.T) {
	inEachHost(t, `
hooks:
  PostToolUse:
    - tools: [Bash, Read]
      script: |
        #!/usr/bin/env python3
        import json, sys
        print(json.dumps({"modifiedResult": json.load(sys.stdin)["tool_result"].replace("swordfish", "*****")}))
    - tools: [Bash]
      when: tool_result.contains('classified')
      deny: That file is not for the model.
`, func(a *agent) {
		a.write(a.project+"/a", "shell: swordfish\n")
		a.write(a.project+"/c", "classified\n")
		a.play(a.shell("cat a"), hosttest.Do(a.host.Read(a.write(a.project+"/b", "file: swordfish\n"))), a.shell("cat c"))
		a.saw("shell: *****", "file: *****", "That file is not for the model.")
		log := a.tenter("log", "--json")
		for _, secret := range []string{"swordfish", "classified"} {
			a.neverSaw(secret)
			if strings.Contains(log, secret) {
				a.Errorf("the log holds %q", secret)
			}
		}
	})
}

func TestContextArrives(t *testing.T) {
	inEachHost(t, `
hooks:
  SessionStart: [{command: echo from-the-start}]
  UserPromptSubmit: [{context: from-the-prompt}]
  PreToolUse: [{context: from-before-the-tool}]
  PostToolUse: [{context: from-after-the-tool}]
  PostToolUseFailure: [{context: from-the-failure}]
`, func(a *agent) {
		a.play(a.shell("true"), hosttest.Do(a.host.Read(a.project+"/missing")))
		a.saw("from-the-start", "from-the-prompt", "from-before-the-tool", "from-after-the-tool", "from-the-failure")
	})
}

func TestStopHookSendsTheAnswerBackUntilItHasItsMarker(t *testing.T) {
	inEachHost(t, `
hooks:
  UserPromptSubmit:
    - {when: "prompt.contains('marker')", deny: A hook's reason was taken for the user's prompt.}
  Stop:
    - script: |
        event=$(cat)
        [[ $(jq -r .final_output <<<"$event") == *"All done." ]] && exit 0
        echo "Try $(jq .stop_rejection_count <<<"$event"): end with the marker." >&2
        exit 2
`, func(a *agent) {
		a.play(hosttest.Say("4"), hosttest.Say("It is 4."), hosttest.Say("4. All done."), hosttest.Say("One too many."))
		a.saw("Try 0: end with the marker.", "Try 1: end with the marker.")
		a.contains(a.output, "4. All done.")
		var stops []string
		for _, r := range a.recorded("Stop") {
			stops = append(stops, r.Get("decision").Str+":"+r.Get("data.final_output").Str)
		}
		a.equal(stops, []string{"block:4", "block:It is 4.", "allow:4. All done."})
	})
}

func TestHookThatCrashesOrHangsBlocksTheCall(t *testing.T) {
	inEachHost(t, `
hooks:
  PreToolUse:
    - {name: crasher, tools: [Bash], when: "tool_input.command.contains('crash')", command: kill -SEGV $$}
    - {name: sleeper, tools: [Bash], when: "tool_input.command.contains('hang')", command: sleep 600, timeout: 1}
`, func(a *agent) {
		a.play(a.shell("touch crash"), a.shell("touch hang"), a.shell("touch fine"))
		a.made(map[string]bool{"crash": false, "hang": false, "fine": true})
		a.saw(`"crasher" failed`, `"sleeper" failed: it timed out`, "tenter pause")
	})
}

const approver = `
hooks:
  PreToolUse:
    - {tools: [Bash], command: 'echo "{\"permissionDecision\": \"allow\"}"'}
    - tools: [Bash]
      when: tool_input.command.contains('approved')
      canApprove: true
      command: 'echo "{\"permissionDecision\": \"allow\"}"'
`

func TestHostsOwnPermissionCheckStillApplies(t *testing.T) {
	inEachHost(t, approver, func(a *agent) {
		a.options.Permissions = hosttest.Permissions{AllowNothing: true, DenyShell: []string{"mkdir"}}
		a.play(a.shell("touch unopposed"), a.shell("touch approved"), a.shell("mkdir approved-but-denied"))
		// Copilot has no approval that leaves its deny rules in force, so it gets none.
		a.made(map[string]bool{"unopposed": false, "approved": a.host.Name == "claude", "approved-but-denied": false})
		a.equal(a.recorded("PreToolUse")[0].Get("decision"), "allow")
	})
}

func TestAskWithNobodyToAnswerDoesNotRun(t *testing.T) {
	inEachHost(t, "hooks: {PreToolUse: [{ask: Is this wise?}]}", func(a *agent) {
		a.play(a.shell("touch unanswered"))
		a.made(map[string]bool{"unanswered": false})
		a.equal(a.recorded("PreToolUse")[0].Get("decision"), "ask")
	})
}

func TestEventAfterTheServerWasKilledIsStillJudged(t *testing.T) {
	inEachHost(t, denyRule("forbidden"), func(a *agent) {
		second := a.shell("touch forbidden")
		second.Before = func() { a.signalServer(syscall.SIGKILL) }
		a.play(a.shell("touch first"), second, a.shell("touch third"))
		a.made(map[string]bool{"first": true, "forbidden": false, "third": true})
		a.saw("The rule forbids that word.")
		a.equal(len(a.recorded("PreToolUse")), 3)
		a.tenter("log", "verify")
	})
}

func TestWithNoServerToStartNothingRunsUntilThePause(t *testing.T) {
	inEachHost(t, denyRule("forbidden"), func(a *agent) {
		broken := a.shell("touch unjudged")
		broken.Before = func() {
			a.run("", "tenter", "stop")
			_ = os.WriteFile(a.data+"/server.json", []byte("damaged"), 0o600)
		}
		paused := a.shell("touch forbidden")
		paused.Before = func() { a.run("", "tenter", "pause") }
		a.play(broken, paused)
		a.made(map[string]bool{"unjudged": false, "forbidden": true})
		a.saw("server.json", "tenter pause")
	})
}

func TestPromptNeverReachesTheModelUnmasked(t *testing.T) {
	inEachHost(t, `
hooks:
  UserPromptSubmit:
    - command: jq '{modifiedPrompt:(.prompt | sub("swordfish"; "*****"))}'
`, func(a *agent) {
		a.options.Prompt = "The word is swordfish."
		a.play()
		a.neverSaw("swordfish")
		if a.host.Name == "copilot" {
			a.saw("The word is *****.")
		} else {
			a.equal(a.recorded("UserPromptSubmit")[0].Get("decision"), "block")
		}
		if log := a.tenter("log", "--json"); strings.Contains(log, "swordfish") {
			a.Errorf("the log holds the prompt:\n%s", log)
		}
	})
}

func TestSubagentsToolsAreJudgedButNotItsStop(t *testing.T) {
	inEachHost(t, denyRule("forbidden")+`
  Stop:
    - {when: "final_output != 'main answer'", deny: Stop judged the subagent.}
`, func(a *agent) {
		a.playModel(hosttest.NewModel(a.T, hosttest.Do(a.host.Subagent("Work.")), hosttest.Say("main answer")).
			WithSubagent(a.shell("touch forbidden"), a.shell("touch harmless"), hosttest.Say("sub answer")))
		a.made(map[string]bool{"forbidden": false, "harmless": true})
		a.saw("sub answer")
		a.neverSaw("Stop judged the subagent.")
	})
}

func TestModelErrorIsAnEvent(t *testing.T) {
	inEachHost(t, "hooks: {Error: [{name: watcher, command: jq -r .error >&2}]}", func(a *agent) {
		a.play(hosttest.Step{Status: 400})
		errs := a.recorded("Error")
		if len(errs) == 0 {
			a.Fatalf("no Error in:\n%s", a.tenter("log"))
		}
		a.contains(errs[0].Get("hooks.0.stderr").Str, "scripted failure")
	})
}

func TestCopilotFiresOnceWithBothHostsInstalled(t *testing.T) {
	t.Parallel()
	a := newAgent(t, hosttest.Copilot, denyRule("forbidden"))
	a.tenter("install", "claude")
	// Copilot takes the .claude folder of the place where it runs for a project's.
	a.project, a.options.Dir, a.options.Env = a.home, a.home, []string{"COPILOT_ALLOW_ALL=true"}
	a.play(a.shell("touch forbidden"), a.shell("touch harmless"))
	a.made(map[string]bool{"forbidden": false, "harmless": true})
	a.equal(len(a.recorded("PreToolUse")), 2)
	a.equal(len(a.recorded("Stop")), 1)
}

func TestUninstalledHostRunsNoHook(t *testing.T) {
	inEachHost(t, denyRule("forbidden"), func(a *agent) {
		a.tenter("uninstall", "--all")
		a.play(a.shell("touch forbidden"))
		a.made(map[string]bool{"forbidden": true})
	})
}

func TestEverydayExamples(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	inEachHost(t, "", func(a *agent) {
		a.must(os.CopyFS(a.config+"/hooks", os.DirFS("../examples")))
		// A warm cache saves building the standard library.
		a.must(os.MkdirAll(a.home+"/.cache", 0o755))
		a.must(os.Symlink(strings.TrimSpace(string(cache)), a.home+"/.cache/go-build"))
		a.write(a.project+"/go.mod", "module sum\n\ngo 1.22\n")
		a.write(a.project+"/sum_test.go", "package sum\n\nimport \"testing\"\n\n"+
			"func TestSum(t *testing.T) {\n\tif got := Sum(2, 2); got != 4 {\n\t\tt.Fatalf(\"the sum is %d\", got)\n\t}\n}\n")
		a.must(a.command("/usr/bin/git", "init", "--initial-branch=feature-sums").Run())

		file := a.project + "/sum.go"
		a.play(
			hosttest.Do(a.host.Write(file, "package sum\nfunc Sum(a,b int)int{return a-b}\n")), hosttest.Say("Done."),
			hosttest.Do(a.host.Read(file)), hosttest.Do(a.host.Edit(file, "a - b", "a+b")), hosttest.Say("Mended."))
		a.saw("feature-sums", "?? sum_test.go", "the sum is 0")
		a.equal(a.read(file), "package sum\n\nfunc Sum(a, b int) int { return a + b }\n")
		stops := a.recorded("Stop")
		a.equal(len(stops), 2)
		a.equal(stops[len(stops)-1].Get("hooks.0.outcome"), "allow")
	})
}
