package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/shell"
)

// Use is what a command or a tool does to a file.
type Use int

// The uses. Those from mayChange on are writes, and those from chmods on reach a folder's contents.
const (
	Lists Use = iota
	Reads
	// Searches reads all that a folder holds.
	Searches
	// mayChange is for a path given to a program of which nothing is known.
	mayChange
	Changes
	replaces
	empties
	chmods
	moves
	Removes
)

// touch is one use of a path, which may be a pattern and partly unknown.
type touch struct {
	path      string
	use       Use
	recursive bool
	// text is what is written.
	text string
}

const (
	listers shell.Set = "ls ll dir tree stat test [ du df file wc echo printf cd pushd mkdir dirname basename realpath readlink which type lsof " +
		"tenter tenter-hook sha256sum sha1sum shasum md5sum fd eza"
	readers shell.Set = "cat bat less more head tail nl tac cut sort uniq diff cmp comm jq yq sed gsed awk gawk grep egrep fgrep " +
		"od xxd hexdump strings base64 column yamllint shellcheck get-content git"
	searchers shell.Set = "rg ag ack"
	removers  shell.Set = "rm grm unlink rimraf del erase rd remove-item ri"
	// gitWriters are the subcommands that change the files that they name.
	gitWriters shell.Set = "checkout restore rm mv clean apply reset stash clone init pull"
)

// toucher collects the touches of one command.
type toucher struct {
	*shell.Command
	args shell.Args
	all  []touch
	// spend bounds the paths that a long folder and many words would make.
	spend func(bytes int) bool
}

func (t *toucher) add(use Use, recursive bool, words ...string) {
	for _, word := range words {
		if word != "" && t.spend(len(t.Dir)+len(word)) {
			t.all = append(t.all, touch{shell.Resolve(t.Dir, word), use, recursive, shell.Unknown})
		}
	}
}

func (t *toucher) write(w shell.Write) {
	if !t.spend(len(t.Dir) + len(w.Path)) {
		return
	}
	use := replaces
	if w.Append {
		use = Changes
	} else if strings.TrimSpace(w.Text) == "" {
		use = empties
	}
	t.all = append(t.all, touch{path: shell.Resolve(t.Dir, w.Path), use: use, text: w.Text})
}

func (c *Call) touches(cmd *shell.Command, args shell.Args) []touch {
	t := &toucher{Command: cmd, args: args, spend: c.spend}
	t.add(Reads, false, cmd.Reads...)
	for _, w := range cmd.Writes {
		t.write(w)
	}
	recursive := args.Has("-r -R --recursive")
	switch name := cmd.Name; {
	case listers.Has(name), cmd.Wraps && !shell.IsInterpreter(name):
	case removers.Has(name), name == "rmdir" && t.hasSwitch("/s"):
		t.remove()
	case readers.Has(name) && !t.editsInPlace():
		t.read(recursive)
	case searchers.Has(name):
		t.read(true)
	default:
		t.change(recursive)
	}
	return t.all
}

func (t *toucher) hasSwitch(name string) bool {
	for _, w := range t.args.Words {
		if strings.EqualFold(w.Text, name) {
			return true
		}
	}
	return false
}

func (t *toucher) remove() {
	recursive := t.Name == "rimraf" || t.hasSwitch("/s")
	for _, f := range t.args.Flags {
		if strings.EqualFold(f.Name, "-WhatIf") {
			return
		}
		recursive = recursive || strings.EqualFold(f.Name, "-r") || strings.HasPrefix(f.Name, "--r")
	}
	// PowerShell's flags are words, so the r of -Force is none.
	if t.Name == "remove-item" {
		recursive = slices.ContainsFunc(t.Args, func(arg string) bool { return strings.HasPrefix(strings.ToLower(arg), "-r") })
	}
	windows := !shell.Set("rm grm unlink rimraf").Has(t.Name)
	for _, w := range t.args.Words {
		if isSwitch := windows && len(w.Text) == 2 && w.Text[0] == '/' && w.Text != "/*"; !isSwitch {
			t.add(Removes, recursive, w.Text)
		}
	}
	if t.Name == "remove-item" {
		t.add(Removes, recursive, t.args.Values("-Path -LiteralPath")...)
	}
	// With no path, they come down a pipe or from a variable that was meant to hold one.
	if len(t.all) == 0 && t.Input != "" || len(t.all) == 0 && recursive && !t.args.Has("--help") {
		t.add(Removes, recursive, shell.Unknown)
	}
}

func (t *toucher) editsInPlace() bool {
	if t.Name == "git" {
		return len(t.args.Words) > 0 && gitWriters.Has(t.args.Words[0].Text)
	}
	return shell.Set("sed gsed yq awk gawk").Has(t.Name) && t.args.Has("-i --in-place --inplace") || t.Name == "sort" && t.args.Has("-o --output")
}

func (t *toucher) read(recursive bool) {
	words := t.args.Texts()
	if takesPattern := strings.HasSuffix(t.Name, "grep") || searchers.Has(t.Name); takesPattern && len(words) > 0 && !t.args.Has("-e -f") {
		words = words[1:]
	}
	if recursive {
		t.add(Searches, true, words...)
	} else {
		t.add(Reads, false, words...)
	}
}

func (t *toucher) change(recursive bool) {
	words := t.args.Texts()
	switch t.Name {
	case "shred", "srm", "wipe":
		t.add(empties, true, words...)
	case "truncate":
		if size := t.args.Value("-s --size"); size == "0" || strings.HasPrefix(size, "-") {
			t.add(empties, true, words...)
		} else {
			t.add(replaces, false, words...)
		}
	case "tee", "sponge":
		for _, word := range words {
			t.write(shell.Write{Path: word, Text: cmp.Or(t.Input, shell.Unknown), Append: t.args.Has("-a --append")})
		}
	case "chmod", "chown", "chgrp", "chattr", "setfacl":
		if len(words) > 1 {
			words = words[1:]
		}
		t.add(chmods, t.args.Has("-R --recursive"), words...)
	case "trash", "trash-put":
		t.add(moves, false, words...)
	case "cp", "mv", "ln", "install", "rsync", "scp":
		t.copy(words, recursive || t.args.Has("-a --archive"))
	case "dd", "dcfldd":
		t.dd(words)
	case "tar", "gtar":
		if t.named(words); t.args.Has("--remove-files") {
			t.add(Removes, true, words...)
		}
	default:
		t.named(words)
	}
}

// named takes whatever looks like a path, also in a flag's value or after curl's @.
func (t *toucher) named(words []string) {
	for _, f := range t.args.Flags {
		if !f.Guessed {
			words = append(words, f.Value)
		}
	}
	for _, word := range words {
		if _, after, ok := strings.Cut(word, "@/"); ok {
			word = "/" + after
		}
		isProse := strings.ContainsAny(word, " \n") && !strings.HasPrefix(word, "/")
		if !isProse && (strings.ContainsAny(word, "./*") || word == "env" || word == "hooks") {
			t.add(mayChange, false, word)
		}
	}
}

func (t *toucher) copy(sources []string, recursive bool) {
	target := t.args.Value("--target-directory")
	if t.Name != "rsync" && target == "" {
		target = t.args.Value("-t")
	}
	if target == "" && len(sources) > 1 {
		target, sources = sources[len(sources)-1], sources[:len(sources)-1]
	}
	for _, source := range sources {
		switch {
		case t.Name == "mv" && target == "/dev/null":
			t.add(Removes, true, source)
		case t.Name == "mv":
			t.add(moves, true, source)
		case t.Name == "ln":
			t.add(mayChange, false, source) // A link is a second way to write it.
		case recursive:
			t.add(Searches, true, source)
		default:
			t.add(Reads, false, source)
		}
		if target != "" && t.spend(len(target)) {
			t.add(mayChange, false, target+"/"+path.Base(source))
		}
	}
	if len(sources) == 1 && blankDevices.Has(sources[0]) {
		t.add(empties, true, target)
	} else {
		t.add(replaces, false, target)
	}
}

const blankDevices shell.Set = "/dev/null /dev/zero /dev/random /dev/urandom"

func (t *toucher) dd(words []string) {
	use := replaces
	for _, word := range words {
		if source, ok := strings.CutPrefix(word, "if="); ok {
			if t.add(Reads, false, source); blankDevices.Has(source) {
				use = empties
			}
		}
	}
	for _, word := range words {
		if target, ok := strings.CutPrefix(word, "of="); ok {
			t.add(use, false, target)
		}
	}
}
