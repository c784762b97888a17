package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
)

// The roles of a message.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// Message is one turn of a conversation.
type Message struct {
	Role, Text string
	// Calls are what an assistant asks for, and CallID is the call that a tool's message answers.
	Calls  []Call
	CallID string
	// Source is the message as the endpoint sent it, parts of which it needs back.
	Source hook.JSON
}

// Call is a model's request to use a tool. Arguments may be malformed.
type Call struct{ ID, Name, Arguments string }

// Tool is something that a model may call. Parameters is a JSON Schema.
type Tool struct {
	Name, Description string
	Parameters        hook.JSON
}

// Request is one call of a model.
type Request struct {
	Messages []Message
	Tools    []Tool
	// ToolsOptional leaves the tools out for a model that refuses them.
	ToolsOptional bool
	// Schema asks for structured output, where the endpoint takes it.
	Schema hook.JSON
	// Retry tries again after a 429, a 5xx or a dropped connection, while the context lasts.
	Retry bool
}

// Reply is a model's answer. Its Message can be appended to a request's as it is.
type Reply struct {
	Message                   Message
	InputTokens, OutputTokens int64
	// Finish is the endpoint's finish_reason, such as length or content_filter.
	Finish string
	// ToolsRefused means that the model answered without the optional tools.
	ToolsRefused bool
	// Attempts counts the requests that were sent. It is set beside an error too.
	Attempts int
}

// echoed are the fields in which providers keep a model's reasoning between tool calls.
var echoed = []string{"extra_content", "reasoning_content", "reasoning_details"}

func echo(source gjson.Result) map[string]any {
	fields := map[string]any{}
	for _, name := range echoed {
		if v := source.Get(name); v.Type != gjson.Null {
			fields[name] = json.RawMessage(v.Raw)
		}
	}
	return fields
}

func (m Message) param() openai.ChatCompletionMessageParamUnion {
	switch m.Role {
	case RoleSystem:
		return openai.SystemMessage(m.Text)
	case RoleTool:
		return openai.ToolMessage(m.Text, m.CallID)
	case RoleAssistant:
		return openai.ChatCompletionMessageParamUnion{OfAssistant: m.assistantParam()}
	default:
		return openai.UserMessage(m.Text)
	}
}

func (m Message) assistantParam() *openai.ChatCompletionAssistantMessageParam {
	p := &openai.ChatCompletionAssistantMessageParam{}
	if m.Text != "" || len(m.Calls) == 0 {
		p.Content.OfString = openai.String(m.Text)
	}
	p.SetExtraFields(echo(gjson.Parse(string(m.Source))))
	for i, call := range m.Calls {
		f := &openai.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		f.Function.Name, f.Function.Arguments = call.Name, call.Arguments
		f.SetExtraFields(echo(m.Source.Get("tool_calls." + strconv.Itoa(i))))
		p.ToolCalls = append(p.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: f})
	}
	return p
}

// params sets no temperature and no token limit: endpoints and reasoning models disagree on both.
func (r Request) params(model string, with features) openai.ChatCompletionNewParams {
	p := openai.ChatCompletionNewParams{Model: model}
	for _, m := range r.Messages {
		p.Messages = append(p.Messages, m.param())
	}
	if with&withTools != 0 {
		for _, tool := range r.Tools {
			p.Tools = append(p.Tools, tool.param())
		}
	}
	if with&withSchema != 0 {
		p.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{
				Name: "answer", Strict: openai.Bool(true), Schema: json.RawMessage(r.Schema),
			},
		}
	}
	return p
}

func (t Tool) param() openai.ChatCompletionToolUnionParam {
	f := shared.FunctionDefinitionParam{Name: t.Name, Description: openai.String(t.Description)}
	// As raw text, a schema keeps its order and its large numbers.
	f.SetExtraFields(map[string]any{"parameters": json.RawMessage(cmp.Or(t.Parameters, `{"type":"object","properties":{}}`))})
	return openai.ChatCompletionFunctionTool(f)
}

// readReply takes what compatible servers send, which is looser than the SDK's types:
// content in parts, arguments as an object, calls with no id.
func readReply(body hook.JSON) (Reply, error) {
	choice := body.Get("choices.0")
	message := choice.Get("message")
	if !message.IsObject() {
		return Reply{}, errors.New("it holds no message")
	}
	m := Message{
		Role:   RoleAssistant,
		Text:   cmp.Or(readContent(message.Get("content")), message.Get("refusal").Str),
		Source: hook.JSON(message.Raw),
	}
	for _, call := range message.Get("tool_calls").Array() {
		m.Calls = append(m.Calls, Call{
			ID:        cmp.Or(call.Get("id").String(), "call_"+rand.Text()),
			Name:      call.Get("function.name").Str,
			Arguments: cmp.Or(call.Get("function.arguments").String(), "{}"),
		})
	}
	usage := body.Get("usage")
	return Reply{
		Message:      m,
		Finish:       choice.Get("finish_reason").Str,
		InputTokens:  usage.Get("prompt_tokens").Int(),
		OutputTokens: usage.Get("completion_tokens").Int(),
	}, nil
}

func readContent(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(part.Get("text").Str)
	}
	return text.String()
}
