package copilot

import (
	"bytes"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/host"
)

// Program names what a program adds to a session through Copilot's SDK.
type Program struct {
	// Tools are its own, whose dashes do not make them MCP tools. Servers are MCP servers.
	Tools, Servers []string
}

// NewFor returns the adapter for a program's callbacks, whose inputs and outputs
// have the same JSON as the payloads and replies of Copilot's own hooks.
func NewFor(program Program) host.Adapter { return &adapter{program: program} }

// SplitReply parts one of the adapter's replies into the notice for the user, if
// any, and the object for Copilot.
func SplitReply(reply []byte) (notice string, object []byte) {
	first, rest, _ := bytes.Cut(reply, []byte("\n"))
	if len(rest) == 0 {
		return "", first
	}
	return gjson.GetBytes(first, "message").Str, rest
}
