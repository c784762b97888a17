package tenter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tenter/tenter/internal/config/hookfile"
	"github.com/tenter/tenter/internal/engine"
	"github.com/tenter/tenter/internal/hook"
)

// Hook is a hook whose handler is a Go function. Name, Event and Handler are required.
type Hook struct {
	// Name is shown in every message and record.
	Name  string
	Event EventName
	// Tools are exact names, for a tool event. None means all.
	Tools []string
	// Timeout defaults to 30 s, and is at most 300 s.
	Timeout time.Duration
	// FailMode, Allow or Block, is what a failure of the hook stands for. It defaults
	// to Block at UserPromptSubmit, PreToolUse and PostToolUse, and elsewhere to Allow.
	FailMode Verdict
	// MaxRejections, at most 25, limits a Stop hook's rejections in a row.
	MaxRejections int
	// CanApprove lets [Answer.Approve] count, at PreToolUse.
	CanApprove bool
	Handler    Handler
}

var typeGo = &hook.Type{Name: "go"}

func prepareHooks(hooks []Hook) ([]engine.Hook, error) {
	prepared := make([]engine.Hook, len(hooks))
	for i, h := range hooks {
		m := hook.MomentNamed(string(h.Event))
		if err := h.check(m); err != nil {
			return nil, fmt.Errorf("Options.Hooks[%d]: hook %q: %w", i, h.Name, err)
		}
		prepared[i] = engine.Hook{Handler: function(h.Handler), Hook: &hook.Hook{
			Name: h.Name, Line: i, Moment: m, Type: typeGo,
			Tools:   hook.ToolFilter{All: len(h.Tools) == 0, Names: slices.Clone(h.Tools)},
			Timeout: cmp.Or(h.Timeout, hookfile.DefaultTimeout), FailMode: hook.Verdict(h.FailMode),
			MaxRejections: h.MaxRejections, CanApprove: h.CanApprove,
		}}
	}
	return prepared, nil
}

func (h *Hook) check(m *hook.Moment) error {
	if m == nil {
		return fmt.Errorf("its Event is %q; it must be one of %s", h.Event, strings.Join(hook.MomentNames(0), ", "))
	}
	isPattern := func(name string) bool { return name == "" || strings.ContainsAny(name, "*|, ") }
	for _, rule := range []struct {
		broken  bool
		problem string
	}{
		{h.Name == "" || strings.ContainsFunc(h.Name, unicode.IsControl), "its Name must be one line of plain text"},
		{h.Handler == nil, "it has no Handler"},
		{len(h.Tools) > 0 && !m.Tool, "it has Tools, but " + m.Name + " has no tool"},
		{slices.ContainsFunc(h.Tools, isPattern), "its Tools must be exact names; leave the list empty for all"},
		{
			h.Timeout != 0 && h.Timeout < time.Millisecond || h.Timeout > hookfile.MaxTimeout,
			fmt.Sprintf("its Timeout is %v; it must be from 1ms to %v", h.Timeout, hookfile.MaxTimeout),
		},
		{
			!slices.Contains([]Verdict{"", Allow, Block}, h.FailMode),
			fmt.Sprintf("its FailMode is %q; it must be Allow or Block", h.FailMode),
		},
		{
			h.MaxRejections < 0 || h.MaxRejections > hookfile.MaxRejections,
			fmt.Sprintf("its MaxRejections is %d; it must be from 1 to %d", h.MaxRejections, hookfile.MaxRejections),
		},
		{h.MaxRejections != 0 && m != hook.Stop, "MaxRejections has no effect at " + m.Name},
		{h.CanApprove && m != hook.PreToolUse, "CanApprove has no effect at " + m.Name},
	} {
		if rule.broken {
			return errors.New(rule.problem)
		}
	}
	return nil
}
