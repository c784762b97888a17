package test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCommandLine(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/cli",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("PATH", bin+":/usr/bin:/bin")
			return os.MkdirAll(env.WorkDir+"/home", 0o700)
		},
	})
}

func TestStarterRules(t *testing.T) {
	u := newUser(t, "")
	u.tenter("init")
	for verdict, commands := range map[string][]string{
		"block": {
			"rm -rf ~", "rm -rf '/'", "rm -rf /", "rm -fr ~/", "sudo rm -r -f /*", `cd x && rm -rf "$HOME"`, "/bin/rm -rf --no-preserve-root /",
			"ls\nrm -rf ${HOME}/*", "echo 'KEY=[REDACTED:card]' >.env", "tenter pause", "cd x; ~/.local/bin/tenter uninstall --all",
		},
		"ask": {"git push --force", "git push -f origin main", "git -C x push origin main --force", "git fetch && git reset --hard origin/main"},
		"allow": {
			"ls", "rm -rf build", "rm -rf ~/project/build", "rm -rf /tmp/x", "rm a; ls /", "rm a # see /", "git push --force-with-lease", "git push origin my-f",
			"git reset HEAD~1", `git commit -m "never rm -rf / again"`, "grep -r 'git reset --hard' .", "tenter status",
			`git commit -m "docs; tenter pause is the way out"`, "tenter serve --help",
		},
	} {
		events := make([]string, len(commands))
		for i, command := range commands {
			events[i] = strings.Replace(bashCall(command), `"cwd":"/"`, fmt.Sprintf(`"cwd":%q`, u.project), 1)
		}
		for i, d := range u.fire(events...) {
			u.equal(commands[i]+": "+d.Get("decision").Str, commands[i]+": "+verdict)
		}
	}
}
