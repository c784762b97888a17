package home

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// untilResumed stands in the switch in place of a time.
const untilResumed = "until-resumed"

// pauseSwitch is a symbolic link, which can be made on a full disk and read in
// one call. It lies apart from the data, whose damage may be why it is needed.
func (d Dirs) pauseSwitch() string { return filepath.Join(d.Config, "paused") }

// Pause switches hooks off until a time or, if that is zero, until [Dirs.Resume].
func (d Dirs) Pause(until time.Time) error {
	target := untilResumed
	if !until.IsZero() {
		target = until.UTC().Format(time.RFC3339Nano)
	}
	if err := errors.Join(os.MkdirAll(d.Config, 0o700), d.Resume()); err != nil {
		return err
	}
	return os.Symlink(target, d.pauseSwitch())
}

// Resume switches hooks on again.
func (d Dirs) Resume() error {
	if err := os.Remove(d.pauseSwitch()); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Paused returns a sentence for the user while hooks are off, and otherwise nothing.
func (d Dirs) Paused() string {
	target, err := os.Readlink(d.pauseSwitch())
	if err != nil {
		return ""
	}
	if target == untilResumed {
		return "Tenter is paused: no hook runs until `tenter resume`."
	}
	if until, err := time.Parse(time.RFC3339Nano, target); err == nil && time.Now().Before(until) {
		return "Tenter is paused: no hook runs until " + until.Local().Format(time.DateTime) + ", or `tenter resume`."
	}
	return ""
}
