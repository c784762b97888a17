package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// Use is what a workflow is to run as.
type Use struct {
	// Moment is the hook's event. It is nil for the faults that any use would have.
	Moment *hook.Moment
	// Tool is a call by an agent, whose event is PreToolUse.
	Tool        bool
	Connections map[string]*service.Connection
}

// test returns an empty message if a use gives a step what it needs.
type test func(Use) (message, fix string)

// need is a test, and the place in the file that asks for it.
type need struct {
	at   document.Finding
	test test
}

func (r *reader) need(at document.Field, t test) {
	r.step.needs = append(r.step.needs, need{at.Finding(), t})
}

// Faults returns why the workflow must not run in this use.
func (w *Workflow) Faults(use Use) []document.Finding {
	var faults []document.Finding
	for _, s := range w.reached(use.Moment) {
		for _, n := range s.needs {
			fault := n.at
			if fault.Message, fault.Fix = n.test(use); fault.Message == "" {
				continue
			}
			if fault = w.about(fault); !slices.Contains(faults, fault) {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

// TableFaults reads the lookup files. A fault in one may be gone by the next run.
func (w *Workflow) TableFaults() []document.Finding {
	var faults []document.Finding
	for _, s := range w.all {
		if l, ok := s.action.(*lookup); ok {
			if err := l.table.Check(); err != nil {
				fault := l.at
				fault.Message, fault.Fix = err.Error(), "Mend that file, or this step. A relative path starts at the workflow's folder."
				faults = append(faults, w.about(fault))
			}
		}
	}
	return faults
}

// FreezeTables has later changes to the workflow's tables pass it by.
func (w *Workflow) FreezeTables() {
	for _, s := range w.all {
		if l, ok := s.action.(*lookup); ok {
			l.table.Freeze()
		}
	}
}

func (w *Workflow) about(f document.Finding) document.Finding {
	f.Message = fmt.Sprintf("workflow %q: %s", w.Name, f.Message)
	return f
}

// reached lists the steps that can run at a moment.
func (w *Workflow) reached(m *hook.Moment) []*step {
	if m == nil {
		return w.all
	}
	walk := &walk{moment: m}
	walk.through(w.steps)
	return walk.steps
}

type walk struct {
	moment *hook.Moment
	steps  []*step
}

// fork is an action with steps of its own, of which one list runs to its end.
type fork interface {
	paths(*hook.Moment) [][]*step
}

// through reports whether every path through the steps responds.
func (w *walk) through(steps []*step) bool {
	for _, s := range steps {
		w.steps = append(w.steps, s)
		_, ended := s.action.(respond)
		if f, ok := s.action.(fork); ok {
			ended = true
			for _, path := range f.paths(w.moment) {
				ended = w.through(path) && ended
			}
		}
		if ended {
			return true
		}
	}
	return false
}

func unknownValue(name string, values []string) test {
	return func(use Use) (string, string) {
		fields, known := expr.EventFields(), slices.Clone(values)
		if use.Moment != nil {
			fields = use.Moment.AllFields()
		}
		for _, f := range fields {
			known = append(known, f.Name)
		}
		message := "there is no value named " + name
		if nearest := document.Nearest(name, known); nearest != "" {
			return message, "Write " + nearest + "."
		}
		return message, "Set it earlier, on every path to this step, or put quotes around text. Known here: " + strings.Join(known, ", ") + "."
	}
}

func eventField(name string) test {
	return func(use Use) (string, string) {
		switch {
		case use.Moment == nil || hasField(use.Moment.AllFields(), name):
			return "", ""
		case use.Tool:
			return "it reads " + name + ", which a tool call does not have", "Read the call's arguments from tool_input."
		default:
			return fmt.Sprintf("it reads %s, which %s does not have", name, use.Moment.Name), otherEventFix
		}
	}
}

const otherEventFix = `Move the hook to an event that has it, or put the step under if: hook_event_name == "EVENT".`

func connection(name string) test {
	return func(use Use) (string, string) { return Missing("Connection", name, use.Connections) }
}

// Missing words a reference to a document of some kind that no file defines.
// The message is empty if one does.
func Missing[T any](kind, name string, defined map[string]*T) (message, fix string) {
	if defined[name] != nil {
		return "", ""
	}
	message = fmt.Sprintf("there is no %s named %q", strings.ToLower(kind), name)
	if nearest := document.Nearest(name, slices.Sorted(maps.Keys(defined))); nearest != "" {
		return message, "Write " + nearest + "."
	}
	return message, "Define it once, in a file that loads, with kind: " + kind + " and that metadata.name."
}
