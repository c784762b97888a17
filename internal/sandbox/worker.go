package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tenter/tenter/internal/sandbox/jail"
)

// worker is one jail, with the processes that wait in it for events.
type worker struct {
	job    Job
	layout *layout
	jail   *jail.Jail
	// spares are in the order in which they must run.
	spares []*spare
	// recycling is the clean-up after a run, which has the worker to itself.
	recycling sync.WaitGroup
	ended     bool
	// expiry and used belong to the pool's lock.
	expiry *time.Timer
	used   time.Time
}

func startWorker(options *Options, tier jail.Tier, job Job) (*worker, error) {
	l, err := newLayout(options, tier, job)
	if err != nil {
		return nil, err
	}
	w := &worker{job: job, layout: l}
	if w.jail, err = jail.Start(&l.plan); err != nil {
		return nil, errors.Join(fmt.Errorf("its sandbox did not start: %w", err), os.RemoveAll(l.dir))
	}
	err = w.prepare()
	if err == nil && l.plan.Forks {
		err = w.prepare()
	}
	if err != nil {
		return nil, fmt.Errorf("its sandbox did not start: %w", errors.Join(w.end(), err))
	}
	return w, nil
}

func (w *worker) prepare() error {
	s, err := newSpare(w.jail)
	if err == nil {
		w.spares = append(w.spares, s)
	}
	return err
}

// usable reports whether an idle worker is alive, and still sees the files that a new one would.
func (w *worker) usable() bool {
	w.recycling.Wait()
	return !w.ended && w.spares[0].waiting() && w.layout.stamps.current()
}

// run closes the worker unless it reports it reusable.
func (w *worker) run(ctx context.Context, in Input) (result Result, reusable bool, err error) {
	link := filepath.Join(w.layout.files, transcriptName)
	if in.Transcript != "" {
		if err := os.Link(in.Transcript, link); err != nil {
			return Result{}, false, errors.Join(err, w.end())
		}
	}
	x := &exchange{spare: w.spares[0], check: w.checkLimits, keepTail: w.job.Hook.Command.TextOutput}
	result, err = x.run(ctx, in.Stdin(filepath.Join(w.layout.filesAt, transcriptName)))
	result.Advice = w.layout.advice(result)
	if err != nil || x.held() || in.Transcript != "" && os.Remove(link) != nil {
		if complaint := w.end(); errors.Is(err, errNoStatus) && complaint != nil {
			err = fmt.Errorf("its sandbox failed: %w", complaint)
		}
		return result, false, err
	}
	w.recycling.Go(w.recycle)
	return result, true, nil
}

func (w *worker) checkLimits() error {
	plan := &w.layout.plan
	if plan.Tier == jail.Unconfined {
		return nil
	}
	switch used := w.jail.Usage(); {
	case used.Tasks > plan.Tasks:
		return fmt.Errorf("it had more than %d processes and threads", plan.Tasks)
	case used.Memory > plan.Memory:
		return fmt.Errorf("it took more than %d MB of memory; `sandbox: {memory: ...}` gives it more", plan.Memory>>20)
	default:
		return nil
	}
}

// recycle replaces the process that has run, or ends the worker if that left others behind.
func (w *worker) recycle() {
	used := w.spares[0]
	w.spares = w.spares[1:]
	gone := used.awaitExit()
	used.close()
	if !gone || w.jail.Strays() || w.prepare() != nil {
		_ = w.end()
	}
}

func (w *worker) close() error {
	w.recycling.Wait()
	return w.end()
}

// end returns what the jail complained of.
func (w *worker) end() error {
	if w.ended {
		return nil
	}
	w.ended = true
	err := w.jail.Close()
	for _, s := range w.spares {
		s.close()
	}
	_ = os.RemoveAll(w.layout.dir) // The pool's folder goes when the server stops.
	return err
}
