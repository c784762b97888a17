package guard

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/shell"
)

// families are the sets of words that a pattern can name with @.
var families = map[string]string{
	"@delete": "delete|del|destroy|remove|rm|purge|terminate|drop|wipe|erase|prune|truncate|flush|teardown|nuke|" +
		"delete-*|destroy-*|purge-*|terminate-*|drop-*|batch-delete*|bulk-delete*|force-delete*|" +
		"*:delete|*:destroy|*:remove|*:rm|*:purge|*:drop|*:wipe|*:prune|*:flush",
	"@rm":      "delete|del|destroy|remove|rm",
	"@unknown": "*" + shell.Unknown + "*",
}

// harmlessVerbs end a pattern's `...`: what follows one is a name, even if it reads "delete".
const harmlessVerbs shell.Set = "list ls get describe show view help inspect explain status info find cat create add set put update edit comment"

// namingVerbs may be groups too, as in `gcloud run`. Right after one, delete-user is a name, but delete is a verb.
const namingVerbs shell.Set = "deploy serve run call invoke execute submit launch start stop pause resume restart trigger new generate " +
	"publish pub sub read tail ssh diff cp upload download get-credentials"

// pattern is a line such as `git push -f|--force !--dry-run`.
type pattern struct {
	programs choice
	// steps are the words in order. A nil one is `...`.
	steps []choice
	// ends means that no word may follow the steps.
	ends            bool
	needs, excludes []choice
}

// choice holds alternatives. Each is a word or a flag, in which * is any text.
type choice []string

// maxSteps is what the bits of a state can hold.
const maxSteps = 60

func parsePattern(line string) (*pattern, error) {
	parts := strings.Fields(line)
	if len(parts) == 0 || strings.ContainsAny(parts[0][:1], "-!~.$@") || strings.Contains(parts[0], "/") {
		return nil, errors.New("it must start with a program's name, without a folder")
	}
	if len(parts) > maxSteps {
		return nil, fmt.Errorf("it has over %d parts", maxSteps)
	}
	p := &pattern{}
	for i, part := range parts {
		c, err := parseChoice(strings.TrimLeft(part, "!~"))
		switch {
		case err != nil:
			return nil, err
		case i == 0:
			p.programs = c
		case part == "...":
			p.steps = append(p.steps, nil)
		case part == "$":
			p.ends = true
		case part[0] == '!':
			p.excludes = append(p.excludes, c)
		case part[0] == '-' || part[0] == '~':
			p.needs = append(p.needs, c)
		default:
			p.steps = append(p.steps, c)
		}
	}
	return p, nil
}

func parseChoice(part string) (c choice, err error) {
	for option := range strings.SplitSeq(part, "|") {
		switch family, ok := families[option]; {
		case ok:
			c = append(c, strings.Split(family, "|")...)
		case option == "":
			return nil, errors.New("it has a |, ! or ~ with no word beside it; a pattern is for one command, not a pipe")
		case option[0] == '@':
			return nil, fmt.Errorf("%.40s is no family of words; there are %s", option, strings.Join(slices.Sorted(maps.Keys(families)), ", "))
		case option[0] == '-':
			c = append(c, option)
		default:
			c = append(c, strings.ToLower(option))
		}
	}
	return c, nil
}

// invocation is a command as patterns see it.
type invocation struct {
	name    string
	program *program
	shell.Args
	text func() string
	// lower holds the words in lower case, once a pattern has needed them.
	lower []string
}

const rehearsalFlags shell.Set = "--help -help --dry-run --dryrun -dry-run --what-if -whatif --preview-only --generate-cli-skeleton"

// rehearses reports whether the command only shows its help, or what it would do.
func (call *invocation) rehearses() bool {
	for _, f := range call.Flags {
		if rehearsalFlags.Has(strings.ToLower(f.Name)) && isOn(f) {
			return true
		}
	}
	n := len(call.Flags)
	return n > 0 && call.Flags[n-1] == shell.Flag{Name: "-h"} && !call.program.values.Has("-h") && strings.HasSuffix(call.text(), " -h")
}

func isOn(f shell.Flag) bool {
	return !shell.Set("false none 0").Has(strings.ToLower(f.Value)) || f.Guessed && f.Value != "false"
}

func (p *pattern) matches(call *invocation) bool {
	if !p.programs.hasWord(call.name) && !p.programs.hasWord(call.program.name) {
		return false
	}
	if call.lower == nil {
		call.lower = call.Texts()
		for i, word := range call.lower {
			call.lower[i] = strings.ToLower(word)
		}
	}
	return p.walks(call) && !slices.ContainsFunc(p.needs, func(c choice) bool { return !call.has(c) }) &&
		!slices.ContainsFunc(p.excludes, call.has)
}

// walks follows all the ways to read the words at once: bit i of a state means that i steps are done.
func (p *pattern) walks(call *invocation) bool {
	done := uint64(1) << len(p.steps)
	state := p.skipGaps(1)
	for i, word := range call.lower {
		if state == 0 || state&done != 0 && !p.ends {
			break
		}
		var next uint64
		if call.Words[i].AfterFlag {
			next = state
		}
		for at, step := range p.steps {
			switch {
			case state&(1<<at) == 0:
			case step == nil && !harmlessVerbs.Has(word):
				next |= 1 << at
			case step.hasWord(word) && (at == 0 || p.steps[at-1] != nil || !call.isName(i, step)):
				next |= 1 << (at + 1)
			}
		}
		state = p.skipGaps(next)
	}
	return state&done != 0
}

// isName reports whether word i, which fits the deleting verbs after a `...`, only names something.
func (call *invocation) isName(i int, step choice) bool {
	return i > 0 && namingVerbs.Has(call.lower[i-1]) && slices.Contains(step, "delete-*") && !slices.Contains(step, call.lower[i])
}

func (p *pattern) skipGaps(state uint64) uint64 {
	for at, step := range p.steps {
		if step == nil && state&(1<<at) != 0 {
			state |= 1 << (at + 1)
		}
	}
	return state
}

func (c choice) hasWord(word string) bool {
	for _, option := range c {
		if wildcard(option, word) {
			return true
		}
	}
	return false
}

// has reports whether any of the alternatives is anywhere in the command.
func (call *invocation) has(c choice) bool {
	for _, option := range c {
		if option[0] == '-' && slices.ContainsFunc(call.Flags, func(f shell.Flag) bool { return call.isFlag(option, f) }) {
			return true
		}
	}
	return slices.ContainsFunc(call.lower, c.hasWord)
}

func (call *invocation) isFlag(option string, f shell.Flag) bool {
	name, value, valued := strings.Cut(option, "=")
	switch long := strings.ToLower(strings.TrimLeft(f.Name, "-")); {
	case len(name) == 2 || len(f.Name) == 2:
		if name != f.Name {
			return false
		}
	case wildcard(strings.ToLower(strings.TrimLeft(name, "-")), long):
	case !call.program.abbreviates || len(f.Name) < 4 || !strings.HasPrefix(name, f.Name):
		return false
	}
	if valued {
		return wildcard(strings.ToLower(value), strings.ToLower(f.Value))
	}
	return f.Value != "false" || f.Guessed
}

// wildcard reports whether text fits a pattern in which * is any text.
func wildcard(pattern, text string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return prefix == text
	}
	text, ok := strings.CutPrefix(text, prefix)
	for ok {
		var piece string
		if piece, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
