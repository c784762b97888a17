package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tenter/tenter/internal/config"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// rule is a file with one hook of that name.
func rule(name string) string {
	return "hooks:\n  PreToolUse:\n    - name: " + name + "\n      deny: Not now.\n"
}

// expect checks the names of the hooks in force and the numbers of faults and warnings.
func expect(t *testing.T, s *config.Snapshot, names string, faults, warnings int) {
	t.Helper()
	var got []string
	for _, h := range s.Hooks {
		got = append(got, h.Name)
	}
	if strings.Join(got, " ") != names || len(s.Faults) != faults || len(s.Warnings) != warnings {
		t.Fatalf("got hooks %q, faults %q and warnings %q; want %q, %d and %d", got, s.Faults, s.Warnings, names, faults, warnings)
	}
}

func expectText(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %q in it", got, want)
	}
}

func TestAFolderGivesItsTopLevelHookFilesByName(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yml", "a.yaml", ".hidden.yaml", "a.test.yaml", "notes.md", "a.yaml~", "tables/x.yaml"} {
		write(t, filepath.Join(dir, name), rule(name))
	}
	write(t, filepath.Join(dir, "c.json"), `{"hooks": {"Stop": [{"name": "c.json", "deny": "Go on."}]}}`)
	must(t, os.Symlink(write(t, filepath.Join(t.TempDir(), "target"), rule("linked")), filepath.Join(dir, "d.yaml")))

	s := config.Load(config.Sources{Hooks: []string{dir, filepath.Join(dir, "a.yaml")}})
	expect(t, s, "a.yaml b.yml c.json linked", 0, 0)
	if len(s.Files) != 4 {
		t.Errorf("files are %q", s.Files)
	}
}

func TestAFileThatCannotBeReadIsAFaultOfItsOwn(t *testing.T) {
	for want, create := range map[string]func(path string) error{
		"a link to nothing":  func(path string) error { return os.Symlink("gone", path) },
		"too many levels":    func(path string) error { return os.Symlink(path, path) },
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"larger than 1 MiB":  func(path string) error { return os.WriteFile(path, make([]byte, 1<<20+1), 0o600) },
		"permission denied":  func(path string) error { return os.WriteFile(path, nil, 0) },
	} {
		t.Run(want, func(t *testing.T) {
			if want == "permission denied" && os.Geteuid() == 0 {
				t.Skip("root can read any file")
			}
			dir := t.TempDir()
			write(t, filepath.Join(dir, "good.yaml"), rule("good"))
			must(t, create(filepath.Join(dir, "bad.yaml")))
			s := config.Load(config.Sources{Hooks: []string{dir}})
			expect(t, s, "good", 1, 0)
			expectText(t, s.Faults, "bad.yaml: cannot be read: ")
			expectText(t, s.Faults, want)
		})
	}
}

func TestOnlyAnOptionalPathMayBeMissing(t *testing.T) {
	paths := []string{filepath.Join(t.TempDir(), "hooks")}
	expect(t, config.Load(config.Sources{Hooks: paths}), "", 1, 0)
	expect(t, config.Load(config.Sources{Hooks: paths, Optional: true}), "", 0, 0)

	must(t, os.Symlink("unmounted", paths[0]))
	expect(t, config.Load(config.Sources{Hooks: paths, Optional: true}), "", 1, 0)
}

func TestAFaultIsOneLineWithTheFirstErrorAndItsFix(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "hooks/prod.yaml", rule("fine")+"    - name: budget\n      deny: Over.\n      timeout: 900\n      mode: loud\n")
	s := config.Load(config.Sources{Hooks: []string{"hooks"}})
	expect(t, s, "", 1, 0)
	want := `hooks/prod.yaml:7: hook "budget": timeout is 900; the most is 300. ` +
		"Write a whole number from 1 to 300, with no unit. `tenter validate` lists all 2 errors."
	if s.Faults[0] != want || len(s.Errors()) != 2 {
		t.Errorf("got %q and errors %v", s.Faults[0], s.Errors())
	}
}

func TestWarningsAcrossFilesStayInFindings(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "hooks/a.yaml", rule("same"))
	write(t, "hooks/b.yaml", rule("same")+`  Stop:
    - {name: judge, prompt: "Done?"}
    - {name: resting, prompt: "Done?", enabled: false}
    - {name: notify, command: "true", sandbox: {env: [SET, UNSET, GIVEN=1]}}
`)
	s := config.Load(config.Sources{Hooks: []string{"hooks"}, Env: write(t, "env", "SET=\n")})
	expect(t, s, "same same judge resting notify", 0, 0)
	var got []string
	for _, f := range s.Findings {
		got = append(got, f.String())
	}
	want := []string{
		`hooks/b.yaml:3: warning: hook "same": its name is also used at hooks/a.yaml:3`,
		`hooks/b.yaml:6: warning: hook "judge": no model is configured, so this prompt hook fails whenever it runs`,
		`hooks/b.yaml:8: warning: hook "notify": sandbox.env names UNSET, which the env file does not set`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSettings(t *testing.T) {
	defaults := config.Settings{Listen: "127.0.0.1:7878", MaxRejections: 3, Isolation: "auto", WorkerIdle: 2 * time.Minute}
	for _, c := range []struct {
		text, fault string
		want        config.Settings
	}{
		{text: "", want: defaults},
		{text: "# nothing yet\nsandbox:\n", want: defaults},
		{
			text: "listen: ':0'\npost_tool_context: join\nmaxRejections: '25'\nsandbox: {isolation: landlock, idleSeconds: 5}",
			want: config.Settings{Listen: ":0", JoinContext: true, MaxRejections: 25, Isolation: "landlock", WorkerIdle: 5 * time.Second},
		},
		{"maxRejections: 5\nlisen: x:1", `:2: unknown key "lisen"; did you mean listen?`, defaults},
		{"listen: 7878", "it must be HOST:PORT", defaults},
		{"listen: localhost:70000", "it must be HOST:PORT", defaults},
		{"maxRejections: 26", "the most is 25", defaults},
		{"sandbox: {isolation: none}", "expected auto, namespaces or landlock", defaults},
		{"sandbox: off", "it must be a map", defaults},
		{"maxRejections: 1\n---\nmaxRejections: 2", "second document", defaults},
	} {
		s := config.Load(config.Sources{Settings: write(t, filepath.Join(t.TempDir(), "config.yaml"), c.text)})
		if !reflect.DeepEqual(s.Settings, c.want) || (len(s.Faults) > 0) != (c.fault != "") {
			t.Errorf("%q gave %+v and faults %q", c.text, s.Settings, s.Faults)
		}
		expectText(t, s.Faults, c.fault)
	}
}

func TestEnvIsReadAsPeopleWriteIt(t *testing.T) {
	text := "\ufeff" + strings.Join([]string{
		"# a comment", "", "PLAIN=a b=c", "export EXPORTED = 1 # why", "EMPTY=", "NOTED= # none", "COLOUR=#fff",
		`SINGLE='$HOME \n # kept'`, `DOUBLE="a\n\"b\" \d" # why`, "RAW=$PLAIN", `KEY="one`, `two"`, "  PLAIN=it's later",
	}, "\r\n")
	s := config.Load(config.Sources{Env: write(t, filepath.Join(t.TempDir(), "env"), text)})
	want := map[string]string{
		"PLAIN": "it's later", "EXPORTED": "1", "EMPTY": "", "NOTED": "", "COLOUR": "#fff",
		"SINGLE": `$HOME \n # kept`, "DOUBLE": "a\n\"b\" \\d", "RAW": "$PLAIN", "KEY": "one\ntwo",
	}
	if diff := cmp.Diff(want, s.Env); diff != "" {
		t.Error(diff)
	}
	expectText(t, s.Findings, "env:13: warning: PLAIN is set again")
}

func TestEnvErrorsNeverQuoteAValue(t *testing.T) {
	for _, line := range []string{"hunter2", "A-B=hunter2", `KEY="hunter2`, "KEY='a' hunter2", "KEY=hunter2\x00"} {
		s := config.Load(config.Sources{Env: write(t, filepath.Join(t.TempDir(), "env"), "OK=1\n"+line)})
		expect(t, s, "", 1, 0)
		expectText(t, s.Faults, "env:2: ")
		if strings.Contains(fmt.Sprintf("%#v", s), "hunter2") {
			t.Errorf("%q shows in %#v", line, s)
		}
	}
}

func TestPublicSREFilesValidate(t *testing.T) {
	const dir = "../../../shared/data/sre-hooks"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the sample of public Azure SRE Agent hook files is not at " + dir)
	}
	s := config.Load(config.Sources{Hooks: []string{dir}})
	if len(s.Errors()) > 0 || len(s.Hooks) == 0 {
		t.Errorf("got %d hooks and errors %v", len(s.Hooks), s.Errors())
	}
}

func manyRules(n int) string {
	var text strings.Builder
	text.WriteString("hooks:\n  PreToolUse:\n")
	for i := range n {
		fmt.Fprintf(&text, "    - {tools: [Bash], when: 'tool_input.command.contains(\"word%d\")', deny: Not that.}\n", i)
	}
	return text.String()
}

func BenchmarkLoad1000Rules(b *testing.B) {
	sources := config.Sources{Hooks: []string{write(b, filepath.Join(b.TempDir(), "rules.yaml"), manyRules(1000))}}
	for b.Loop() {
		if s := config.Load(sources); len(s.Hooks) != 1000 {
			b.Fatal(s.Faults)
		}
	}
}
