package test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/model"
	"github.com/tenter/tenter/internal/model/modeltest"
)

// runner is a user with a scripted model for the agent, and the last run's output.
type runner struct {
	*user
	model          *modeltest.Server
	stdout, stderr string
	code           int
}

func say(text string) modeltest.Reply { return modeltest.Reply{Text: text} }

func call(tool, arguments string) modeltest.Reply {
	return modeltest.Reply{Calls: []model.Call{{Name: tool, Arguments: arguments}}}
}

func shell(command string) modeltest.Reply {
	return call("Bash", fmt.Sprintf(`{"command":%q}`, command))
}

// newRunner defines the agent "a", with the lines of spec.
func newRunner(t *testing.T, spec string, replies ...modeltest.Reply) *runner {
	r := &runner{user: newUser(t, "kind: ExtendedAgent\nmetadata: {name: a}\nspec:\n  instructions: Be brief.\n"+spec)}
	r.script(replies...)
	return r
}

func (r *runner) script(replies ...modeltest.Reply) {
	r.model = modeltest.New(r.T, modeltest.InOrder(replies...))
	r.write(r.config+"/config.yaml", "models:\n  default: {model: scripted, baseURL: '"+r.model.BaseURL+"'}\n")
}

func (r *runner) judgeWith(replies ...modeltest.Reply) *modeltest.Server {
	judge := modeltest.New(r.T, modeltest.InOrder(replies...))
	r.write(r.config+"/config.yaml", r.read(r.config+"/config.yaml")+"  ReasoningFast: {baseURL: '"+judge.BaseURL+"'}\n")
	return judge
}

func (r *runner) start(stdin string, args ...string) {
	r.stdout, r.stderr, r.code = r.run(stdin, "tenter", append([]string{"run"}, args...)...)
}

func (r *runner) ended(code int, stdout string) {
	r.Helper()
	if r.code != code || r.stdout != stdout {
		r.Errorf("the run ended with %d and %q, want %d and %q; the trace:\n%s", r.code, r.stdout, code, stdout, r.stderr)
	}
}

// heard lists the messages of a role in the model's last request.
func (r *runner) heard(role string) []string {
	r.Helper()
	requests := r.model.Requests()
	if len(requests) == 0 {
		r.Fatalf("the model was never called:\n%s", r.stderr)
	}
	var texts []string
	for _, m := range requests[len(requests)-1].Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func (r *runner) lacks(text, unwanted string) {
	r.Helper()
	if strings.Contains(text, unwanted) {
		r.Errorf("%q is in:\n%.3000s", unwanted, text)
	}
}

func example(t *testing.T, name string) string {
	path, err := filepath.Abs("../examples/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// answering is a hook that always gives one answer.
func answering(answer string) string { return fmt.Sprintf("command: %q", "echo '"+answer+"'") }
