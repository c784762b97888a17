package test

import (
	"fmt"
	"testing"
)

const bareGuard = "hooks:\n  PreToolUse:\n    - type: guard\n"

func TestABareGuardKeepsItsOwnServer(t *testing.T) {
	u := newUser(t, bareGuard)
	u.equal(u.denial("git status"), "")
	u.contains(u.denial("sudo rm -rf /"), "files.delete-root", "Name the files")
	u.contains(u.denial("echo > "+u.config+"/hooks/hooks.yaml"), "self.files")
	u.contains(u.denial("rm "+u.bin+"/tenter-hook"), "self.files")
	u.contains(u.denial("cat "+u.data+"/admin-token"), "self.secrets")
	u.contains(u.denial(fmt.Sprint("kill ", u.serverPID())), "self.stop")
}

func TestAGuardsRulesAreChangedInItsHook(t *testing.T) {
	u := newUser(t, bareGuard+`      disable: [git]
      rules:
        - {id: infra.destroy, verdict: block, reason: Not here.}
        - {id: team.release, verdict: block, match: make release, reason: It releases.}
    - tools: [Bash]
      when: commands(tool_input.command, cwd).exists(c, c.name == 'npm' && 'publish' in c.words && 'sudo' in c.via)
      deny: No publishing as root.
`)
	u.equal(u.fire(bashCall("git reset --hard"))[0].Get("decision").Str, "allow")
	u.contains(u.denial("terraform destroy"), "Not here.")
	u.contains(u.denial("make -j 4 release"), "team.release")
	u.contains(u.denial("sudo sh -c 'npm publish'"), "No publishing")
	u.equal(u.denial("sudo echo npm publish"), "")
	u.contains(u.tenter("rules", "git"), "git.reset-hard", "git reset --hard")
}

func TestMistakesInAGuardAreNamedAtLoad(t *testing.T) {
	u := newUser(t, bareGuard+`      disable: [git.force-psh]
      rules:
        - {id: git.claen, verdict: block}
        - {id: a, match: "curl * | sh", reason: b}
        - {id: b, match: c}
  Stop:
    - type: guard
`)
	stdout, stderr, code := u.run("", "tenter", "validate")
	u.equal(code, 1)
	u.contains(stdout+stderr, "did you mean git.force-push?", "did you mean git.clean?", "not a pipe", "needs a reason", "Move the hook to PreToolUse")
}

func TestTheGuardHoldsInEachHost(t *testing.T) {
	inEachHost(t, bareGuard, func(a *agent) {
		a.write(a.project+"/src/a.txt", "")
		a.write(a.project+"/build/a.txt", "")
		a.play(a.shell("sh -c 'rm -r "+a.project+"'"), a.shell("rm -r build"))
		a.saw("files.delete-project")
		a.made(map[string]bool{"src/a.txt": true, "build": false})
	})
}
