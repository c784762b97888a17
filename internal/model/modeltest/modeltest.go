// Package modeltest is a scripted OpenAI-compatible server on loopback, for tests and benchmarks.
package modeltest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

// The usage that every reply reports.
const (
	InputTokens  = 11
	OutputTokens = 7
)

// Request is what the model received.
type Request struct {
	Model    string
	Messages []model.Message
	// Tools are the names of the tools on offer.
	Tools  []string
	Header http.Header
	// URL is the path and the query.
	URL  string
	Body string
	// Peer is the address of the connection that it came on.
	Peer string
}

// Last returns the newest message.
func (r Request) Last() model.Message { return r.Messages[len(r.Messages)-1] }

// Reply is what the model is to answer. A call with no ID gets one.
type Reply struct {
	Text  string
	Calls []model.Call
	// Status, unless 0 or 200, makes the reply an error whose message is Text.
	Status int
	Header http.Header
	// Body is sent as it is, in place of the above.
	Body  string
	Delay time.Duration
	// Drop closes the connection with no answer.
	Drop bool
}

// Server is a running model.
type Server struct {
	// BaseURL is the value for baseURL in config.yaml.
	BaseURL string

	web      *httptest.Server
	reply    func(Request) Reply
	mu       sync.Mutex
	requests []Request
}

// New starts a server that lasts as long as the test. Calls of reply can overlap.
func New(t testing.TB, reply func(Request) Reply) *Server {
	s := Start(reply)
	t.Cleanup(s.Close)
	return s
}

// Start starts a server that the caller closes.
func Start(reply func(Request) Reply) *Server {
	s := &Server{reply: reply}
	s.web = httptest.NewServer(http.HandlerFunc(s.serve))
	s.BaseURL = s.web.URL + "/v1"
	return s
}

// InOrder gives the replies one after another, and the last from then on.
func InOrder(replies ...Reply) func(Request) Reply {
	var mu sync.Mutex
	return func(Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return next
	}
}

// Close stops the server.
func (s *Server) Close() { s.web.Close() }

// Requests returns what has come so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := readRequest(r, string(body))
	s.mu.Lock()
	s.requests = append(s.requests, request)
	number := len(s.requests)
	s.mu.Unlock()

	reply := s.reply(request)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
		return
	}
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, cmp.Or(reply.Body, string(hook.Marshal(reply.encode(number))))) // The client may have gone.
}

func readRequest(r *http.Request, body string) Request {
	request := Request{Model: gjson.Get(body, "model").Str, Header: r.Header, URL: r.RequestURI, Body: body, Peer: r.RemoteAddr}
	for _, name := range gjson.Get(body, "tools.#.function.name").Array() {
		request.Tools = append(request.Tools, name.Str)
	}
	for _, m := range gjson.Get(body, "messages").Array() {
		message := model.Message{Role: m.Get("role").Str, Text: m.Get("content").Str, CallID: m.Get("tool_call_id").Str}
		for _, call := range m.Get("tool_calls").Array() {
			message.Calls = append(message.Calls, model.Call{
				ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: call.Get("function.arguments").Str,
			})
		}
		request.Messages = append(request.Messages, message)
	}
	return request
}

type object = map[string]any

func (r Reply) encode(number int) object {
	if r.Status != 0 && r.Status != http.StatusOK {
		return object{"error": object{"message": r.Text}}
	}
	message, finish := object{"role": model.RoleAssistant, "content": r.Text}, "stop"
	var calls []object
	for i, call := range r.Calls {
		calls = append(calls, object{
			"id": cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", number, i)), "type": "function",
			"function": object{"name": call.Name, "arguments": call.Arguments},
		})
	}
	if len(calls) > 0 {
		message["tool_calls"], finish = calls, "tool_calls"
	}
	return object{
		"object":  "chat.completion",
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
	}
}
