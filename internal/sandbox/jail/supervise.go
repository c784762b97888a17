package jail

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tenter/tenter/internal/descriptor"
)

// controlFD is the supervisor's end of the control socket.
const controlFD = 3

// During init the main goroutine keeps the main thread, so no spawn confines that one.
func init() {
	if len(os.Args) != 1 || os.Args[0] != supervisorName {
		return
	}
	s := &supervisor{}
	if err := s.run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		s.end(1)
	}
	s.end(0)
}

type supervisor struct {
	plan  Plan
	walls *walls
	// spawning is held for good once the end has begun.
	spawning sync.Mutex
}

func (s *supervisor) run() (err error) {
	unix.Umask(0o022)
	if err := descriptor.KeepFromChildren(); err != nil {
		return err
	}
	if err := gob.NewDecoder(os.Stdin).Decode(&s.plan); err != nil {
		return err
	}
	if s.walls, err = build(&s.plan); err != nil {
		return err
	}
	// The owner holds the other end, so this also ends a jail whose owner was killed.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		s.end(0)
	}()
	switch {
	case len(s.plan.Argv) == 0:
		return s.confined(func() error { return nil })
	case s.plan.Forks:
		return s.runForkServer()
	default:
		return s.runEach()
	}
}

func (s *supervisor) end(code int) {
	s.spawning.Lock()
	killAll()
	syscall.Exit(code)
}

// runForkServer gives it pipes, as its children will have: it sets its streams up by their kind.
func (s *supervisor) runForkServer() error {
	empty, err := Pipe()
	if err != nil {
		return err
	}
	pid, err := s.spawn([]int{empty[0], 2, 2, controlFD})
	if err != nil {
		return err
	}
	_ = unix.Close(controlFD)
	if status := waitFor(pid); status != 0 {
		return fmt.Errorf("%s ended with status %d", s.plan.Argv[0], status)
	}
	return nil
}

func (s *supervisor) runEach() error {
	for {
		fds, err := receive()
		if err != nil || len(fds) == 0 {
			return err
		}
		pid, err := s.spawn(fds)
		for _, fd := range fds[:3] {
			_ = unix.Close(fd)
		}
		var line any = err
		if err == nil {
			line = waitFor(pid)
		}
		_, _ = unix.Write(fds[3], fmt.Appendln(nil, line))
		_ = unix.Close(fds[3])
	}
}

// receive returns the next run's descriptors, or none when the owner has finished.
func receive() ([]int, error) {
	rights := make([]byte, unix.CmsgSpace(4*4))
	n, size, _, _, err := unix.Recvmsg(controlFD, make([]byte, 1), rights, 0)
	if err != nil || n == 0 {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(errors.New("a run came without its descriptors"), err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	for _, fd := range fds {
		unix.CloseOnExec(fd)
	}
	return fds, err
}

func (s *supervisor) spawn(fds []int) (pid int, err error) {
	s.spawning.Lock()
	defer s.spawning.Unlock()
	attr := &syscall.ProcAttr{Dir: s.plan.Dir, Env: s.plan.Env, Sys: &syscall.SysProcAttr{Setpgid: ownGroups}}
	for _, fd := range fds {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	argv := s.walls.wrap(s.plan.Argv)
	err = s.confined(func() (err error) {
		pid, err = syscall.ForkExec(argv[0], argv, attr) //nolint:gosec // Running the user's hook is the job.
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", s.plan.Argv[0], err)
	}
	// The process is held before any of the user's code, so the limits come in time.
	return pid, s.walls.limit(pid)
}

// confined runs f on a thread inside the walls, and then lets that thread die.
// The supervisor itself stays outside, beyond the reach of its scripts.
func (s *supervisor) confined(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := s.walls.enter()
		if err == nil {
			err = f()
		}
		done <- err
	}()
	return <-done
}

// waitFor reaps orphans until pid ends, and returns its status as a gate carries it.
func waitFor(pid int) int {
	for {
		var status unix.WaitStatus
		got, err := unix.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, unix.EINTR), err == nil && got != pid:
		case err != nil:
			return -int(unix.SIGKILL)
		case status.Signaled():
			return -int(status.Signal())
		default:
			reap()
			return status.ExitStatus()
		}
	}
}

// reap collects the children that have ended, and reports whether any are left.
func reap() bool {
	for {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if pid <= 0 {
			return !errors.Is(err, unix.ECHILD)
		}
	}
}
