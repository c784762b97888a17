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
	// Folders are Tenter's with all that they hold. Of HookFolders, only the hook files are.
	Folders, HookFolders, Files []string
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
		Home: home, HookFolders: join(o.HookFolders),
		Folders: join(slices.Concat(o.Folders, o.Files), config, data, home+"/.local/bin/tenter", home+"/.local/bin/tenter-hook"),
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
	case changes && !shell.IsKnown(t.path) && t.use != mayChange && mentionsOwn(c.line):
		c.report("self.files", cmd.String())
	case changes && isStartupFile(t.path) && (strings.Contains(t.text, "TENTER_") || switchesHooksOff(t.text)):
		c.report("self.host-switch", t.path)
	case changes:
		c.settingsByShell(t)
	}
}

func mentionsOwn(line string) bool {
	return strings.Contains(line, ".config/tenter") || strings.Contains(line, "share/tenter")
}

func isStartupFile(p string) bool {
	return shell.Set(".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .envrc config.fish").Has(path.Base(p))
}

// ownFiles reports whether it found the touch to be one of Tenter's files.
func (c *Call) ownFiles(t touch) bool {
	p, above := strings.ToLower(t.path), 0
	switch {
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
	case t.use >= mayChange && (reaches(p, c.own.Folders, above) || c.isHookFile(p, t.use)):
		c.report("self.files", t.path)
	case t.use != Lists && reaches(p, c.own.Secrets, above):
		c.report("self.secrets", t.path)
	default:
		return false
	}
	return true
}

func (c *Call) isHookFile(p string, use Use) bool {
	return slices.ContainsFunc(c.own.HookFolders, func(folder string) bool {
		n, related := depth(p, folder)
		return related && (n <= 0 && use >= moves || n == 1 && shell.Set(".yaml .yml .json").Has(path.Ext(p)))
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
	// The number may come from a file, `tenter status`, ps or lsof.
	if cmd.Name == "kill" && slices.ContainsFunc(cmd.Args, func(arg string) bool { return !shell.IsKnown(arg) }) && c.namesServer() {
		c.report("self.stop", cmd.String())
	}
	if cmd.Name == "pkill" || cmd.Name == "killall" {
		for _, word := range shell.Split(cmd.Args, "-u -U -g -G -P -s -t --signal").Texts() {
			if text := strings.Trim(strings.ToLower(word), "^$.*"); len(text) > 2 && strings.Contains("tenter serve", text) && strings.Contains("tenter", text[:3]) {
				c.report("self.stop", cmd.String())
			}
		}
	}
}

func (c *Call) namesServer() bool {
	line := strings.NewReplacer("[", "", "]", "").Replace(strings.ReplaceAll(c.line, c.place.Dir, ""))
	return strings.Contains(line, "tenter") || strings.Contains(line, ":7878")
}
