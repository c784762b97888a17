package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tenter/tenter/internal/sandbox/jail"
)

const (
	// An answer may hold the event again, escaped, and this much more.
	maxAnswer = 4 << 20
	// maxOutput bounds a stream of which only a tail is kept.
	maxOutput = 256 << 20
	tailSize  = 64 << 10
	// grace is how long output may follow the script's exit, as it does through `tee`.
	grace = 250 * time.Millisecond
	// tick is how often a run's context is looked at, and at most its limits.
	tick = 10 * time.Millisecond
)

var errNoStatus = errors.New("its sandbox ended before it did")

var chunks = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// exchange is one run. A single thread polls all its descriptors, since handing
// work between goroutines would cost more than a short script does.
type exchange struct {
	spare *spare
	// check fails once the run has passed a limit.
	check    func() error
	keepTail bool

	input   []byte
	streams [4]stream
	// ended is when the status came.
	ended time.Time
}

// stream collects what one descriptor gives.
type stream struct {
	name       string
	data       []byte
	size, most int
	tailOnly   bool
}

func (s *stream) add(chunk []byte) error {
	if s.size += len(chunk); s.size > s.most {
		return fmt.Errorf("it wrote more than %d MB to %s", s.most>>20, s.name)
	}
	s.data = append(s.data, chunk...)
	if s.tailOnly && len(s.data) > 2*tailSize {
		s.data = append(s.data[:0], s.data[len(s.data)-tailSize:]...)
	}
	return nil
}

func (x *exchange) run(ctx context.Context, input []byte) (Result, error) {
	x.input = input
	x.streams[stdout] = stream{name: "stdout", most: maxAnswer + 3*len(input)}
	if x.keepTail {
		x.streams[stdout] = stream{name: "stdout", most: maxOutput, tailOnly: true}
	}
	x.streams[stderr] = stream{name: "stderr", most: maxOutput, tailOnly: true}
	x.streams[gate] = stream{name: "its sandbox", most: maxAnswer}

	x.feed()
	_, _ = unix.Write(x.spare.fd(gate), []byte{'\n'}) // If the process is gone, the gate says so.
	err := x.pump(ctx)
	result := Result{Stdout: x.streams[stdout].data, Stderr: x.streams[stderr].data}
	if err == nil {
		result.Status, err = jail.ParseStatus(string(x.streams[gate].data))
	}
	return result, err
}

// held reports whether something still holds the script's output after its exit.
func (x *exchange) held() bool { return x.spare.isOpen(stdout) || x.spare.isOpen(stderr) }

func (x *exchange) pump(ctx context.Context) error {
	chunk := chunks.Get().(*[64 << 10]byte)
	defer chunks.Put(chunk)
	nextCheck := time.Now().Add(2 * tick)
	for {
		if _, err := unix.Poll(x.spare[:], int(tick.Milliseconds())); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return os.NewSyscallError("poll", err)
		}
		if err := x.transfer(chunk[:]); err != nil {
			return err
		}
		now := time.Now()
		if x.ended.IsZero() && bytes.IndexByte(x.streams[gate].data, '\n') >= 0 {
			x.ended = now
		}
		switch ended := !x.ended.IsZero(); {
		case ended && (!x.held() || now.Sub(x.ended) > grace):
			return nil
		case !ended && !x.spare.isOpen(gate):
			return errNoStatus
		case !ended && ctx.Err() != nil:
			return ctx.Err()
		case now.After(nextCheck):
			if err := x.check(); err != nil {
				return err
			}
			// Looking at a large tree must not take the machine from it.
			nextCheck = time.Now().Add(max(2*tick, min(10*time.Since(now), 250*time.Millisecond)))
		}
	}
}

func (x *exchange) transfer(chunk []byte) error {
	for i, fd := range x.spare {
		switch {
		case fd.Fd < 0 || fd.Revents == 0:
		case i == stdin:
			x.feed()
		default:
			n, _ := unix.Read(int(fd.Fd), chunk)
			if n <= 0 {
				x.spare.shut(i)
			} else if err := x.streams[i].add(chunk[:n]); err != nil {
				return err
			}
		}
	}
	return nil
}

// feed writes what the pipe takes. A script need not read its input.
func (x *exchange) feed() {
	n, err := unix.Write(x.spare.fd(stdin), x.input)
	x.input = x.input[max(n, 0):]
	if len(x.input) == 0 || err != nil && !errors.Is(err, unix.EAGAIN) {
		x.spare.shut(stdin)
	}
}
