package hosttest

// A Call is one use of a tool by the model.
type Call struct {
	// Tool is the host's own name for the tool.
	Tool string
	// Input is encoded as JSON, except that a string is the text of a freeform
	// tool, which only Copilot has.
	Input any
}

// A Step is one reply of the model: an HTTP error if Status is set, otherwise
// the Calls, in parallel, or the Text as a final answer if there are none.
type Step struct {
	Calls  []Call
	Text   string
	Status int
	// Before runs once, on the server's goroutine, just before the reply is sent.
	Before func()
}

// Do returns the step that makes the calls.
func Do(calls ...Call) Step { return Step{Calls: calls} }

// Say returns the step that gives a final answer.
func Say(text string) Step { return Step{Text: text} }

// defaultText is the answer to a request that the script has no text for.
const defaultText = "Done."

// A script hands out the steps of one agent in order.
type script struct {
	steps  []Step
	played int
}

func (s *script) next() Step {
	if s.played == len(s.steps) {
		return s.afterEnd()
	}
	s.played++
	return s.steps[s.played-1]
}

// afterEnd repeats the last answer or error. An error has to repeat too,
// because hosts retry before they report one.
func (s *script) afterEnd() Step {
	last := Say(defaultText)
	for _, step := range s.steps {
		if len(step.Calls) == 0 {
			last = Step{Text: step.Text, Status: step.Status}
		}
	}
	return last
}

func (s *script) hasFreeformCall() bool {
	for _, step := range s.steps {
		for _, call := range step.Calls {
			if _, ok := call.Input.(string); ok {
				return true
			}
		}
	}
	return false
}
