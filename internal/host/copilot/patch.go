package copilot

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/sjson"

	"github.com/tenter/tenter/internal/hook"
)

// The lines of a patch that name a file.
const (
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
)

const endPatch = "*** End Patch"

var headers = []string{addFile, updateFile, deleteFile, moveTo}

// maxPatchFiles bounds the events that one call becomes.
const maxPatchFiles = 1000

// patch is the text of an apply_patch call, cut at each line that names a file.
type patch struct {
	head     string
	sections []section
	tail     string
}

// section is a line that names a file, with the lines that follow it.
type section struct {
	header, path, body string
}

// parsePatch finds every file that Copilot could take a patch to name. Like
// Copilot, it allows space around such a line.
func parsePatch(text string) (*patch, error) {
	p := &patch{}
	if last := strings.LastIndexByte(strings.TrimRight(text, " \t\r\n"), '\n') + 1; trim(text[last:]) == endPatch {
		text, p.tail = text[:last], text[last:]
	}
	// open is the text that the lines since start belong to.
	open, start, offset := &p.head, 0, 0
	for line := range strings.Lines(text) {
		offset += len(line)
		s, isHeader := readHeader(line)
		if !isHeader {
			continue
		}
		if err := p.checkHeader(line); err != nil {
			return nil, err
		}
		*open = text[start : offset-len(line)]
		p.sections = append(p.sections, s)
		open, start = &p.sections[len(p.sections)-1].body, offset
	}
	if len(p.sections) == 0 {
		return nil, errors.New("the patch names no file")
	}
	*open = text[start:]
	return p, nil
}

func readHeader(line string) (section, bool) {
	line = trim(line)
	for _, header := range headers {
		if path, ok := strings.CutPrefix(line, header); ok {
			return section{header: header, path: trim(path)}, true
		}
	}
	return section{}, false
}

func (p *patch) checkHeader(line string) error {
	n := len(p.sections)
	switch {
	case n == maxPatchFiles:
		return fmt.Errorf("the patch names more than %d files", maxPatchFiles)
	case n > 0 && line[0] == ' ' && slices.Contains([]string{updateFile, moveTo}, p.sections[n-1].header):
		return errors.New("a line of the patch could be either context or the start of another file")
	default:
		return nil
	}
}

func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}

func (p *patch) String() string {
	var text strings.Builder
	text.WriteString(p.head)
	for _, s := range p.sections {
		text.WriteString(s.header + " " + s.path + "\n")
		text.WriteString(s.body)
	}
	text.WriteString(p.tail)
	return text.String()
}

type writeInput struct {
	Path    string `json:"file_path"`
	Content string `json:"content"`
	Delete  bool   `json:"delete,omitzero"`
}

type editInput struct {
	Path string `json:"file_path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
}

// call returns the Write or Edit that a section amounts to. The hunks of a moved
// file follow its new name, so they count as an Edit of that.
func (s section) call(cwd string) (tool string, input hook.JSON) {
	path := absolute(s.path, cwd)
	if s.header == addFile || s.header == deleteFile {
		return "Write", hook.JSON(hook.Marshal(writeInput{path, s.lines("+"), s.header == deleteFile}))
	}
	return "Edit", hook.JSON(hook.Marshal(editInput{path, s.lines(" -"), s.lines(" +")}))
}

// lines joins the lines that begin with one of the marks, less the mark.
func (s section) lines(marks string) string {
	var text strings.Builder
	for line := range strings.Lines(s.body) {
		if strings.Contains(marks, line[:1]) {
			text.WriteString(line[1:])
		}
	}
	return text.String()
}

// rewritten returns the section that amounts to a hook's input, if there is one.
func (s section) rewritten(input hook.JSON, cwd string) (section, bool) {
	s.path = input.Get("file_path").Str
	// The input is an object and the paths are constants, so Set cannot fail.
	want, _ := sjson.Set(string(input), "file_path", absolute(s.path, cwd))
	if s.header == addFile {
		var body strings.Builder
		for line := range strings.Lines(input.Get("content").Str) {
			body.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
		}
		s.body = body.String()
		want, _ = sjson.Set(want, "content", s.lines("+"))
	}
	_, got := s.call(cwd)
	isPath := s.path != "" && s.path == trim(s.path) && !strings.ContainsAny(s.path, "\r\n")
	return s, isPath && got.Equal(hook.JSON(want))
}
