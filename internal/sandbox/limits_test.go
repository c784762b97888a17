//go:build linux

package sandbox

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox/jail"
	"github.com/tenter/tenter/internal/testenv"
)

func (b *bed) expectNone(marker string) {
	b.Helper()
	if left := testenv.Processes(marker); len(left) > 0 {
		b.Errorf("processes %v are left", left)
	}
}

func TestTooManyProcessesEndTheRun(t *testing.T) {
	inEachTier(t, func(b *bed) {
		marker := testenv.Marker()
		b.expectError(b.job(bash("for i in {1..300}; do sleep "+marker+" & done; wait")), "more than 64 processes")
		b.expectNone(marker)
		b.expect(b.job(bash("for i in {1..50}; do sleep 0.2 & done; wait; echo fits")), "fits")
	})
}

func TestMemoryIsLimitedForOneProcessAndForTheTree(t *testing.T) {
	inEachTier(t, func(b *bed) {
		greedy := python("x = b'x' * (400 << 20); print('had it')")
		if r, err := b.run(b.job(greedy)); err == nil && !strings.Contains(string(r.Stderr), "MemoryError") {
			b.Errorf("the script printed %q, %q", r.Stdout, r.Stderr)
		}
		b.expect(b.job(granted(greedy, hook.Grants{Memory: 600 << 20})), "had it")

		marker := testenv.Marker()
		each := `python3 -c 'import time; x = b"x" * (100 << 20); time.sleep(` + marker + `)' &`
		b.expectError(b.job(bash(strings.Repeat(each, 4)+" wait")), "more than 256 MB of memory")
		b.expectNone(marker)
	})
}

func TestOutputIsBounded(t *testing.T) {
	inEachTier(t, func(b *bed) {
		marker := testenv.Marker()
		b.expectError(b.job(bash("yes "+marker)), "more than 4 MB to stdout")
		b.expectError(b.job(bash("yes "+marker+" >&2")), "more than 256 MB to stderr")
		b.expectNone(marker)

		long := b.output(b.job(hook.Command{Line: "seq 2000000", TextOutput: true}))
		if !strings.HasSuffix(long, "\n2000000") || len(long) > 4*tailSize {
			b.Errorf("text output kept %d bytes", len(long))
		}
	})
}

func TestTimeoutEndsTheWholeTree(t *testing.T) {
	inEachTier(t, func(b *bed) {
		marker := testenv.Marker()
		for _, c := range []hook.Command{
			bash("trap '' TERM; setsid sleep " + marker + " & (sleep " + marker + " &); echo started >&2; wait"),
			python("import subprocess, sys, time\nsubprocess.Popen(['sleep', '" + marker + "'], start_new_session=True)\n" +
				"print('started', file=sys.stderr); time.sleep(600)"),
		} {
			r, err := b.runFor(time.Second, b.job(c))
			if !errors.Is(err, context.DeadlineExceeded) || string(r.Stderr) != "started\n" {
				b.Errorf("got %v, stderr %q", err, r.Stderr)
			}
			b.expectNone(marker)
		}
	})
}

func TestGrandchildrenDoNotOutliveTheAnswer(t *testing.T) {
	inEachTier(t, func(b *bed) {
		marker := testenv.Marker()
		b.expect(b.job(bash("(setsid sleep "+marker+" &); echo answer")), "answer")
		b.expectNone(marker)

		for _, c := range []hook.Command{
			bash("setsid sleep " + marker + " >/dev/null 2>&1 & echo answer"),
			python("import subprocess as s\ns.Popen(['sleep', '" + marker + "'], stdout=s.DEVNULL, stderr=s.DEVNULL); print('answer')"),
		} {
			job := b.job(c)
			for range 2 {
				b.expect(job, "answer")
				testenv.Eventually(b, "the stray process ended", func() bool { return len(testenv.Processes(marker)) == 0 })
			}
		}
	})
}

func TestOutputThatFollowsTheExitIsRead(t *testing.T) {
	inEachTier(t, func(b *bed) { b.expect(b.job(bash("exec > >(cat); echo answer")), "answer") })
}

func TestLargeInputNeedNotBeRead(t *testing.T) {
	b := newBed(t, jail.Landlock)
	large := Input{b.transcript, func(string) []byte { return make([]byte, 8<<20) }}
	for script, want := range map[string]int{"cat": 8 << 20, "echo": 1} {
		if r, err := b.pool.Run(t.Context(), b.job(bash(script)), large); err != nil || len(r.Stdout) != want {
			t.Errorf("%s gave %d bytes, %v", script, len(r.Stdout), err)
		}
	}
}

func TestRunsOfOneHookOverlapAndKeepTheirOwnTranscripts(t *testing.T) {
	inEachTier(t, func(b *bed) {
		job := b.job(bash(`mktemp >/dev/null; until (( $(ls "$TMPDIR" | wc -l) >= 4 )); do sleep 0.01; done; cat "$(cat)"`))
		var runs sync.WaitGroup
		for _, name := range []string{"a", "b", "c", "d"} {
			in := Input{b.write(b.data+"/"+name, name), func(path string) []byte { return []byte(path) }}
			runs.Go(func() {
				if r, err := b.pool.Run(b.Context(), job, in); err != nil || string(r.Stdout) != name {
					b.Errorf("run %s read %q, %v", name, r.Stdout, err)
				}
			})
		}
		runs.Wait()
	})
}

func TestIdleWorkersGoAway(t *testing.T) {
	inEachTier(t, func(b *bed) {
		b.pool.options.Idle = 50 * time.Millisecond
		job := b.job(python("print('ran')"))
		b.expect(job, "ran")
		testenv.Eventually(b, "the worker and its files went", func() bool {
			left, _ := os.ReadDir(b.pool.options.Dir)
			return b.pool.Workers() == 0 && len(left) == 0
		})
		b.expect(job, "ran")
	})
}

func TestKilledWorkerIsReplaced(t *testing.T) {
	inEachTier(t, func(b *bed) {
		job := b.job(python("import os, sys\nprint('ran', flush=True); os.kill(os.getppid(), 9)"))
		for range 3 {
			if r, _ := b.run(job); string(r.Stdout) != "ran\n" {
				b.Errorf("the script printed %q, %q", r.Stdout, r.Stderr)
			}
			time.Sleep(100 * time.Millisecond) // The jail must have fallen before the next run looks at it.
		}
	})
}
