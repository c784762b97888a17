package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

const (
	// maxShown is how much of a result the model reads. Hooks get all of it.
	maxShown = 256 << 10
	// maxCalls bounds one message of the model's, as MaxTurns bounds the messages.
	maxCalls = 64
	// maxName is the longest name of a tool that model APIs take.
	maxName = 64
)

// Tool is something that the model can call.
type Tool struct {
	// Name is the one that hooks see.
	Name, Description string
	// Parameters is a JSON Schema, or empty.
	Parameters hook.JSON
	ReadOnly   bool
	// Run gets the call's PreToolUse event, with its final input. An error is the tool's failure.
	Run func(ctx context.Context, call *hook.Event) (Result, error)
}

// Result is what a tool gave.
type Result struct {
	Value hook.JSON
	// Failed results are still results, as is the output of a command that exits with 1.
	Failed bool
	// Steps are a workflow's, and count beside an error too.
	Steps []hook.Step
}

// Source opens a set of tools. The function that closes them may be nil.
type Source func(ctx context.Context) (tools []Tool, closer func() error, err error)

func (s *Session) open(ctx context.Context, source Source) error {
	tools, closer, err := source(ctx)
	if err != nil {
		return err
	}
	if closer != nil {
		s.closers = append(s.closers, closer)
	}
	for _, tool := range tools {
		name := modelName(tool.Name)
		if s.tools[name] != nil {
			return fmt.Errorf("two tools are named %s", tool.Name)
		}
		s.tools[name] = &tool
		if tool.ReadOnly || s.Mode != ReadOnly {
			s.offered = append(s.offered, model.Tool{
				Name: name, Description: tool.Description, Parameters: cmp.Or(tool.Parameters, `{"type":"object","properties":{}}`),
			})
		}
	}
	return nil
}

var notInName = regexp.MustCompile(`[^\w-]`)

// modelName is the name itself where model APIs take it, and otherwise one that stays distinct.
func modelName(name string) string {
	plain := notInName.ReplaceAllString(name, "_")
	if plain == name && len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", maxName-9, plain, sum[:4])
}

// callAll answers every call before it adds the hooks' context, as model APIs demand.
func (s *Session) callAll(ctx context.Context, calls []model.Call) {
	var contexts []string
	for i, c := range calls {
		text := fmt.Sprintf("[Call not run] One message may make %d calls.", maxCalls)
		if i < maxCalls {
			text = s.call(ctx, c, &contexts)
		}
		if len(text) > maxShown {
			text = fmt.Sprintf("%s\n[Cut: this is the first %d of %d bytes.]", strings.ToValidUTF8(text[:maxShown], ""), maxShown, len(text))
		}
		s.messages = append(s.messages, model.Message{Role: model.RoleTool, CallID: c.ID, Text: cmp.Or(text, "[No output]")})
	}
	s.tell(contexts...)
}

// call returns what the model is to read of it.
func (s *Session) call(ctx context.Context, c model.Call, contexts *[]string) string {
	var (
		result Result
		hidden bool
	)
	fire := func(e *hook.Event) hook.Decision {
		d := s.fire(ctx, e, hidden, result.Steps...)
		*contexts = append(*contexts, d.Context)
		return d
	}
	before, tool, err := s.resolve(c)
	if err == nil {
		d := s.gate(ctx, before, tool)
		*contexts = append(*contexts, d.Context)
		if d.Verdict == hook.Block {
			return "[Call blocked] " + d.Explain()
		}
		hidden = d.SuppressOutput
		result, err = s.run(ctx, tool, before)
	}
	if ctx.Err() != nil {
		return hook.Withheld("The session was interrupted before the hooks saw it.")
	}
	if err != nil {
		e := &hook.Event{Moment: hook.PostToolUseFailure, Tool: before.Tool, Input: before.Input, Error: err.Error()}
		d := fire(e)
		return "[Call failed] " + errorText(e, &d)
	}
	e := &hook.Event{Moment: hook.PostToolUse, Tool: before.Tool, Input: before.Input, Result: result.Value, Failed: result.Failed}
	if d := fire(e); d.Verdict == hook.Block {
		return hook.Withheld(d.Explain())
	}
	return e.Result.Text()
}

func errorText(e *hook.Event, d *hook.Decision) string { return cmp.Or(d.Result.Text(), e.Error) }

// resolve returns the call's event also when the call cannot be made.
func (s *Session) resolve(c model.Call) (*hook.Event, *Tool, error) {
	e := &hook.Event{Moment: hook.PreToolUse, Tool: cmp.Or(c.Name, "(unnamed)")}
	tool := s.tools[c.Name]
	if tool == nil {
		return e, nil, errors.New("there is no tool of that name")
	}
	e.Tool = tool.Name
	var err error
	if e.Input, err = hook.ParseObject([]byte(cmp.Or(strings.TrimSpace(c.Arguments), "{}"))); err != nil {
		return e, nil, fmt.Errorf("its arguments cannot be read: %w", err)
	}
	return e, tool, nil
}

// gate settles a call with the hooks, the mode and the user, so that its record tells whether it ran.
func (s *Session) gate(ctx context.Context, e *hook.Event, tool *Tool) hook.Decision {
	shown := false
	d := s.judge(ctx, e, func(d *hook.Decision) {
		if s.Mode == ReadOnly && !tool.ReadOnly {
			d.Object(hook.Block, "This agent runs read-only, and the tool can change things.")
		}
		reviewed := s.Mode == Review && !tool.ReadOnly && !d.Approved
		if d.Verdict == hook.Block || d.Verdict == hook.Allow && !reviewed {
			return
		}
		s.show(e, *d, false)
		if shown = s.User.Confirm(ctx, e.Tool, e.Input, d.Reason); !shown {
			d.Object(hook.Block, strings.TrimSpace("The user did not approve this call. "+d.Reason))
		}
	})
	if !shown || d.Verdict == hook.Block {
		s.show(e, d, false)
	}
	return d
}

func (s *Session) run(ctx context.Context, tool *Tool, call *hook.Event) (Result, error) {
	// Hooks that were cut short may have let the call through unjudged.
	if ctx.Err() != nil {
		return Result{}, errInterrupted
	}
	ctx, cancel := context.WithTimeout(ctx, s.ToolTimeout)
	defer cancel()
	result, err := tool.Run(ctx, call)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return result, fmt.Errorf("it timed out after %g s", s.ToolTimeout.Seconds())
	case err == nil && len(result.Value) > hook.MaxEventBytes:
		return Result{}, errors.New("its result is larger than 32 MiB")
	default:
		return result, err
	}
}
