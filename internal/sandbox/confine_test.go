//go:build linux

package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox/jail"
)

func TestClosedSandboxKeepsFiles(t *testing.T) {
	inEachTier(t, func(b *bed) {
		secret := b.write(b.home+"/notes", "private")
		before, _ := os.Stat(secret)
		b.attempts(hook.Grants{}, []string{
			"cat /etc/passwd", "ls /usr/bin", `cat "$0"`, `grep items "$(cat)"`, "head -c1 /dev/urandom", "echo x >/dev/null",
			`echo x >"$TMPDIR/a"; touch "$TMPDIR/b"; mkdir "$TMPDIR/c"; mv "$TMPDIR/a" "$TMPDIR/c"`, "mktemp", "echo x >~/file",
		}, []string{
			"cat " + secret, "ls " + b.home, "cat " + b.project + "/main.go", "cat " + b.config + "/env", "cat " + b.transcript,
			"echo x >>" + secret, "rm " + secret, "chmod 600 " + secret, "touch -d 2001-01-01 " + secret, "truncate -s0 " + secret,
			"python3 -c 'import os; os.truncate(\"" + secret + "\", 0)'",
			"ln " + secret + ` "$TMPDIR/hard"`, "ln -s " + secret + ` "$TMPDIR/soft"; cat "$TMPDIR/soft"`,
			`echo x >>"$0"`, `echo x >>"${0%/*}/transcript.json"`, `touch "${0%/*}/new"`,
			fmt.Sprintf("cat /proc/%d/environ", os.Getpid()), fmt.Sprintf("cat /proc/%d/root%s", os.Getpid(), secret),
		})
		if after, err := os.Stat(secret); err != nil || after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
			b.Errorf("the file was changed: %v, %v", after, err)
		}
	})
}

func TestRootsScriptsCannotReadPrivateSystemFiles(t *testing.T) {
	if len(privateIn("/etc")) == 0 {
		t.Skip("/etc holds nothing private here")
	}
	inEachTier(t, func(b *bed) {
		script := "import os\nfor p in " + strings.ReplaceAll(fmt.Sprintf("%q", privateIn("/etc")), `" "`, `","`) + `:
    try: os.close(os.open(p, os.O_RDONLY)); os.path.isfile(p) and print(p)
    except OSError: pass`
		b.expect(b.job(python(script)), "")
		b.expect(b.job(granted(python(script), hook.Grants{Project: true})), "")
	})
}

func TestScriptsGetNoneOfTheServersVariablesOrFiles(t *testing.T) {
	t.Setenv("SERVERS_OWN", "private")
	inEachTier(t, func(b *bed) {
		inherited, err := unix.Open(b.config+"/env", unix.O_RDONLY, 0)
		if err != nil {
			b.Fatal(err)
		}
		defer unix.Close(inherited)
		job := b.job(bash(`echo "${SERVERS_OWN-unset} $GIVEN $CLAUDE_PROJECT_DIR"; cat 2>/dev/null <&` + strconv.Itoa(inherited) + ` || true`))
		job.Env = "GIVEN=a b\x00"
		b.expect(job, "unset a b "+b.project)
	})
}

func (b *bed) listen(network, address string) net.Addr {
	l, err := net.Listen(network, address)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = l.Close() })
	return l.Addr()
}

func connect(family, address string) string {
	return fmt.Sprintf(`python3 -c 'import socket; socket.socket(socket.%s).connect(%s)'`, family, address)
}

func TestNetworkIsClosedUnlessGranted(t *testing.T) {
	inEachTier(t, func(b *bed) {
		tcp := connect("AF_INET", fmt.Sprintf(`("127.0.0.1", %d)`, b.listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port))
		name := "tenter-test-" + strconv.Itoa(os.Getpid())
		b.listen("unix", "@"+name)
		b.Chdir(b.data)
		b.listen("unix", "s")
		// By a relative path, since the whole one is too long for an address.
		local := []string{connect("AF_UNIX", `"\0`+name+`"`), "cd " + b.data + " && " + connect("AF_UNIX", `"s"`)}

		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			b.Fatal(err)
		}
		defer udp.Close()
		send := fmt.Sprintf("echo %%s >/dev/udp/127.0.0.1/%d", udp.LocalAddr().(*net.UDPAddr).Port)

		b.attempts(hook.Grants{}, []string{fmt.Sprintf(send, "closed") + "; true"}, append(local, tcp))
		b.attempts(hook.Grants{Read: []string{b.home}}, nil, local)
		b.attempts(hook.Grants{Network: true}, []string{tcp, fmt.Sprintf(send, "granted")}, local)
		first := make([]byte, 16)
		if n, _ := udp.Read(first); string(first[:n]) != "granted\n" {
			b.Errorf("the first datagram was %q", first[:n])
		}
	})
}

func TestScriptsCannotLeaveOrSignalOutside(t *testing.T) {
	inEachTier(t, func(b *bed) {
		b.attempts(hook.Grants{}, []string{"sleep 9 & kill $!"}, []string{
			"unshare -U true", "kill -0 $PPID", fmt.Sprintf("kill -0 %d", os.Getpid()), "[ $$ = 1 ]",
		})
	})
}

func TestGrantsOpenOnlyWhatTheyName(t *testing.T) {
	inEachTier(t, func(b *bed) {
		table, out := b.write(b.config+"/hooks/tables/t.csv", "row"), b.write(b.home+"/out/old", "")
		b.write(b.home+"/notes", "readable")
		b.attempts(hook.Grants{Read: []string{b.home, table}, Write: []string{b.home + "/out"}},
			[]string{"cat ~/notes", "ls ~", "cat " + table, "echo x >" + out, "mkdir ~/out/new"},
			[]string{"echo x >~/notes", "echo x >" + table, "cat " + b.config + "/env", "cat " + b.transcript, "touch ~/new"})

		b.expectError(b.job(granted(bash("true"), hook.Grants{Write: []string{b.home}})), "Tenter's own files")
		b.expectError(b.job(granted(bash("true"), hook.Grants{Write: []string{table}})), "Tenter's own files")
		b.expectError(b.job(granted(bash("true"), hook.Grants{Read: []string{b.transcript}})), "Tenter's own data")
		b.expectError(b.job(granted(bash("true"), hook.Grants{Read: []string{b.home + "/missing"}})), "no such file")
	})
}

func TestGrantOfTheRootFolderStillHidesTenter(t *testing.T) {
	inEachTier(t, func(b *bed) {
		b.attempts(hook.Grants{Read: []string{"/"}}, []string{"ls /var"}, []string{"cat " + b.config + "/env"})
	})
}

func TestProjectBuildsInItsFolder(t *testing.T) {
	inEachTier(t, func(b *bed) {
		key := b.write(b.home+"/.ssh/key", "private")
		b.write(b.home+"/.cache/go-build/entry", "")
		b.write(b.home+"/.cargo/credentials.toml", "private")
		b.write(b.home+"/.cargo/config.toml", "")
		b.attempts(hook.Grants{Project: true},
			[]string{"cat main.go", "echo 'exit 0' >built; chmod +x built; ./built", "touch ~/.cache/go-build/new", "cat ~/.cargo/config.toml"},
			[]string{"cat " + key, "cat ~/.cargo/credentials.toml", "cat " + b.config + "/env"})

		job := b.job(granted(hook.Command{Line: "tool; cat ../main.go; touch ../above 2>/dev/null || echo"}, hook.Grants{Project: true}))
		b.write(b.home+"/tools/share/word", "found ")
		b.write(b.home+"/tools/token", "private")
		b.write(b.home+"/tools/bin/tool", "#!/bin/sh\ncat ~/tools/share/word ~/tools/token")
		b.write(b.project+"/.git/HEAD", "")
		b.write(b.project+"/sub/file", "")
		job.Cwd, job.Path = b.project+"/sub", b.home+"/tools/bin:"+job.Path
		b.expect(job, "found package main")
		if _, err := os.Stat(b.project + "/above"); err == nil {
			b.Error("the script wrote above its folder")
		}

		job.Cwd = b.home
		b.expectError(job, "Tenter's own files")
		job.Cwd = ""
		b.expectError(job, "needs the event's cwd")
	})
}

func TestCommandMayReadItsOwnFileAndNoOtherArgument(t *testing.T) {
	inEachTier(t, func(b *bed) {
		b.write(b.config+"/hooks/check.py", "print('beside')")
		b.write(b.project+"/check.sh", "#!/bin/sh\necho project; cat \"$1\" 2>/dev/null; true")
		b.write(b.home+"/bin/check", "#!/bin/sh\necho home")
		b.expect(b.job(hook.Command{Line: "python3 -u check.py"}), "beside")
		b.expect(b.job(hook.Command{Line: `"$CLAUDE_PROJECT_DIR"/check.sh ` + b.project + "/main.go"}), "project")

		for _, line := range []string{"timeout 5 ~/bin/check", "exec env A=b ~/bin/check", "bash -eo pipefail ~/bin/check", "cat <(~/bin/check)"} {
			b.expect(b.job(hook.Command{Line: line}), "home")
		}

		job := b.job(hook.Command{Line: "~/bin/check"})
		b.expect(job, "home")
		// As editors save.
		if err := os.Rename(b.write(b.home+"/bin/new", "#!/bin/sh\necho edited"), b.home+"/bin/check"); err != nil {
			b.Fatal(err)
		}
		b.expect(job, "edited")
	})
}

func TestScriptRunsInAVirtualEnvironment(t *testing.T) {
	inEachTier(t, func(b *bed) {
		venv := b.home + "/venv"
		if output, err := exec.Command("/usr/bin/python3", "-m", "venv", "--without-pip", venv).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		packages, _ := filepath.Glob(venv + "/lib/python*/site-packages")
		b.write(packages[0]+"/own.py", "print('imported')")
		script := hook.Command{Script: "import own", Python: true, Interpreter: []string{venv + "/bin/python"}}
		b.expect(b.job(script), "imported")
		b.expect(b.job(granted(script, hook.Grants{Project: true})), "imported")
		b.expect(b.job(hook.Command{Line: b.write(b.home+"/check", "#!"+venv+"/bin/python\nimport own")}), "imported")
	})
}

func TestTmpLastsAndBelongsToOneHook(t *testing.T) {
	inEachTier(t, func(b *bed) {
		counter := bash(`echo x >>"$TMPDIR/count"; wc -l <"$TMPDIR/count"`)
		first, other := b.job(counter), b.job(counter)
		other.Hook.Name = "other"
		b.expect(first, "1")
		b.expect(first, "2")
		b.expect(other, "1")
		b.expect(b.job(counter), "3")
		b.expect(b.job(granted(counter, hook.Grants{Read: []string{b.project}})), "4")

		path := fmt.Sprintf("/tmp/tenter-test-%d", os.Getpid())
		for _, c := range []hook.Command{
			bash("dir=/tmp; echo x >$dir" + path[4:] + "; true"),
			python("COUNT = '" + path + "'\ntry: open(COUNT, 'w')\nexcept OSError: pass"),
		} {
			if r, err := b.run(b.job(c)); err != nil || strings.Contains(r.Advice, "$TMPDIR") == (b.tier == jail.Namespaces) {
				b.Errorf("the advice is %q, %v", r.Advice, err)
			}
		}
		if os.Remove(path) == nil {
			b.Error("the script wrote to the machine's /tmp")
		}
	})
}

func TestSandboxOffRunsUnconfined(t *testing.T) {
	b := newBed(t, jail.Landlock)
	b.attempts(hook.Grants{Off: true}, []string{"cat ~/project/main.go", "touch ~/new"}, nil)
	b.expect(b.job(granted(bash("echo said; trap 'exit 0' TERM; kill 0"), hook.Grants{Off: true})), "said")
}

func TestMissingInterpreterIsNamed(t *testing.T) {
	b := newBed(t, jail.Landlock)
	b.expectError(b.job(hook.Command{Script: "pass", Python: true, Interpreter: []string{"/usr/bin/env", "python9"}}), "python9 is not installed")
}

func TestScriptNeverRunsWithoutTheSandboxThatWasAskedFor(t *testing.T) {
	b := newBed(t, jail.Landlock)
	b.pool = NewPool(Options{Dir: b.data, Isolation: string(jail.Seatbelt)})
	b.expectError(b.job(bash("true")), "no seatbelt sandbox")
}
