// Package guard judges shell commands and the calls of file tools by rules that
// come in packs. Make a [Guard] with [New], and a [Call] for each tool call.
package guard

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/shell"
)

// Guard holds the rules of one hook. It is safe for concurrent use.
type Guard struct {
	programs map[string]*program
	rules    map[string]*rule
	// byProgram holds the patterns for each program, and wild those whose program has a *.
	byProgram  map[string][]trigger
	wild       []trigger
	disposable []string
	own        Own
}

type trigger struct {
	*pattern
	rule *rule
}

// New returns the built-in rules with a hook's changes.
func New(changes hook.Guard, own Own) (*Guard, error) {
	built, err := builtIn()
	if err != nil {
		return nil, err
	}
	g := &Guard{
		programs: built.programs, rules: map[string]*rule{}, byProgram: map[string][]trigger{},
		disposable: changes.Disposable, own: own.withDefaults(),
	}
	rules, err := built.with(changes.Rules)
	for _, r := range rules {
		if r.Verdict != hook.Allow {
			g.index(r)
		}
	}
	return g, err
}

func (g *Guard) index(r *rule) {
	g.rules[r.ID] = r
	for _, p := range r.match {
		for _, name := range p.programs {
			if strings.Contains(name, "*") {
				g.wild = append(g.wild, trigger{p, r})
			} else {
				g.byProgram[name] = append(g.byProgram[name], trigger{p, r})
			}
		}
	}
}

// Call collects what the rules say to one tool call.
type Call struct {
	*Guard
	// place is the project and the user's home.
	place shell.Place
	cwd   string
	// local means that the caller's files may be opened.
	local bool
	// line is the shell text being judged.
	line     string
	findings []finding
	work     int
}

type finding struct {
	*rule
	subject string
}

// Call starts the judging of a tool call. The project is the working folder, unless the caller names one.
func (g *Guard) Call(cwd string, caller hook.Caller) *Call {
	place := shell.Place{Dir: cwd, Home: g.own.Home}.OrDefault()
	c := &Call{Guard: g, place: place, cwd: place.Dir, local: caller.Local}
	if path.IsAbs(caller.ProjectDir) {
		c.place.Dir = path.Clean(caller.ProjectDir)
	}
	return c
}

// maxWork bounds the bytes that judging reads beyond the parse. A statement costs statementWork.
const (
	maxWork       = 32 << 20
	statementWork = 1 << 10
)

// spend reports whether the judging may go on.
func (c *Call) spend(bytes int) bool {
	if c.work += bytes; c.work > maxWork {
		c.report("shell.unparsed", shell.ErrTooMuch.Error())
	}
	return c.work <= maxWork
}

// holds applies a test that reads all of a text.
func (c *Call) holds(test func(string) bool, text string) bool {
	return c.spend(len(text)) && test(text)
}

// Shell judges a line that runs in dir, which may be relative to the working folder.
func (c *Call) Shell(line, dir string) {
	if err := c.judgeLine(line, dir); err != nil {
		c.report("shell.unparsed", err.Error())
	}
}

// Typed judges text sent to a running program, which may be a shell or a database client.
func (c *Call) Typed(text string) {
	if len(text) > shell.MaxBytes {
		c.report("shell.unparsed", shell.ErrTooLarge.Error())
		return
	}
	_ = c.judgeLine(text, ".") // It may well be an answer to a prompt.
	c.sql(text)
}

// NoCommand judges a shell tool whose input holds no command.
func (c *Call) NoCommand() { c.report("shell.no-command", "") }

func (c *Call) judgeLine(line, dir string) error {
	c.line = line
	commands, err := shell.Parse(line, shell.Place{Dir: shell.Resolve(c.cwd, dir), Home: c.place.Home})
	for _, command := range commands {
		c.command(command)
	}
	return err
}

var noProgram = &program{}

// routineVerbs lose nothing as the first argument of any program, even an unknown one.
const routineVerbs shell.Set = "--version --help version build test install lint fmt check status list"

func (c *Call) command(cmd *shell.Command) {
	p := cmp.Or(c.programs[cmd.Name], noProgram)
	args := cmd.Args
	if dashes := slices.Index(args, "--"); cmd.Wraps && dashes >= 0 {
		args = args[:dashes] // The rest is another command.
	}
	call := invocation{name: cmd.Name, program: p, Args: shell.Split(args, p.values), text: cmd.String}
	switch {
	case !shell.IsKnown(cmd.Name) && (len(cmd.Args) == 0 || !routineVerbs.Has(cmd.Args[0])):
		c.report("shell.unknown-program", cmd.String())
	case cmd.Name != "" && slices.Contains(cmd.Via, cmd.Name) && c.spend(len(c.line)) && isForkBomb(c.line, cmd.Name):
		c.report("system.fork-bomb", cmd.Name)
	}
	for _, t := range c.touches(cmd, call.Args) {
		c.files(t, cmd, &call)
		if !cmd.Remote {
			c.self(t, cmd)
		}
	}
	c.switchesOff(cmd)
	if call.rehearses() {
		return
	}
	c.match(&call)
	c.calls(cmd.Calls, &call)
	if p.speaks != nil {
		p.speaks(c, cmd, &call)
	}
}

func isForkBomb(line, function string) bool {
	return strings.Contains(strings.ReplaceAll(line, " ", ""), function+"|"+function+"&")
}

func (c *Call) match(call *invocation) {
	lists := [...][]trigger{c.byProgram[call.name], nil, c.wild}
	if call.program.name != call.name {
		lists[1] = c.byProgram[call.program.name]
	}
	for _, list := range lists {
		for _, t := range list {
			if !c.found(t.rule) && t.matches(call) {
				c.reportCall(t.rule.ID, call, "")
			}
		}
	}
}

// statement matches the rules against something that is no command, such as a statement of SQL.
func (c *Call) statement(kind string, words ...string) {
	if !c.spend(statementWork) {
		return
	}
	call := invocation{name: kind, program: noProgram, text: func() string { return strings.Join(words, " ") }}
	for _, word := range words {
		call.Words = append(call.Words, shell.Word{Text: word})
	}
	c.match(&call)
}

func (c *Call) found(r *rule) bool {
	return slices.ContainsFunc(c.findings, func(f finding) bool { return f.rule == r })
}

// reportCall reports a rule unless one of its exceptions fits the command.
func (c *Call) reportCall(id string, call *invocation, subject string) {
	r := c.rules[id]
	if r == nil || c.found(r) || slices.ContainsFunc(r.unless, func(p *pattern) bool { return p.matches(call) }) {
		return
	}
	if subject == "" {
		subject = call.text()
	}
	c.report(id, subject)
}

func (c *Call) report(id, subject string) {
	if r := c.rules[id]; r != nil && !c.found(r) {
		c.findings = append(c.findings, finding{r, subject})
	}
}

// The most rules that one reason names, and the most of a command that it quotes.
const (
	maxReasons = 3
	maxSubject = 120
)

// Verdict returns the strictest verdict, and the reasons of the rules that gave it.
func (c *Call) Verdict() (hook.Verdict, string) {
	verdict := hook.Allow
	for _, f := range c.findings {
		verdict = hook.Stricter(verdict, f.Verdict)
	}
	var reasons []string
	for _, f := range c.findings {
		if f.Verdict == verdict && len(reasons) < maxReasons {
			reasons = append(reasons, f.String())
		}
	}
	return verdict, strings.Join(reasons, "\n")
}

// Rules returns the ids of all the rules that fit.
func (c *Call) Rules() (ids []string) {
	for _, f := range c.findings {
		ids = append(ids, f.ID)
	}
	return ids
}

func (f finding) String() string {
	text := "Guard rule " + f.ID
	if f.subject != "" {
		text += fmt.Sprintf(" (%.*q)", maxSubject, shell.Show(f.subject))
	}
	return strings.TrimSpace(text + ": " + f.Reason + " " + f.Safer)
}

// fits reports whether a name fits a pattern of the shell's.
func fits(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // A malformed pattern names only itself.
	return ok || pattern == name
}
