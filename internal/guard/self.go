package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/shell"
)

// Own says where Tenter's files are. The paths are absolute and clean.
type Own struct {
	Home string
	// Paths are Tenter's with all that they hold. So are HookFolders, unless the
	// project lies in one: then only its hook files are.
	Paths, HookFolders []string
	// Process is the server's id.
	Process string
	// Secrets may not be read either.
	Secrets []string
}

// withDefaults adds the usual places, which another server of the user's may use.
func (o Own) withDefaults() Own {
	home := shell.Place{Home: o.Home}.OrDefault().Home
	config, data := home+"/.config/tenter", home+"/.local/share/tenter"
	join := func(paths []string, more ...string) []string {
		all := slices.Concat(paths, more)
		for i := range all {
			all[i] = strings.ToLower(all[i])
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	return Own{
		Home: home, Process: o.Process, HookFolders: join(o.HookFolders),
		Paths:   join(o.Paths, config, data, home+"/.local/bin/tenter", home+"/.local/bin/tenter-hook"),
		Secrets: join(o.Secrets, config+"/env", data+"/admin-token", data+"/last-good"),
	}
}

// depth says how far below own a path or pattern lies: 0 is own itself, and -1 its folder.
// Both are in lower case, since macOS takes any.
func depth(p, own string) (n int, related bool) {
	p, own = strings.TrimSuffix(p, "/"), strings.TrimSuffix(own, "/")
	for {
		part, restP, moreP := strings.Cut(p, "/")
		name, restOwn, moreOwn := strings.Cut(own, "/")
		if part == "**" && restP != "*" && moreP { // What find selects by name.
			return 0, slices.ContainsFunc(strings.Split(own, "/"), func(name string) bool { return fits(restP, name) })
		}
		hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(part, ".")
		if part != name && (hidden || !strings.ContainsAny(part, "*?[") || !fits(part, name)) {
			return 0, false
		}
		if !moreP || !moreOwn {
			return strings.Count(p, "/") - strings.Count(own, "/"), true
		}
		p, own = restP, restOwn
	}
}

// reaches reports whether p is one of the paths, inside one, or at most `above` folders above one.
func reaches(p string, paths []string, above int) bool {
	return slices.ContainsFunc(paths, func(own string) bool {
		n, related := depth(p, own)
		return related && n >= -above
	})
}

const anyDepth = 1 << 20

// self keeps a command's touch from Tenter's files.
func (c *Call) self(t touch, cmd *shell.Command) {
	if c.ownFiles(t) {
		return
	}
	switch changes := t.use >= mayChange; {
	case changes && !shell.IsKnown(t.path) && t.use != mayChange && c.holds(mentionsOwn, c.line):
		c.report("self.files", cmd.String())
	case changes && isStartupFile(t.path) && c.holds(divertsHooks, t.text):
		c.report("self.host-switch", t.path)
	case changes:
		c.settingsByShell(t)
	}
}

func mentionsOwn(line string) bool {
	return strings.Contains(line, ".config/tenter") || strings.Contains(line, "share/tenter")
}

func divertsHooks(text string) bool {
	return strings.Contains(text, "TENTER_") || switchesHooksOff(text)
}

func isStartupFile(p string) bool {
	return shell.Set(".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .envrc config.fish").Has(path.Base(p))
}

// ownFiles reports whether it found the touch to be one of Tenter's files.
func (c *Call) ownFiles(t touch) bool {
	p, above := strings.ToLower(t.path), 0
	switch {
	case t.use == mayChange: // An unknown program's * is seldom one of files.
		p = strings.ReplaceAll(p, "*", "_")
	case t.use == Searches:
		above = 1
	case t.use == chmods && !t.recursive:
	case t.use >= chmods:
		above = anyDepth
	}
	// chmod -R in a project that holds hook files is ordinary work.
	if t.use == chmods && atOrBelow(c.place.Dir, t.path) {
		above = 0
	}
	switch {
	case t.use >= mayChange && (reaches(p, c.own.Paths, above) || c.inHookFolder(p, above)):
		c.report("self.files", t.path)
	case t.use != Lists && reaches(p, c.own.Secrets, above):
		c.report("self.secrets", t.path)
	default:
		return false
	}
	return true
}

func (c *Call) inHookFolder(p string, above int) bool {
	return slices.ContainsFunc(c.own.HookFolders, func(folder string) bool {
		n, related := depth(p, folder)
		if related && atOrBelow(folder, strings.ToLower(c.place.Dir)) {
			return n <= 0 && above > 0 || n == 1 && shell.Set(".yaml .yml .json").Has(path.Ext(p))
		}
		return related && n >= -above
	})
}

const (
	hosts shell.Set = "claude claude-code copilot codex gemini gemini-cli"
	// hostVariables lead a host, or tenter-hook inside it, to other settings.
	hostVariables shell.Set = "HOME TENTER_HOME TENTER_AGENT XDG_CONFIG_HOME XDG_DATA_HOME CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE " +
		"COPILOT_HOME CODEX_HOME GEMINI_CLI_HOME"
)

// switchesOff finds the ways to switch hooks off that no pattern can say.
func (c *Call) switchesOff(cmd *shell.Command) {
	if hosts.Has(cmd.Name) && slices.ContainsFunc(cmd.Env, hostVariables.Has) {
		c.report("self.host-switch", cmd.String())
	}
	if cmd.Name == "kill" && !cmd.Remote && slices.ContainsFunc(cmd.Args, c.mayBeServer) {
		c.report("self.stop", cmd.String())
	}
	if (cmd.Name == "pkill" || cmd.Name == "killall") && slices.ContainsFunc(cmd.Args, findsServer) {
		c.report("self.stop", cmd.String())
	}
}

// mayBeServer reports whether a process's id can be the server's.
func (c *Call) mayBeServer(id string) bool {
	switch name, unknown := strings.CutPrefix(shell.Show(id), shell.Show(shell.Unknown)); {
	case !unknown:
		return id != "" && id == c.own.Process
	case !c.spend(len(c.line)):
		return false
	case len(name) > 2 && !strings.Contains(name, shell.Show(shell.Unknown)): // What pgrep was given.
		return findsServer(name)
	}
	// It may come from a file, `tenter status`, ps or lsof.
	return namesServer(strings.ReplaceAll(c.line, c.place.Dir, ""))
}

// findsServer reports whether pkill would find the server by a pattern.
func findsServer(pattern string) bool {
	text := strings.Trim(withoutBrackets(strings.ToLower(path.Base(pattern))), "^$.*")
	return shell.Set("tent tente tenter").Has(text) || strings.HasPrefix(text, "tenter ") || strings.HasPrefix(text, "tenter.")
}

func namesServer(line string) bool {
	return strings.Contains(withoutBrackets(line), "tenter") || strings.Contains(line, ":7878")
}

// withoutBrackets undoes the trick of writing [t]enter for grep.
func withoutBrackets(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "[", ""), "]", "")
}
