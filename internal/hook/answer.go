package hook

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Answer is what one hook says. The zero value is no objection.
type Answer struct {
	Verdict Verdict
	Reason  string
	// Approve is an explicit `permissionDecision: allow`.
	Approve bool
	// Halt is Claude Code's `continue: false`: a block, except at Stop, where it agrees.
	Halt           bool
	Context        string
	Prompt         string
	Input          JSON
	Result         JSON
	SuppressOutput bool
	Handling       Handling
	RetryCount     int
	Notification   string
	// Log is the hook's stderr. It is kept even when the hook fails.
	Log string
	// Work is nil for a hook that has none to tell of.
	Work *Work
}

// ErrNoAnswer means that a hook's output holds no JSON object.
var ErrNoAnswer = errors.New("its output is not a JSON object")

// ParseAnswer reads a hook's output in any of the forms that Tenter takes. If
// the output is not one JSON object, its last line is tried.
func ParseAnswer(output []byte) (Answer, error) {
	output = bytes.TrimSpace(output)
	if len(output) == 0 {
		return Answer{}, nil
	}
	object, err := ParseObject(output)
	if cut := bytes.LastIndexByte(output, '\n'); err != nil && cut >= 0 {
		if last, lastErr := ParseObject(output[cut+1:]); lastErr == nil {
			object, err = last, nil
		}
	}
	if err != nil && output[0] != '{' {
		return Answer{}, ErrNoAnswer
	} else if err != nil {
		return Answer{}, fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	var r answerReader
	if err := r.object(gjson.Parse(string(object))); err != nil {
		return Answer{}, err
	}
	if r.known == 0 && len(r.unknown) > 0 {
		return Answer{}, fmt.Errorf(`its answer has no key that Tenter knows, only %.80q; answer with "ok" or "decision"`,
			strings.Join(r.unknown, ", "))
	}
	// A reason is for an objection, so one of those keys is likely a misspelt verdict.
	if r.Reason != "" && !r.judged && len(r.unknown) > 0 {
		return Answer{}, fmt.Errorf(`its answer has a reason but no verdict, and Tenter does not know %.80q; answer with "ok" or "decision"`,
			strings.Join(r.unknown, ", "))
	}
	r.Approve = r.Approve && r.Verdict == Allow
	return r.Answer, nil
}

type answerReader struct {
	Answer
	known int
	// judged is whether it has a key for the verdict, even an empty one.
	judged  bool
	unknown []string
}

// object reads the answer's keys, which mean the same at the top and inside hookSpecificOutput.
func (r *answerReader) object(object gjson.Result) (err error) {
	object.ForEach(func(key, value gjson.Result) bool {
		name := knownKey(key.Str)
		if name == "hookSpecificOutput" && value.IsObject() {
			err = r.object(value)
			return err == nil
		}
		read, ok := answerKeys[name]
		if !ok {
			r.unknown = append(r.unknown, key.Str)
			return true
		}
		r.known++
		r.judged = r.judged || slices.Contains([]string{"ok", "continue", "decision", "permissionDecision"}, name)
		if value.Type == gjson.Null || value.Raw == `""` {
			return true
		}
		if problem := read(&r.Answer, value); problem != nil {
			err = fmt.Errorf("%s in its answer %w", key.Str, problem)
		}
		return err == nil
	})
	return err
}

// knownKey takes a key in any letter case, and in snake_case.
func knownKey(key string) string {
	if answerKeys[key] != nil {
		return key
	}
	plain := strings.ReplaceAll(key, "_", "")
	for known := range answerKeys {
		if strings.EqualFold(plain, known) {
			return known
		}
	}
	return key
}

var answerKeys = map[string]func(*Answer, gjson.Result) error{
	"ok":                       readOK,
	"continue":                 readContinue,
	"decision":                 readVerdict,
	"permissionDecision":       readPermission,
	"reason":                   readReason,
	"permissionDecisionReason": readReason,
	"stopReason":               readReason,
	"additionalContext":        readContext,
	"modifiedPrompt":           readPrompt,
	"modifiedParameters":       readInput,
	"modifiedArgs":             readInput,
	"updatedInput":             readInput,
	"modifiedResult":           readResult,
	"updatedToolOutput":        readResult,
	"updatedMCPToolOutput":     readResult,
	"suppressOutput":           readSuppress,
	"errorHandling":            readHandling,
	"retryCount":               readRetries,
	"userNotification":         readNotification,
	"systemMessage":            readNotification,
	"hookEventName":            func(*Answer, gjson.Result) error { return nil },
	"hookSpecificOutput":       func(*Answer, gjson.Result) error { return errNotObject },
}

func readOK(a *Answer, v gjson.Result) error {
	ok, err := readFlag(v)
	verdict := Block
	if ok {
		verdict = Allow
	}
	a.Verdict = Stricter(a.Verdict, verdict)
	return err
}

func readContinue(a *Answer, v gjson.Result) error {
	goOn, err := readFlag(v)
	a.Halt = a.Halt || !goOn
	return err
}

func readVerdict(a *Answer, v gjson.Result) error {
	switch word := Verdict(strings.ToLower(v.String())); word {
	case Allow, Ask, Block:
		a.Verdict = Stricter(a.Verdict, word)
	case "deny":
		a.Verdict = Block
	default:
		return fmt.Errorf("is %.40q; it must be allow, ask, block or deny", v.String())
	}
	return nil
}

func readPermission(a *Answer, v gjson.Result) error {
	a.Approve = strings.EqualFold(v.Str, string(Allow))
	return readVerdict(a, v)
}

// readLines adds the value to one of the answer's texts.
func readLines(at func(*Answer) *string) func(*Answer, gjson.Result) error {
	return func(a *Answer, v gjson.Result) error {
		*at(a) = JoinLines(*at(a), strings.TrimSpace(v.String()))
		return nil
	}
}

var (
	readReason       = readLines(func(a *Answer) *string { return &a.Reason })
	readContext      = readLines(func(a *Answer) *string { return &a.Context })
	readNotification = readLines(func(a *Answer) *string { return &a.Notification })
)

func readPrompt(a *Answer, v gjson.Result) error {
	if v.Type != gjson.String {
		return errors.New("must be a string")
	}
	a.Prompt = v.Str
	return nil
}

func readInput(a *Answer, v gjson.Result) error {
	input, ok := ObjectIn(v)
	switch {
	case !ok:
		return errNotObject
	case strings.Trim(string(input), "{} \t\r\n") == "":
		// Copilot Studio workflows send an empty object to keep the arguments.
	case a.Input != "" && !a.Input.Equal(input):
		return errors.New("disagrees with another new input there")
	default:
		a.Input = input
	}
	return nil
}

func readResult(a *Answer, v gjson.Result) error {
	if a.Result != "" && !a.Result.Equal(JSON(v.Raw)) {
		return errors.New("disagrees with another new result there")
	}
	a.Result = JSON(v.Raw)
	return nil
}

func readSuppress(a *Answer, v gjson.Result) error {
	suppress, err := readFlag(v)
	a.SuppressOutput = a.SuppressOutput || suppress
	return err
}

func readHandling(a *Answer, v gjson.Result) error {
	switch word := Handling(strings.ToLower(v.String())); word {
	case Retry, Skip, Abort:
		a.Handling = StricterHandling(a.Handling, word)
		return nil
	default:
		return fmt.Errorf("is %.40q; it must be retry, skip or abort", v.String())
	}
}

func readRetries(a *Answer, v gjson.Result) (err error) {
	a.RetryCount, err = readCount(v)
	return err
}
