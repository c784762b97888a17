package model

import (
	"errors"
	"net/http"
	"slices"
	"strings"
)

// features are the parts of a request that an endpoint may refuse.
type features uint8

const (
	withTools features = 1 << iota
	withSchema
)

// ollamaPort marks a server that takes a schema beside tools, and then never calls one.
const ollamaPort = "11434"

// forms lists the ways to send a request, best first, less those that were refused before.
func (c *Client) forms(r Request) []features {
	var wanted, needed features
	if len(r.Tools) > 0 {
		wanted = withTools
	}
	if !r.ToolsOptional {
		needed = wanted
	}
	if stated := c.endpoint.StructuredOutput; r.Schema != "" && (stated == nil || *stated) {
		wanted |= withSchema
	}
	refused := c.refused.Load()
	return slices.DeleteFunc([]features{withTools | withSchema, withTools, withSchema, 0}, func(f features) bool {
		return f&^wanted != 0 || f&needed != needed || f != needed && refused&f.bit() != 0
	})
}

func (f features) bit() uint32 { return 1 << f }

// Words by which an error's message tells what it is about.
var (
	aboutSchema  = []string{"response_format", "response format", "schema", "mime type", "json mode", "structured", "grammar"}
	aboutTools   = []string{"tool", "function"}
	aboutContent = []string{"context length", "context_length", "context size", "context window", "too long", "filter", "api key"}
)

func (e *callError) mentions(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(e.said), word) })
}

func namesFeature(err error) bool {
	e, ok := errors.AsType[*callError](err)
	return ok && (e.mentions(aboutSchema) || e.mentions(aboutTools))
}

// refusal reports whether err may be the endpoint's refusal of a feature that was sent.
func refusal(err error, sent features) bool {
	var e *callError
	if !errors.As(err, &e) || sent == 0 {
		return false
	}
	switch e.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return !e.mentions(aboutContent)
	case http.StatusNotFound, http.StatusInternalServerError, http.StatusNotImplemented:
		// llama.cpp and some gateways refuse with these.
		return sent&withSchema != 0 && e.mentions(aboutSchema) || sent&withTools != 0 && e.mentions(aboutTools)
	default:
		return false
	}
}
