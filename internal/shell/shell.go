// Package shell finds the commands that a line of shell would really run. Start
// with [Parse]. It works on the text alone: it runs nothing and opens no file.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for text that only running the command would give.
// It is a private-use character, so that it survives a nested parse.
const Unknown = "\ue000"

// The limits of one parse.
const (
	MaxBytes = 1 << 20
	// maxSteps counts statements, words and expansions; maxText the bytes that they make.
	maxSteps = 50_000
	maxText  = 16 << 20
	// maxNesting counts scripts, wrappers and function calls inside each other.
	maxNesting = 32
	maxFrames  = 4000
	maxPath    = 4096
	maxBraces  = 64
)

// Where a command runs when its caller does not say.
const (
	someHome    = "/home/~"
	someProject = "/project"
)

// The errors of a parse, beside those of syntax.
var (
	ErrTooLarge = fmt.Errorf("it is over %d MiB", MaxBytes>>20)
	ErrTooDeep  = errors.New("it is nested too deeply")
	ErrTooMuch  = errors.New("it expands to too much")
)

// Command is one program with its arguments expanded. Wrappers such as sudo
// are commands too, and come before what they run.
type Command struct {
	// Name is the program in lower case, without its folder or .exe. It is empty for a bare redirection.
	Name string
	Args []string
	// Dir is the working folder.
	Dir string
	// Env names the variables that the line has set for it.
	Env []string
	// Input is the text on its stdin.
	Input string
	// Texts holds what the line has put in the files that its arguments name.
	Texts []string
	// Reads and Writes are the files that redirections, or its code, open.
	Reads  []string
	Writes []Write
	// Via names the wrappers around it, outermost first.
	Via []string
	// Wraps says that its arguments were followed as a command or a script.
	Wraps bool
	// Remote commands run on another machine, or in a container.
	Remote bool
	// Calls are those in the code that an interpreter was given.
	Calls []Call
}

// Write is output that goes to a file.
type Write struct {
	Path, Text string
	Append     bool
}

// Place is where a line runs.
type Place struct{ Dir, Home string }

// OrDefault fills in what the caller does not know.
func (p Place) OrDefault() Place {
	if !path.IsAbs(p.Dir) || len(p.Dir) > maxPath {
		p.Dir = someProject
	}
	return Place{Dir: path.Clean(p.Dir), Home: cmp.Or(p.Home, someHome)}
}

// Parse returns the commands of a line in order. With an error, it returns those that it did find.
func Parse(line string, place Place) ([]*Command, error) {
	if len(line) > MaxBytes {
		return nil, ErrTooLarge
	}
	place = place.OrDefault()
	w := &walker{}
	s := &scope{walker: w, dir: place.Dir, home: place.Home}
	s.script(line, "")
	// A trap sees the variables as they are at the end.
	for len(w.traps) > 0 {
		trap := w.traps[0]
		w.traps = w.traps[1:]
		trap()
	}
	return w.commands, w.err
}

// IsKnown reports whether all of a word's text is known.
func IsKnown(word string) bool { return !strings.Contains(word, Unknown) }

// Resolve returns the clean path that a word names from a folder.
func Resolve(dir, word string) string {
	if !path.IsAbs(word) && !strings.HasPrefix(word, Unknown) && !onDrive(word) {
		word = dir + "/" + word
	}
	// Cleaning would let .. cancel a part that may stand for any number of folders.
	if !IsKnown(word) && strings.Contains(word, "..") {
		return Unknown
	}
	return path.Clean(word)
}

func onDrive(word string) bool { return len(word) >= 2 && word[1] == ':' }

// Show returns a word as people should see it.
func Show(word string) string {
	if IsKnown(word) {
		return word
	}
	return strings.ReplaceAll(strings.ReplaceAll(word, localScript, Unknown), Unknown, "…")
}

// Quote returns the line of shell that has these words.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// String is the command on one line, without quotes.
func (c *Command) String() string {
	return Show(strings.TrimSpace(c.Name + " " + strings.Join(c.Args, " ")))
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parse(text string) (*syntax.File, error) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	return parser.Parse(&shallowReader{rest: text}, "")
}

// shallowReader ends a parse whose stack has grown too deep, since the parser has no limit of its own.
type shallowReader struct {
	rest    string
	started bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	if r.rest == "" {
		return 0, io.EOF
	}
	var frame [1]uintptr
	if r.started && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, ErrTooDeep
	}
	n := copy(p, r.rest)
	r.rest, r.started = r.rest[n:], true
	return n, nil
}
