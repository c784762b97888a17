// Package descriptor keeps a process's inherited files from the programs that it starts.
package descriptor

import (
	"os"
	"strconv"
	"syscall"
)

// KeepFromChildren marks all but the standard three to close at exec. Go does
// that for the files that it opens, but not for those that a process came with.
func KeepFromChildren() error {
	entries, err := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
