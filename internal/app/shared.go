package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tenter/tenter/internal/hook"
)

// sweepPeriod is how often a [Shared] app frees idle workers and sessions.
const sweepPeriod = time.Minute

// ErrClosed is the cause of the refusal of an event that comes after Close.
var ErrClosed = errors.New("the engine is closed")

// Shared is an app in the hands of a program that Tenter does not control. It
// does the chores that a server would, and can be closed while events arrive.
type Shared struct {
	app *App
	// life ends at Close, and with it every event that is being judged.
	life context.Context
	end  context.CancelCauseFunc
	// entering keeps an event from joining busy once Close waits for it.
	entering sync.RWMutex
	busy     sync.WaitGroup
	closing  sync.Once
}

// Share takes over an app, which [Shared.Close] closes.
func Share(a *App) *Shared {
	s := &Shared{app: a}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.busy.Go(s.sweep)
	return s
}

func (s *Shared) sweep() {
	ticker := time.NewTicker(sweepPeriod)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			s.app.Sweep(now)
		case <-s.life.Done():
			return
		}
	}
}

// Close refuses the events that are being judged, records them, and closes the app.
func (s *Shared) Close() (err error) {
	s.closing.Do(func() {
		s.entering.Lock()
		s.end(ErrClosed)
		s.entering.Unlock()
		s.busy.Wait()
		err = s.app.Close()
	})
	return err
}

// enter reports whether the app is open. If so it stays open until busy.Done.
func (s *Shared) enter() bool {
	s.entering.RLock()
	defer s.entering.RUnlock()
	if s.life.Err() != nil {
		return false
	}
	s.busy.Add(1)
	return true
}

// Judge is [App.Judge], except that an event whose context ends is refused,
// whatever the failMode of its hooks. The error is the cause of a refusal.
func (s *Shared) Judge(ctx context.Context, e *hook.Event, fit func(*hook.Decision)) (d hook.Decision, err error) {
	if fit == nil {
		fit = func(*hook.Decision) {}
	}
	if !s.enter() {
		d = e.Moment.Refusal(ErrClosed.Error())
		fit(&d)
		return d, ErrClosed
	}
	defer s.busy.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(ErrClosed) })()

	d = s.app.Judge(ctx, e, func(d *hook.Decision) {
		if err = context.Cause(ctx); err != nil {
			*d = refused(e.Moment, *d, err.Error())
		}
		fit(d)
	})
	return d, err
}

// refused adds a refusal to a decision. What its hooks objected to still stands.
func refused(m *hook.Moment, d hook.Decision, cause string) hook.Decision {
	r := m.Refusal(cause)
	d.Object(r.Verdict, r.Reason)
	d.Notify(r.Notification)
	if r.Result != "" {
		d.Result = r.Result
	}
	return d
}

// Refuse is [App.Refuse]. After Close it leaves no record.
func (s *Shared) Refuse(e *hook.Event, cause error) hook.Decision {
	if !s.enter() {
		return refusal(e, cause)
	}
	defer s.busy.Done()
	return s.app.Refuse(e, cause)
}
