// Package mcptools gives an agent the tools of an MCP server.
package mcptools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenter/tenter/internal/agent"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/scrub"
)

const (
	// startTime allows for a server that is downloaded first.
	startTime = 2 * time.Minute
	maxTools  = 1000
	// A shorter value would match ordinary words.
	shortestSecret = 8
)

// Server is started with Command and exactly Env, or reached at URL.
type Server struct {
	Name         string
	Command, Env []string
	URL, Token   string
	// Secrets are masked in whatever the server says.
	Secrets []string

	// session is nil after the connection was lost. An agent makes one call at a time.
	session *mcp.ClientSession
}

// Open is an [agent.Source].
func (s *Server) Open(ctx context.Context) ([]agent.Tool, func() error, error) {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if err := s.connect(ctx); err != nil {
		return nil, nil, err
	}
	tools, err := s.list(ctx)
	if err != nil {
		_ = s.close()
		return nil, nil, fmt.Errorf("MCP server %s did not list its tools: %s", s.Name, s.mask(err.Error()))
	}
	return tools, s.close, nil
}

func (s *Server) connect(ctx context.Context) error {
	var complaints lastWords
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tenter"}, nil).Connect(ctx, s.transport(&complaints), nil)
	if err != nil {
		return fmt.Errorf("MCP server %s did not start: %s", s.Name, s.mask(err.Error()+complaints.String()))
	}
	s.session = session
	return nil
}

func (s *Server) close() (err error) {
	if s.session != nil {
		err, s.session = s.session.Close(), nil
	}
	return err
}

// call never repeats a call, but connects again for the one after a lost connection.
func (s *Server) call(ctx context.Context, name string, input hook.JSON) (agent.Result, error) {
	if s.session == nil {
		if err := s.connect(ctx); err != nil {
			return agent.Result{}, err
		}
	}
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: jsontext.Value(input)})
	if err == nil {
		return s.read(result)
	}
	if ctx.Err() == nil {
		if _, lost := s.session.ListTools(ctx, nil); lost != nil {
			_ = s.close()
		}
	}
	return agent.Result{}, errors.New(s.mask(err.Error()))
}

func (s *Server) transport(stderr *lastWords) mcp.Transport {
	if s.URL != "" {
		client := &http.Client{Transport: s, CheckRedirect: func(*http.Request, []*http.Request) error {
			return errors.New("the server redirects; give its final URL")
		}}
		return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}
	}
	cmd := exec.Command(s.Command[0], s.Command[1:]...)
	// A nil list would give it every variable.
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append([]string{}, s.Env...), stderr, time.Second
	return &mcp.CommandTransport{Command: cmd}
}

// RoundTrip adds the token. No redirect is followed, so it goes only to the URL's origin.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	if s.Token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+s.Token)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// mask also takes out the URL's query, which may hold a credential.
func (s *Server) mask(text string) string {
	if u, _ := url.Parse(s.URL); u != nil && u.RawQuery != "" {
		text = strings.ReplaceAll(text, "?"+u.RawQuery, "")
	}
	for _, secret := range s.Secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, scrub.Mask)
		}
	}
	return text
}

func (s *Server) list(ctx context.Context) ([]agent.Tool, error) {
	var tools []agent.Tool
	for tool, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if len(tools) == maxTools {
			return nil, fmt.Errorf("it has more than %d tools", maxTools)
		}
		tools = append(tools, agent.Tool{
			Name:        hook.MCPNames(s.Name, tool.Name)[0],
			Description: tool.Description,
			Parameters:  hook.JSON(hook.Marshal(tool.InputSchema)),
			ReadOnly:    tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
			Run: func(ctx context.Context, call *hook.Event) (agent.Result, error) {
				return s.call(ctx, tool.Name, call.Input)
			},
		})
	}
	return tools, nil
}

// read prefers the text, which a server is meant to send beside any structured content.
func (s *Server) read(result *mcp.CallToolResult) (agent.Result, error) {
	var texts []string
	for _, content := range result.Content {
		texts = append(texts, textOf(content))
	}
	value := hook.Text(s.mask(strings.Join(texts, "\n")))
	if len(texts) == 0 && result.StructuredContent != nil {
		value = hook.JSON(s.mask(string(hook.Marshal(result.StructuredContent))))
	}
	if result.IsError {
		return agent.Result{}, errors.New(value.Text())
	}
	return agent.Result{Value: value}, nil
}

func textOf(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ResourceLink:
		return c.URI
	case *mcp.EmbeddedResource:
		if c.Resource != nil && c.Resource.Text != "" {
			return c.Resource.Text
		}
	}
	return "[Content that is not text was left out.]"
}

// lastWords keeps the end of a server's stderr, which says why it did not start.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	const size = 1000
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p[max(0, len(p)-size):]...)
	w.text = w.text[max(0, len(w.text)-size):]
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if text := strings.TrimSpace(strings.ToValidUTF8(string(w.text), "")); text != "" {
		return "; it said: " + text
	}
	return ""
}
