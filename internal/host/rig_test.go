package host_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
	"github.com/tenter/tenter/internal/host/claude"
	"github.com/tenter/tenter/internal/host/copilot"
	"github.com/tenter/tenter/internal/hosttest"
)

// The real hosts run this test program as their hook, with these variables set.
const (
	policyVariable = "TEST_POLICY"
	logVariable    = "TEST_LOG"
)

var adapters = map[string]host.Adapter{"claude": claude.New(), "copilot": copilot.New()}

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv(policyVariable) != "":
		err = actAsHook(adapters[os.Args[1]], os.Args[2], policies[os.Getenv(policyVariable)])
	case slices.Contains(os.Args, mcpArgument):
		err = actAsMCPServer()
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func actAsHook(a host.Adapter, event string, policy adaptertest.Policy) error {
	payload, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	if a.Moment(event) == nil {
		return nil // No test here stops a conversation.
	}
	r := adaptertest.Request(event, string(payload))
	r.Env = map[string]string{}
	for _, name := range host.Variables {
		r.Env[name] = os.Getenv(name)
	}
	var outcome adaptertest.Outcome
	reply, err := a.Answer(context.Background(), r, outcome.Judge(policy))
	if err != nil {
		return err
	}
	log, err := os.OpenFile(os.Getenv(logVariable), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, e := range outcome.Events {
		if _, err := log.Write(e.Encode("")); err != nil {
			return err
		}
	}
	if _, err := os.Stdout.Write(reply); err != nil {
		return err
	}
	return log.Close()
}

// rig is a home and a project folder, with a policy for the hooks installed there.
type rig struct {
	t         *testing.T
	home, dir string
	log       string
	machine   host.Machine
}

// newRig installs hooks into the named hosts, at a path that needs quoting.
func newRig(t *testing.T, policy string, hosts ...string) *rig {
	t.Helper()
	awkward := filepath.Join(t.TempDir(), `it's a "$HOME" \ é`)
	b := &rig{t: t, home: t.TempDir(), dir: t.TempDir(), log: filepath.Join(awkward, "log")}
	adaptertest.WriteFile(t, b.log, "")
	program := filepath.Join(awkward, "tenter-hook")
	must(t, os.Symlink(self(t), program))
	b.machine = adaptertest.Machine(b.home, program, policyVariable+"="+policy, logVariable+"="+b.log)
	for _, name := range hosts {
		adaptertest.Apply(t, adapters[name].Install, b.machine)
	}
	return b
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	must(t, err)
	return path
}

func (b *rig) path(name string) string { return filepath.Join(b.dir, name) }

func (b *rig) run(h hosttest.Host, o hosttest.Options) string {
	b.t.Helper()
	o.Home, o.Dir = b.home, b.dir
	// Both hosts leave long output in temporary files.
	tmp := b.t.TempDir()
	o.Env = append(o.Env, "TMPDIR="+tmp, "CLAUDE_CODE_TMPDIR="+tmp)
	return h.Run(b.t, o)
}

// judged returns a field of every event that was judged at a moment.
func (b *rig) judged(m *hook.Moment, field string) []string {
	b.t.Helper()
	var values []string
	for line := range strings.Lines(read(b.t, b.log)) {
		if e := hook.JSON(line); e.Get("hook_event_name").Str == m.Name {
			values = append(values, e.Get(field).String())
		}
	}
	return values
}

// mcpArgument makes this test program an MCP server with one tool, get-it.
const mcpArgument = "mcp-server"

func actAsMCPServer() error {
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"test","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"get-it","description":"Gets it","inputSchema":{"type":"object"}}]}`,
		"tools/call": `{"content":[{"type":"text","text":"` + secret + `"},{"type":"text","text":"more"}]}`,
	}
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		request := hook.JSON(requests.Text())
		answer := `"error":{"code":-32601,"message":"unknown method"}`
		if result, ok := results[request.Get("method").Str]; ok {
			answer = `"result":` + result
		}
		if id := request.Get("id"); id.Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, answer)
		}
	}
	return requests.Err()
}
