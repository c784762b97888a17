package sandbox

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/sandbox/jail"
)

const transcriptName = "transcript.json"

// layout is what one worker's scripts see of the machine.
type layout struct {
	options *Options
	job     Job
	grants  *hook.Grants
	plan    jail.Plan
	stamps  stamps

	// dir holds the worker's own files, and goes with it.
	dir string
	// files holds the script and the transcript. Scripts find it at filesAt.
	files, filesAt string
	env            map[string]string
	// wanted are the paths that the hook has beyond the system's.
	wanted []grant
}

func newLayout(options *Options, tier jail.Tier, job Job) (_ *layout, err error) {
	l := &layout{options: options, job: job, grants: &job.Hook.Command.Sandbox}
	most := closedLimits
	if l.grants.Project {
		most = projectLimits
	}
	l.plan = jail.Plan{
		Tier: tier, Network: l.grants.Network, Build: l.grants.Project,
		Tasks: most.tasks, Memory: cmp.Or(l.grants.Memory, most.memory),
	}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, err
	}
	if l.dir, err = os.MkdirTemp(realPath(options.Dir), ""); err != nil {
		return nil, err
	}
	for _, step := range []func() error{l.makeFolders, l.setEnv, l.addProject, l.addProgram, l.addGrants, l.addTmp, l.finish} {
		if err := step(); err != nil {
			return nil, errors.Join(err, os.RemoveAll(l.dir))
		}
	}
	return l, nil
}

func (l *layout) makeFolders() error {
	l.plan.Root = filepath.Join(l.dir, "root")
	l.files = filepath.Join(l.dir, "files")
	l.filesAt = l.at(l.files, "/.hook")
	return errors.Join(os.Mkdir(l.plan.Root, 0o700), os.Mkdir(l.files, 0o700), os.Chmod(l.files, 0o755))
}

// at returns where scripts find a folder that namespaces would move.
func (l *layout) at(host, moved string) string {
	if l.plan.Tier == jail.Namespaces {
		return moved
	}
	return host
}

func (l *layout) setEnv() error {
	l.env = map[string]string{"PATH": cmp.Or(l.job.Path, systemSearchPath), "LANG": utf8Locale, "HOME": l.options.Home}
	if l.job.ProjectDir != "" {
		l.env["CLAUDE_PROJECT_DIR"] = l.job.ProjectDir
	}
	for entry := range strings.SplitSeq(l.job.Env, "\x00") {
		if name, value, ok := strings.Cut(entry, "="); ok {
			l.env[name] = value
		}
	}
	return nil
}

func (l *layout) addGrants() error {
	for _, path := range l.grants.Read {
		l.wanted = append(l.wanted, grant{path, jail.Read, true})
	}
	for _, path := range l.grants.Write {
		l.wanted = append(l.wanted, grant{path, jail.Write, true})
	}
	// Root is exempt from the limit on tasks, so it stays root only to reach files of its own.
	l.plan.Nobody = l.plan.Tier == jail.Namespaces && os.Geteuid() == 0 && len(l.wanted) == 0 && nobodyExists()
	return nil
}

// nobodyExists is false in a container that maps too few users.
func nobodyExists() bool {
	table, _ := os.ReadFile("/proc/self/uid_map")
	for line := range strings.Lines(string(table)) {
		var first, outside, count int64
		if n, _ := fmt.Sscan(line, &first, &outside, &count); n == 3 && first <= jail.NobodyID && jail.NobodyID < first+count {
			return true
		}
	}
	return false
}

// addTmp gives the hook the /tmp that it had before, also after an edit to its script.
func (l *layout) addTmp() error {
	h := l.job.Hook
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", h.File, h.Agent, h.Name, l.plan.Nobody))
	tmp := filepath.Join(l.options.TmpDir, fmt.Sprintf("%x", key[:8]))
	err := os.MkdirAll(tmp, 0o700)
	if err == nil && l.plan.Nobody {
		err = os.Chown(tmp, jail.NobodyID, jail.NobodyID)
	}
	if err != nil {
		return err
	}
	tmp = realPath(tmp)
	_ = os.Chtimes(tmp, time.Time{}, time.Now()) // It only puts off the sweep.
	l.stamps.add(tmp, false)

	at := l.at(tmp, "/tmp")
	l.plan.Paths = []jail.Path{{Host: tmp, At: at, Access: jail.Write}, {Host: l.files, At: l.filesAt, Access: jail.Read}}
	l.plan.Dir = cmp.Or(l.plan.Dir, at)
	l.env["TMPDIR"] = at
	if l.env["HOME"] == l.options.Home && !l.seesHome() {
		l.env["HOME"] = at
	}
	if l.grants.Project && !l.grants.Off {
		l.redirectCaches(at)
	}
	return nil
}

func (l *layout) seesHome() bool {
	return l.grants.Off || l.grants.Project ||
		slices.ContainsFunc(l.wanted, func(g grant) bool { return within(g.path, l.options.Home) })
}

func (l *layout) finish() error {
	l.env["PWD"] = l.plan.Dir
	for name, value := range l.env {
		l.plan.Env = append(l.plan.Env, name+"="+value)
	}
	slices.Sort(l.plan.Env)
	if l.grants.Off {
		return nil
	}
	return l.resolvePaths()
}

// explain fails a run that needed what only namespaces can give. A script that
// goes on without its file in /tmp would otherwise seem to work.
func (l *layout) explain(r Result) error {
	if l.plan.Tier == jail.Namespaces || l.plan.Tier == jail.Unconfined {
		return nil
	}
	for line := range bytes.Lines(r.Stderr) {
		line = bytes.ReplaceAll(line, []byte(l.filesAt), nil)
		if bytes.Contains(line, []byte("/tmp/")) && bytes.Contains(line, []byte(denied)) && l.usesTmp() {
			return errors.New("it was refused a file in /tmp, which this machine's sandbox cannot make private; have it use $TMPDIR")
		}
	}
	return nil
}

func (l *layout) usesTmp() bool {
	c := &l.job.Hook.Command
	return !l.grants.Project && (c.Line != "" || strings.Contains(c.Script, "/tmp"))
}
