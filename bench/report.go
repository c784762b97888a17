package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type report struct{ w *tabwriter.Writer }

func (r *report) row(cells ...string) { get(fmt.Fprintln(r.w, strings.Join(cells, "\t"))) }

// target is a bound on the ratio of Tenter's time to a baseline's. The zero value is none.
type target struct{ atMost, timesFaster float64 }

// compare times the two in turns, each in a burst with no pause, so that work
// which Tenter leaves for after its answer counts against its next event.
func (r *report) compare(name string, ours func(), baseline string, theirs func(), want target) {
	a, b := inTurns(ours, theirs)
	r.ratio(name, a, baseline, b, want)
}

// added reports how much longer a call takes through Tenter.
func (r *report) added(name string, ours, direct func()) {
	a, b := inTurns(ours, direct)
	r.row(name, ms(a), "the same call, direct", ms(b), "adds "+ms(a-b), verdict("under 2 ms", a-b < 2*time.Millisecond))
}

func inTurns(ours, theirs func()) (time.Duration, time.Duration) {
	var a, b []time.Duration
	for range *rounds {
		a, b = append(a, burst(ours)...), append(b, burst(theirs)...)
	}
	return median(a), median(b)
}

// burst runs f 30 times, or fewer if it is slow, after one run that is not counted.
func burst(f func()) (times []time.Duration) {
	time.Sleep(50 * time.Millisecond) // The other side's background work ends.
	f()
	for start := time.Now(); len(times) < 30 && (len(times) == 0 || time.Since(start) < 300*time.Millisecond); {
		times = append(times, timed(f))
	}
	return times
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (r *report) ratio(name string, ours time.Duration, baseline string, theirs time.Duration, want target) {
	ratio := float64(ours) / float64(theirs)
	text, goal := fmt.Sprintf("%.2f times", ratio), ""
	if ratio < 0.5 {
		text = fmt.Sprintf("%.1f times faster", 1/ratio)
	}
	switch {
	case want.atMost > 0:
		goal = verdict(fmt.Sprintf("at most %.1f", want.atMost), ratio <= want.atMost)
	case want.timesFaster > 0:
		goal = verdict(fmt.Sprintf("%.0f times faster", want.timesFaster), 1/ratio >= want.timesFaster)
	}
	r.row(name, ms(ours), baseline, ms(theirs), text, goal)
}

func verdict(goal string, met bool) string {
	if met {
		return goal + ": met"
	}
	return goal + ": MISSED"
}

func ms(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
