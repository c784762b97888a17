package jail

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// readProc returns nothing for a process that has just ended.
func readProc(parts ...string) string {
	data, _ := os.ReadFile("/proc/" + strings.Join(parts, "/"))
	return string(data)
}

// walk visits the descendants of pid, parents first.
func walk(pid string, visit func(pid string)) {
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		for child := range strings.FieldsSeq(readProc(pid, "task", thread.Name(), "children")) {
			visit(child)
			walk(child, visit)
		}
	}
}

func usage(supervisor int) Usage {
	var u Usage
	walk(strconv.Itoa(supervisor), func(pid string) {
		for line := range strings.Lines(readProc(pid, "status")) {
			switch name, value, _ := strings.Cut(line, ":"); name {
			case "Threads":
				u.Tasks += leadingNumber(value)
			case "RssAnon", "RssShmem":
				u.Memory += int64(leadingNumber(value)) << 10
			}
		}
	})
	return u
}

func leadingNumber(text string) int {
	word, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	n, _ := strconv.Atoi(word)
	return n
}

// strays looks only at the supervisor's main thread, which adopts every orphan.
func strays(supervisor int, forks bool) bool {
	pid := strconv.Itoa(supervisor)
	orphans := len(strings.Fields(readProc(pid, "task", pid, "children")))
	if forks {
		orphans--
	}
	return orphans > 0
}

func systemTasks() int {
	_, total, _ := strings.Cut(readProc("loadavg"), "/")
	return leadingNumber(total)
}

// killAll ends the supervisor's descendants. In a PID namespace its exit does that.
func killAll() {
	self := os.Getpid()
	for self != 1 && reap() {
		walk(strconv.Itoa(self), func(pid string) {
			if n := leadingNumber(pid); n > 0 {
				_ = unix.Kill(n, unix.SIGKILL)
			}
		})
		time.Sleep(time.Millisecond)
	}
}
