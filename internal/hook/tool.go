package hook

import "strings"

// shellNames are Azure SRE Agent's names for the tool that hosts call Bash.
var shellNames = []string{"ExecuteShellCommand", "RunShellCommand", "RunInTerminal"}

// ToolNames lists every name by which a matcher may know the event's tool.
func (e *Event) ToolNames() []string {
	names := append([]string{e.Tool}, e.Aliases...)
	if e.HostTool != "" && e.HostTool != e.Tool {
		names = append(names, e.HostTool)
	}
	if e.Tool == "Bash" {
		names = append(names, shellNames...)
	}
	if rest, ok := strings.CutPrefix(e.Tool, "mcp__"); ok {
		if server, tool, ok := strings.Cut(rest, "__"); ok {
			names = append(names, MCPNames(server, tool)[1:]...)
		}
	}
	return names
}

// MCPNames lists the names of an MCP tool, Tenter's own first.
func MCPNames(server, tool string) []string {
	return []string{"mcp__" + server + "__" + tool, tool, server + "_" + tool}
}
