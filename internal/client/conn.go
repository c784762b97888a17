package client

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/tenter/tenter/internal/home"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/wire"
)

const (
	// silence is how long a server may say nothing before it counts as stuck.
	silence = 10 * wire.Heartbeat
	// patience ends before the limit that install writes into a host, which would then run the tool.
	patience = hook.EventDeadline + 15*time.Second
)

// began is when the host's clock started, near enough.
var began = time.Now()

// ErrNoServer means that nothing listens on the socket.
var ErrNoServer = errors.New("the server is not running")

// Ask sends a request to the server, and starts none.
func Ask(dirs home.Dirs, kind wire.Kind) ([]byte, error) {
	conn, err := dial(dirs)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrNoServer
	} else if err != nil {
		return nil, err
	}
	answer, gone, err := exchange(conn, kind, nil)
	if gone {
		return nil, ErrNoServer
	}
	return answer, err
}

func dial(dirs home.Dirs) (*os.File, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	syscall.CloseOnExec(fd)
	limit := syscall.NsecToTimeval(silence.Nanoseconds())
	err = errors.Join(
		syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit),
		syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit),
		wire.WithAddress(dirs.Socket(), func(address string) error {
			return syscall.Connect(fd, &syscall.SockaddrUnix{Name: address})
		}))
	if err != nil {
		_ = syscall.Close(fd)
		return nil, fmt.Errorf("cannot connect to %s: %w", dirs.Socket(), err)
	}
	return os.NewFile(uintptr(fd), "the server's socket"), nil
}

// exchange closes conn. It reports gone if the server left without an answer.
func exchange(conn *os.File, kind wire.Kind, fields [][]byte) (answer []byte, gone bool, err error) {
	defer conn.Close()
	err = wire.Write(conn, kind, fields...)
	replies := bufio.NewReader(conn)
	for err == nil {
		kind, fields, err = wire.Read(replies)
		switch {
		case err != nil:
		case kind == wire.Answer && len(fields) == 1:
			return fields[0], false, nil
		case kind == wire.Failure && len(fields) == 1:
			return nil, false, errors.New(string(fields[0]))
		case kind != wire.Working:
			return nil, true, errors.New("its server stopped before it answered")
		case time.Since(began) > patience:
			return nil, false, fmt.Errorf("its server gave no answer in %v", patience)
		}
	}
	if errors.Is(err, syscall.EAGAIN) {
		return nil, false, fmt.Errorf("its server has not responded for %v; `tenter stop` ends it", silence)
	}
	return nil, true, fmt.Errorf("its server went away before it answered: %w", err)
}
