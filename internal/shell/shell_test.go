package shell_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenter/tenter/internal/shell"
)

var place = shell.Place{Dir: "/w/app", Home: "/home/u1"}

var lastCommands = []struct{ line, want string }{
	{`a 'b c' "d $e" f\ g`, "a|b c|d …|f g"},
	{`x="b  c"; a $x "$x" ""`, "a|b|c|b  c|"},
	{`a ~ ~/b '~' $HOME $PWD`, "a|/home/u1|/home/u1/b|~|/home/u1|/w/app"},
	{`a {b,c}{1..2} *.go`, "a|b1|b2|c1|c2|*.go"},
	{`x=1; (x=2); a $x`, "a|1"},
	{`x=1; b || x=2; a $x`, "a|…"},
	{`f() { a "$@" $2; }; f b 'c d'`, "a|b|c d|c|d"},
	{`for x in b c; do a {$x,d}; done`, "a|c|d"},
	{`sudo -u u1 env X=1 /bin/A.exe -b`, "a|-b"},
	{`printf '%s\n' b c | xargs -n 1 a`, "a|b|c"},
	{`find b -name '*.c' -exec a {} \;`, "a|b/**/*.c"},
	{`ssh -i key host "a 'b c'"`, "a|b c"},
	{"sh <<'EOF'\na $(echo b)\nEOF", "a|b"},
	{`python3 -c 'import os; os.system("a " + "b")'`, "a|b"},
	{`pwsh -EncodedCommand YQAgAGIA`, "a|b"},
}

func TestAParseEndsWithTheRealCommand(t *testing.T) {
	for _, c := range lastCommands {
		commands, err := shell.Parse(c.line, place)
		if err != nil {
			t.Fatalf("%s: %v", c.line, err)
		}
		last := commands[len(commands)-1]
		if got := shell.Show(strings.Join(append([]string{last.Name}, last.Args...), "|")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.line, got, c.want)
		}
	}
}

func TestACommandKnowsItsSurroundings(t *testing.T) {
	commands, err := shell.Parse(`cd ../b && echo hi | sudo X=1 a >> out`, place)
	if err != nil {
		t.Fatal(err)
	}
	want := []*shell.Command{
		{Name: "a", Args: []string{}, Dir: "/w/b", Env: []string{"X"}, Input: "hi\n", Via: []string{"sudo"}},
		{Dir: "/w/b", Writes: []shell.Write{{Path: "out", Text: shell.Unknown, Append: true}}},
	}
	if diff := cmp.Diff(want, commands[3:]); diff != "" {
		t.Error(diff)
	}
}

func TestAParseStopsAtItsLimits(t *testing.T) {
	for name, c := range map[string]struct {
		line string
		want error
	}{
		"size":          {strings.Repeat("a", shell.MaxBytes+1), shell.ErrTooLarge},
		"brackets":      {strings.Repeat("( ", 400_000), shell.ErrTooDeep},
		"substitutions": {strings.Repeat("$(", 400_000), shell.ErrTooDeep},
		"wrappers":      {strings.Repeat("sudo ", 100) + "a", shell.ErrTooDeep},
		"eval":          {`x='eval $x'; eval $x`, shell.ErrTooDeep},
		"braces":        {"a " + strings.Repeat("{a,b}", 40), shell.ErrTooMuch},
		"open braces":   {"a " + strings.Repeat("{", 400_000), shell.ErrTooMuch},
		"code":          {"ruby -e '" + strings.Repeat("a.join(", 100_000) + "'", shell.ErrTooMuch},
		"find":          {"find " + strings.Repeat("a", 400_000) + strings.Repeat(" -name a", 20_000), shell.ErrTooMuch},
		"a sequence":    {"a {1..999999999}", shell.ErrTooMuch},
		"loops":         {strings.Repeat("for i in 1 2 3 4; do ", 20) + "a" + strings.Repeat("; done", 20), shell.ErrTooMuch},
		"doubling":      {"x=aa;" + strings.Repeat("x=$x$x;", 60), shell.ErrTooMuch},
	} {
		if _, err := shell.Parse(c.line, place); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
