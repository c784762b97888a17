package server

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"github.com/tenter/tenter/internal/client"
	"github.com/tenter/tenter/internal/home"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/wire"
)

const (
	lockFile    = "server.lock"
	optionsFile = "server.json"
	// stopTime is long enough for a server to drain and to index its log.
	stopTime = 15 * time.Second
)

// Probe asks the running server for its status. With none it returns [client.ErrNoServer].
func Probe(dirs home.Dirs) (status Status, err error) {
	answer, err := client.Ask(dirs, wire.Status)
	if err == nil {
		err = json.Unmarshal(answer, &status)
	}
	return status, err
}

// Stop ends the running server, by force if it is stuck, and waits until it has gone.
func Stop(dirs home.Dirs) (wasRunning bool, err error) {
	lock, err := home.Lock(dirs.In(lockFile), time.Now())
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	if wasRunning = errors.Is(err, home.ErrLocked); wasRunning {
		lock, err = evict(dirs)
	}
	if err != nil {
		return wasRunning, err
	}
	return wasRunning, lock.Close()
}

// evict returns the lock of the server that it stops.
func evict(dirs home.Dirs) (*os.File, error) {
	holder, _ := os.ReadFile(dirs.In(lockFile))
	wait := stopTime
	if _, err := client.Ask(dirs, wire.Stop); err != nil && !errors.Is(err, client.ErrNoServer) {
		wait = 0
	}
	lock, err := home.Lock(dirs.In(lockFile), time.Now().Add(wait))
	if pid, _ := strconv.Atoi(string(holder)); errors.Is(err, home.ErrLocked) && pid > 1 {
		if now, _ := os.ReadFile(dirs.In(lockFile)); string(now) != string(holder) {
			return nil, errors.New("the server stopped, but an agent's event has started another")
		}
		_ = syscall.Kill(pid, syscall.SIGKILL) // The lock shows whether it worked.
		return home.Lock(dirs.In(lockFile), time.Now().Add(stopTime))
	}
	return lock, err
}

// replace takes the server's lock. A person's server replaces a self-started one.
func replace(dirs home.Dirs, selfStarted bool) (*os.File, error) {
	for deadline := time.Now().Add(stopTime); ; {
		lock, err := home.Lock(dirs.In(lockFile), time.Now().Add(20*time.Millisecond))
		if !errors.Is(err, home.ErrLocked) {
			return lock, err
		}
		switch status, err := Probe(dirs); {
		case err == nil && status.SelfStarted && !selfStarted:
			_, _ = client.Ask(dirs, wire.Stop) // The lock shows whether it worked.
		case err == nil:
			return nil, fmt.Errorf("a server is already running, as process %d; `tenter stop` ends it", status.PID)
		case time.Now().After(deadline):
			return nil, errors.New("another server is running and does not answer; `tenter stop` ends it")
		}
	}
}

// LastOptions returns the options of the running server, or of the last one.
func LastOptions(dirs home.Dirs) (options Options, err error) {
	data, err := os.ReadFile(dirs.In(optionsFile))
	if errors.Is(err, os.ErrNotExist) {
		return options, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &options)
	}
	if err != nil {
		return options, fmt.Errorf("cannot read which hooks to serve from %s (%w); run `tenter serve` once", dirs.In(optionsFile), err)
	}
	return options, nil
}

func (s *Server) recall() (err error) {
	if s.options.SelfStarted {
		s.options, err = LastOptions(s.dirs)
		s.options.SelfStarted = true
	}
	return err
}

func (s *Server) remember() error {
	if s.options.SelfStarted {
		return nil
	}
	return renameio.WriteFile(s.dirs.In(optionsFile), hook.Marshal(&s.options), 0o600)
}
