package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/tenter/tenter/internal/hook"
)

// eventReader splits input into events by its lines, so that a broken event does not take the next one with it.
type eventReader struct {
	in   *bufio.Reader
	line int
}

func newEventReader(r io.Reader) *eventReader {
	return &eventReader{in: bufio.NewReaderSize(asText(r), 64<<10)}
}

// next returns an event's text and its first line. An event ends with the line on
// which its brackets close, or before the next line that starts with a brace.
func (r *eventReader) next() (event []byte, first int, err error) {
	var open brackets
	for {
		if len(event) == 0 {
			first = r.line + 1
		}
		event, err = r.appendLine(event, &open)
		blank, last := len(bytes.TrimSpace(event)) == 0, errors.Is(err, io.EOF)
		switch {
		case err != nil && (blank || !last):
			return nil, 0, err
		case blank:
			event = event[:0]
		case last || open.depth <= 0 || r.braceFollows():
			return event, first, nil
		}
	}
}

func (r *eventReader) braceFollows() bool {
	following, _ := r.in.Peek(1) // The next read meets the same error.
	return string(following) == "{"
}

// appendLine keeps no more than it takes to show that an event is too large.
func (r *eventReader) appendLine(event []byte, open *brackets) ([]byte, error) {
	r.line++
	for {
		part, err := r.in.ReadSlice('\n')
		open.scan(part)
		if len(event) <= hook.MaxEventBytes+len("\r\n") {
			event = append(event, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return event, err
		}
	}
}

// brackets follows the nesting of JSON that may be broken.
type brackets struct {
	depth             int
	inString, escaped bool
}

func (b *brackets) scan(text []byte) {
	for _, c := range text {
		switch {
		case c == '\n':
			b.inString, b.escaped = false, false
		case b.escaped:
			b.escaped = false
		case b.inString:
			b.inString, b.escaped = c != '"', c == '\\'
		case c == '"':
			b.inString = true
		case c == '{' || c == '[':
			b.depth++
		case c == '}' || c == ']':
			b.depth--
		}
	}
}
