package shell

import (
	"slices"
	"strings"
)

// Set is a short list of words with spaces between them. It needs no work at init.
type Set string

// Has reports whether the word is in the set.
func (s Set) Has(word string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for from := 0; ; {
		i := strings.Index(string(s[from:]), word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || s[start-1] == ' ') && (end == len(s) || s[end] == ' ') {
			return true
		}
		from = start + 1
	}
}

// Args are a command's arguments, sorted into flags and words.
type Args struct {
	// Flags holds -abc as itself and as each of its letters.
	Flags []Flag
	Words []Word
}

// Flag is an option, named with its dashes.
type Flag struct {
	Name, Value string
	// Guessed means that Value is only the next word, which may not belong to the flag.
	Guessed bool
}

// Word is an argument that is no flag.
type Word struct {
	Text string
	// AfterFlag words may be the value of the flag before them.
	AfterFlag bool
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// Split sorts arguments that may come in any order. values are the flags known to take a value.
func Split(args []string, values Set) Args {
	a := Args{Words: make([]Word, 0, len(args))}
	for open := false; len(args) > 0; {
		switch {
		case args[0] == "--":
			for i, text := range args[1:] {
				if i == 0 {
					a.Flags = append(a.Flags, Flag{Name: "--", Value: text, Guessed: true})
				}
				a.Words = append(a.Words, Word{Text: text})
			}
			return a
		case isFlag(args[0]):
			args, open = a.takeFlag(args, values)
		default:
			a.Words = append(a.Words, Word{args[0], open})
			args, open = args[1:], false
		}
	}
	return a
}

// leading takes the flags before the first word, as a wrapper does, and returns the rest.
func leading(args []string, values Set) (a Args, rest []string) {
	for len(args) > 0 && isFlag(args[0]) {
		if args[0] == "--" {
			return a, args[1:]
		}
		args, _ = a.takeFlag(args, values)
	}
	return a, args
}

// maxCluster is the most letters that count as flags in one -abc.
const maxCluster = 52

// takeFlag reads args[0]. open says that the next word may be its value.
func (a *Args) takeFlag(args []string, values Set) (rest []string, open bool) {
	arg, rest := args[0], args[1:]
	name, value, joined := strings.Cut(arg, "=")
	isNumber := strings.Trim(name[1:], "0123456789") == ""
	if arg[1] != '-' && len(name) > 2 && !isNumber && !values.Has(name) {
		a.Flags = append(a.Flags, Flag{Name: name, Value: value})
		for i := 1; i < min(len(name), maxCluster); i++ {
			letter := "-" + arg[i:i+1]
			if values.Has(letter) && i+1 < len(arg) {
				a.Flags = append(a.Flags, Flag{Name: letter, Value: arg[i+1:]})
				return rest, false
			}
			if i == len(arg)-1 {
				return a.takeValue(letter, rest, values)
			}
			a.Flags = append(a.Flags, Flag{Name: letter})
		}
		return rest, false
	}
	if joined {
		a.Flags = append(a.Flags, Flag{Name: name, Value: value})
		return rest, false
	}
	return a.takeValue(name, rest, values)
}

func (a *Args) takeValue(name string, args []string, values Set) (rest []string, open bool) {
	flag := Flag{Name: name}
	switch {
	case len(args) == 0:
	case values.Has(name):
		flag.Value, args = args[0], args[1:]
	case !isFlag(args[0]):
		flag.Value, flag.Guessed = args[0], true
	}
	a.Flags = append(a.Flags, flag)
	return args, flag.Guessed
}

// Has reports whether any of the flags is given.
func (a Args) Has(names Set) bool {
	return slices.ContainsFunc(a.Flags, func(f Flag) bool { return names.Has(f.Name) })
}

// Values returns the value of each use of the flags.
func (a Args) Values(names Set) (values []string) {
	for _, f := range a.Flags {
		if names.Has(f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value of the flags, or "".
func (a Args) Value(names Set) string {
	for _, f := range slices.Backward(a.Flags) {
		if names.Has(f.Name) {
			return f.Value
		}
	}
	return ""
}

// Texts returns the words.
func (a Args) Texts() []string {
	texts := make([]string, len(a.Words))
	for i, w := range a.Words {
		texts[i] = w.Text
	}
	return texts
}
