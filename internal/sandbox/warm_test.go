//go:build linux

package sandbox

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox/jail"
)

var pythonScripts = map[string]string{
	"identity":        "import sys\nprint(__name__, __doc__, __spec__, sys.argv == [__file__], sorted(globals()), sys.stdin.isatty())",
	"fresh state":     "import json, os\nprint(hasattr(json, 'mark'), 'MARK' in os.environ)\njson.mark = os.environ['MARK'] = '1'",
	"exit code":       "import sys\nprint('out')\nsys.exit(258)",
	"exit text":       "raise SystemExit('why')",
	"exit builtin":    "exit(2)",
	"hard exit":       "import os\nprint('lost')\nos._exit(3)",
	"exception":       "def f():\n    raise ValueError('bad')\nf()",
	"syntax error":    "def f(:",
	"warning":         "import re\nprint(1 is 1, re.search('[[a]', 'a') is None)",
	"signal":          "import os\nos.kill(os.getpid(), 9)",
	"atexit":          "import atexit\natexit.register(print, 'last')\nprint('first')",
	"thread":          "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print('late'))).start()",
	"finalizer":       "class A:\n    def __del__(self): print('gone')\na = A()",
	"unclosed file":   "import os\nf = open(os.dup(1), 'w')\nf.write('buffered')\ndef keep(): return f",
	"own stdout":      "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint('wrapped')",
	"closed stdout":   "import sys\nprint('said')\nsys.stdout.close()",
	"fork":            "import os, sys\nif os.fork() == 0: sys.exit(7)\nprint(os.wait()[1] >> 8)",
	"subprocess":      "import subprocess\nprint(subprocess.run(['echo', 'child'], capture_output=True).stdout)",
	"logging":         "import logging\nlogging.warning('noted')",
	"late import":     "import socket, ast, gc\nprint(socket.AF_INET.name, ast.literal_eval('1'), gc.isenabled())",
	"pickled class":   "import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))))",
	"text":            "import sys\nprint('žluťoučký 🐎', sys.stdout.encoding)",
	"closed all":      "import os\nos.closerange(3, 1000)\nprint('fine')",
	"shadowed import": "import sys\nsys.modules['csv'] = sys\nimport csv\nprint(csv is sys)",
}

var shellScripts = map[string]string{
	"identity":    "#!/bin/bash\necho \"$# $- ${BASH_ENV-unset} $LINENO $SECONDS $SHLVL $?\"; [[ $0 == \"${BASH_SOURCE[0]}\" ]] && echo main",
	"descriptors": "#!/bin/bash\n{ echo x >&3; } 2>/dev/null || echo closed; echo err >/dev/stderr; exit 2",
	"options":     "#!/bin/bash -eux\nfalse\necho unreached",
	"posix":       "#!/bin/bash --posix\necho \"${BASH_ENV-unset}\"",
	"sh":          "#!/bin/sh\necho \"${BASH_VERSION-plain} $#\"; exit 3",
	"exit trap":   "#!/bin/bash\ntrap 'echo last' EXIT\nmissing-program",
	"signal":      "#!/bin/bash\nkill -9 $$",
}

var scriptPath = regexp.MustCompile(`/[^ "]*hook\.(py|sh)`)

type outcome struct {
	code           int
	stdout, stderr string
}

func newOutcome(code int, stdout, stderr []byte) outcome {
	return outcome{code, string(stdout), scriptPath.ReplaceAllString(string(stderr), "SCRIPT")}
}

// expectAsBare compares a first run and warm ones with the script run by its interpreter alone.
func (b *bed) expectAsBare(c hook.Command, file string) {
	cmd := exec.Command(c.Interpreter[0], append(c.Interpreter[1:], b.write(b.TempDir()+"/"+file, c.Script))...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(""), &stdout, &stderr
	cmd.Env = []string{"PATH=" + systemSearchPath, "LANG=" + utf8Locale}
	_ = cmd.Run()
	code := cmd.ProcessState.ExitCode()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	}
	want := newOutcome(code, stdout.Bytes(), stderr.Bytes())
	job := b.job(c)
	for run := range 3 {
		r, err := b.run(job)
		if got := newOutcome(r.Code, r.Stdout, r.Stderr); err != nil || got != want {
			b.Fatalf("run %d gave %+v, %v; bare it gives %+v", run, got, err, want)
		}
	}
}

func TestPythonRunsAsItDoesBare(t *testing.T) {
	for name, script := range pythonScripts {
		t.Run(name, func(t *testing.T) { newBed(t, jail.Landlock).expectAsBare(python(script), "hook.py") })
	}
}

func TestShellRunsAsItDoesBare(t *testing.T) {
	for name, script := range shellScripts {
		t.Run(name, func(t *testing.T) {
			first, _, _ := strings.Cut(script[2:], "\n")
			newBed(t, jail.Landlock).expectAsBare(hook.Command{Script: script, Interpreter: strings.Fields(first)}, "hook.sh")
		})
	}
}

func TestEachRunHasItsOwnProcessAndRandomNumbers(t *testing.T) {
	inEachTier(t, func(b *bed) {
		job, seen := b.job(python("import os, random\nprint(os.getpid(), random.random())")), map[string]bool{}
		for range 5 {
			for word := range strings.FieldsSeq(b.output(job)) {
				seen[word] = true
			}
		}
		if len(seen) != 10 || b.pool.Workers() != 1 {
			b.Errorf("%d workers gave %v", b.pool.Workers(), seen)
		}
	})
}

func TestHeldScriptDoesNothingBeforeItsEvent(t *testing.T) {
	inEachTier(t, func(b *bed) {
		for _, c := range []hook.Command{
			bash(`echo $SECONDS >>"$TMPDIR/runs"; cat "$TMPDIR/runs"`),
			python("import os\nf = open(os.environ['TMPDIR'] + '/runs', 'a+'); print(0, file=f); f.seek(0); print(f.read())"),
		} {
			job := b.job(c)
			job.Hook.Name = c.Script
			b.expect(job, "0")
			time.Sleep(200 * time.Millisecond) // Time for a process that is not held to show itself.
			if lines := strings.Fields(b.output(job)); len(lines) != 2 {
				b.Errorf("two events made %d runs", len(lines))
			}
		}
	})
}
