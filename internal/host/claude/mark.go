package claude

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/tenter/tenter/internal/hook"
)

// A mark is the line in which the [wrapper] gives a command's status. It names
// the session, so that no file or web page can pass for a failure.
const markHead = "[Exit code "

func markTail(session string) string { return " in session " + session + "]" }

// markReach is how much a command's children may print to a file after the mark.
const markReach = 64 << 10

// sessionOf returns a payload's session, made safe for a script and a file's name.
func sessionOf(payload hook.JSON) string {
	id := payload.Get("session_id").Str
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, id[:min(len(id), 128)])
}

// mark is a status, and where its line and the line's tail stand in a text.
type mark struct{ status, start, tail, end int }

// findMark returns the last mark, whose status is 0 if there is none.
func findMark(text, session string) mark {
	tail := strings.LastIndex(text, markTail(session))
	start := strings.LastIndex(text[:max(tail, 0)], markHead)
	if start < 0 {
		return mark{}
	}
	status, err := strconv.ParseUint(text[start+len(markHead):tail], 10, 8)
	if err != nil {
		return mark{}
	}
	return mark{int(status), start, tail, tail + len(markTail(session))}
}

// takeMark returns the status in a file of output, or 0. It takes the session out
// of the mark, or a later `tail` of the file would seem to have failed.
func takeMark(path, session string) int {
	file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	from := max(0, info.Size()-markReach)
	end := make([]byte, info.Size()-from)
	size, _ := file.ReadAt(end, from) // A file that has shrunk gives less.
	m := findMark(string(end[:size]), session)
	if m.status != 0 {
		// The status is known either way.
		_, _ = file.WriteAt([]byte("]"+strings.Repeat(" ", m.end-m.tail-1)), from+int64(m.tail))
	}
	return m.status
}
