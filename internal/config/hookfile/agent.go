package hookfile

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
)

const (
	// MaxTurns is the most that an agent may be given.
	MaxTurns           = 1000
	maxToolTimeout     = 3600
	defaultToolTimeout = 300 * time.Second
)

// RunModes are the values of an agent's runMode, the default first.
var RunModes = []string{"review", "autonomous", "read-only"}

// Agent is a custom agent, as `tenter run` needs it.
type Agent struct {
	Name, File string
	Line       int

	Instructions string
	// Model is a tier or a deployment name, or empty for the default.
	Model       string
	RunMode     string
	MaxTurns    int
	ToolTimeout time.Duration

	Workflows  []Reference
	MCPServers []*MCPServer
	// Shell is nil for an agent that has none.
	Shell *hook.Grants
	// HostedTools are Azure SRE Agent's own, which Tenter cannot give.
	HostedTools []string
}

// Reference names something that may be defined in another file.
type Reference struct {
	Name string
	Line int
}

// MCPServer is started with Command or reached at URL.
type MCPServer struct {
	Name    string
	Command []string
	// Env holds NAME, taken from Tenter's variables, or NAME=VALUE.
	Env []string
	URL string
	// TokenEnv names the variable that holds the URL's bearer token.
	TokenEnv string
}

var agentKeys = document.Keys[*Agent]{
	{Name: "instructions", Read: func(a *Agent, f document.Field) { a.Instructions = f.Raw() }},
	{Name: "model", Read: func(a *Agent, f document.Field) { a.Model = f.Peek() }},
	{Name: "runMode", Read: func(a *Agent, f document.Field) { a.RunMode = f.Choice(RunModes...) }},
	{Name: "maxTurns", Read: func(a *Agent, f document.Field) { a.MaxTurns = f.Int(1, MaxTurns) }},
	{Name: "toolTimeout", Read: func(a *Agent, f document.Field) {
		a.ToolTimeout = time.Duration(f.Int(1, maxToolTimeout)) * time.Second
	}},
	{Name: "workflows", Read: func(a *Agent, f document.Field) {
		for _, item := range f.Items() {
			a.Workflows = append(a.Workflows, Reference{item.Trimmed(), item.Line})
		}
	}},
	{Name: "mcpServers", Read: readMCPServers},
	{Name: "shell", Read: readShell},
	{Name: "tools", Read: readHostedTools},
	{Name: "mcpTools", Read: readHostedTools},
}

// readAgent passes over the keys that it does not know: the service has many.
func readAgent(path string, e envelope) *Agent {
	a := &Agent{
		Name: e.name.Peek(), File: path, Line: e.name.Line,
		RunMode: RunModes[0], MaxTurns: hook.DefaultMaxTurns, ToolTimeout: defaultToolTimeout,
	}
	for _, field := range e.body.Fields() {
		if agentKeys.ReadField(a, field) || field.Name == "hooks" {
			continue
		}
		if nearest := document.Nearest(field.Key, agentKeys.Names()); nearest != "" {
			field.Warn(fmt.Sprintf("the key %.60q is ignored; did you mean %s?", field.Path, nearest), "Rename it, if so.")
		}
	}
	return a
}

func readHostedTools(a *Agent, f document.Field) {
	for _, item := range f.Items() {
		if name := item.Peek(); name != "" {
			a.HostedTools = append(a.HostedTools, name)
		}
	}
}

// readShell takes a boolean, or a sandbox to have in place of the project's.
func readShell(a *Agent, f document.Field) {
	d := &draft{Hook: &hook.Hook{File: a.File}}
	d.Command.Sandbox.Project = true
	if f.IsMap() {
		document.Keys[*draft]{{Name: "sandbox", Read: readSandbox}}.ReadMap(d, f)
	} else if !f.Bool() {
		return
	}
	a.Shell = &d.Command.Sandbox
}

// serverName leaves no doubt where it ends in mcp__SERVER__TOOL.
var serverName = regexp.MustCompile(`^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$`)

var serverKeys = document.Keys[*MCPServer]{
	// Other programs' files have it. The other keys say the same.
	{Name: "type", Read: func(_ *MCPServer, f document.Field) { f.Choice("stdio", "http") }},
	{Name: "command", Read: func(s *MCPServer, f document.Field) { s.Command = slices.Insert(s.Command, 0, f.Trimmed()) }},
	{Name: "args", Read: func(s *MCPServer, f document.Field) {
		for _, item := range f.Items() {
			s.Command = append(s.Command, item.Raw())
		}
	}},
	{Name: "env", Read: func(s *MCPServer, f document.Field) { s.Env = readEnv(f) }},
	{Name: "url", Read: func(s *MCPServer, f document.Field) {
		s.URL = f.Trimmed()
		if u, err := url.Parse(s.URL); err != nil || u.Host == "" || !strings.HasPrefix(u.Scheme, "http") {
			f.Fail(f.Path+" is not an http or https URL", "Write one such as https://example.com/mcp.")
		}
	}},
	{Name: "tokenEnv", Read: func(s *MCPServer, f document.Field) { s.TokenEnv = f.Trimmed() }},
}

func readMCPServers(a *Agent, f document.Field) {
	if !f.IsMap() {
		f.Fail(f.Describe()+"; expected a map from names to servers", "Write mcpServers: {NAME: {command: PROGRAM, args: [...]}}.")
		return
	}
	for _, entry := range f.Fields() {
		s := &MCPServer{Name: entry.Key}
		serverKeys.ReadMap(s, entry)
		started := entry.Get("command").IsSet()
		switch {
		case !serverName.MatchString(s.Name):
			entry.Fail(fmt.Sprintf("%.60q cannot name a server", s.Name), "Use letters and digits, with single - or _ between them.")
		case started == (s.URL != ""):
			entry.Fail(entry.Path+" needs command or url, and not both", "Give command to start a server, or url to reach one.")
		case started && s.TokenEnv != "", !started && len(s.Command)+len(s.Env) > 0:
			entry.Fail(entry.Path+" mixes the keys of two kinds of server", "args and env go with command, and tokenEnv with url.")
		}
		a.MCPServers = append(a.MCPServers, s)
	}
}
