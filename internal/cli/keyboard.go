package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tenter/tenter/internal/hook"
)

// keyboard gives the lines of stdin, in a way that a signal can interrupt.
type keyboard struct {
	atTerminal bool
	// lines starts reading at its first call, so that a run which needs no input takes none.
	lines func() <-chan typed
}

type typed struct {
	text string
	err  error
}

func newKeyboard(stdin io.Reader) *keyboard {
	file, isFile := stdin.(*os.File)
	k := &keyboard{atTerminal: isFile && term.IsTerminal(int(file.Fd()))}
	k.lines = sync.OnceValue(func() <-chan typed {
		lines := make(chan typed)
		go readLines(stdin, lines)
		return lines
	})
	return k
}

// readLines goes on after an end of input, which at a terminal is only a Ctrl-D.
func readLines(stdin io.Reader, lines chan<- typed) {
	for {
		scanner := bufio.NewScanner(stdin)
		scanner.Buffer(nil, hook.MaxEventBytes)
		for scanner.Scan() {
			lines <- typed{text: strings.TrimPrefix(scanner.Text(), "\ufeff")}
		}
		for errors.Is(scanner.Err(), bufio.ErrTooLong) {
			lines <- typed{err: errors.New("a line of stdin is larger than 32 MiB")}
		}
		lines <- typed{err: cmp.Or(scanner.Err(), io.EOF)}
	}
}

func (k *keyboard) readLine(ctx context.Context) (string, error) {
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case line := <-k.lines():
		return line.text, line.err
	}
}

// dropTypedAhead keeps a line from answering a question that the user has not seen.
func (k *keyboard) dropTypedAhead() {
	for k.atTerminal {
		select {
		case line := <-k.lines():
			if line.err != nil {
				return
			}
		case <-time.After(20 * time.Millisecond):
			return
		}
	}
}
