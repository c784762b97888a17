package test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenter/tenter/internal/model/modeltest"
)

// notes is a real MCP server with a tool that reads and one that writes.
type notes struct {
	mu    sync.Mutex
	calls []string
}

type noteArguments struct {
	Text string `json:"text"`
}

func (n *notes) server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	for name, readOnly := range map[string]bool{"read": true, "write": false, "odd.name": true} {
		tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
		mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in noteArguments) (*mcp.CallToolResult, any, error) {
			n.mu.Lock()
			n.calls = append(n.calls, name+":"+in.Text)
			n.mu.Unlock()
			switch in.Text {
			case "fail":
				return nil, nil, errors.New("the store is locked by swordfish")
			case "die":
				os.Exit(1)
			case "hang":
				<-ctx.Done()
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: os.ExpandEnv("note " + in.Text)}}}, nil, nil
		})
	}
	return server
}

func (n *notes) taken() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	calls := n.calls
	n.calls = nil
	return calls
}

// serveNotes returns the lines of an agent's spec that reach a new server over HTTP.
func serveNotes(t *testing.T) (*notes, string) {
	n := &notes{}
	server := n.server()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return n, "  mcpServers: {notes: {url: '" + web.URL + "'}}\n"
}

func note(tool, text string) modeltest.Reply { return call("mcp__notes__"+tool, `{"text":"`+text+`"}`) }

// serveStdio is the variable by which this test program becomes an MCP server.
const serveStdio = "TENTER_TEST_MCP"

func init() {
	if os.Getenv(serveStdio) != "" {
		_ = (&notes{}).server().Run(context.Background(), &mcp.StdioTransport{})
		os.Exit(0)
	}
}
