package sandbox

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tenter/tenter/internal/sandbox/jail"
)

// The descriptors of a spare.
const (
	stdin = iota
	stdout
	stderr
	gate
)

// spare is our end of a process that is held before the script's first line.
// It is what poll takes, and a closed descriptor is -1, which poll skips.
type spare [4]unix.PollFd

func newSpare(j *jail.Jail) (*spare, error) {
	s, theirs := &spare{}, &spare{}
	for i := range s {
		s[i].Fd, theirs[i].Fd = -1, -1
	}
	defer theirs.close()
	for i := range s {
		open := jail.Pipe
		if i == gate {
			open = jail.SocketPair
		}
		ends, err := open()
		if err != nil {
			s.close()
			return nil, err
		}
		s[i] = unix.PollFd{Fd: int32(ends[0]), Events: unix.POLLIN}
		theirs[i] = unix.PollFd{Fd: int32(ends[1]), Events: unix.POLLOUT}
		if i == stdin {
			s[i], theirs[i] = theirs[i], s[i]
		}
		// Opening /dev/stderr checks the pipe's mode, and the script may be another user.
		_ = unix.Fchmod(ends[0], 0o666)
	}
	err := errors.Join(
		unix.SetNonblock(s.fd(stdin), true),
		j.Prepare(theirs.fd(stdin), theirs.fd(stdout), theirs.fd(stderr), theirs.fd(gate)))
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *spare) fd(i int) int { return int(s[i].Fd) }

func (s *spare) isOpen(i int) bool { return s[i].Fd >= 0 }

func (s *spare) shut(i int) {
	if s.isOpen(i) {
		_ = unix.Close(s.fd(i))
		s[i].Fd = -1
	}
}

func (s *spare) close() {
	for i := range s {
		s.shut(i)
	}
}

// waiting reports whether the process is still held: nothing has come from its gate.
func (s *spare) waiting() bool {
	n, err := unix.Poll(s[gate:], 0)
	return n == 0 && err == nil
}

// awaitExit reports whether the gate closes soon, as it does once the process is gone.
func (s *spare) awaitExit() bool {
	var rest [32]byte
	for deadline := time.Now().Add(time.Second); s.isOpen(gate) && time.Now().Before(deadline); {
		if ready, _ := unix.Poll(s[gate:], 100); ready > 0 {
			if n, _ := unix.Read(s.fd(gate), rest[:]); n <= 0 {
				return true
			}
		}
	}
	return !s.isOpen(gate)
}
