package prompt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/model"
)

// maxFalseStarts keeps the search for objects linear.
const maxFalseStarts = 50

var (
	objectStart = regexp.MustCompile(`\{\s*["}]`)
	// objection finds a rejection that is not well-formed JSON.
	objection = regexp.MustCompile(`(?i)(\bok|decision)[\s"'*]*[:=][\s"'*]*(false|block|deny|ask)\b`)
)

// read finds the verdict in a reply. Of several the strictest holds, and an allow
// holds only if nothing else in the reply casts doubt on it.
func (f format) read(reply model.Reply, event string) (hook.Answer, error) {
	objects, prose, doubt := split(withoutThoughts(reply.Message.Text))
	inProse := strings.Trim(strings.Replace(prose, "```json", "", 1), "` \t\r\n") != ""
	var best *hook.Answer
	var missing error
	for _, object := range objects {
		answer, err := hook.ParseAnswer([]byte(object))
		switch {
		case err != nil && statesVerdict(object):
			doubt = err
		case err != nil, f.needsVerdict && answer.Verdict == "":
			missing = cmp.Or(err, errors.New(`its JSON has no "ok" or "decision"`))
		case inProse && !isObjection(answer) && quotes(event, object):
			missing = errors.New("its answer only quotes JSON from the event")
		case best == nil || outranks(answer, *best):
			best = &answer
		}
	}
	switch {
	case best != nil && best.Verdict == hook.Block:
		return *best, nil
	case (inProse || best == nil) && (reply.Finish == "length" || reply.Finish == "content_filter"):
		return hook.Answer{}, fmt.Errorf("its answer was cut short (%s)", reply.Finish)
	case best == nil:
		return hook.Answer{}, cmp.Or(doubt, missing, errors.New("its answer holds no JSON object"))
	case objection.MatchString(prose):
		return hook.Answer{}, errors.New("its answer holds an objection that is not valid JSON")
	default:
		return *best, doubt
	}
}

func isObjection(a hook.Answer) bool { return a.Verdict == hook.Block || a.Verdict == hook.Ask }

// outranks prefers the stricter answer, and then the later one unless it has lost the reason.
func outranks(a, earlier hook.Answer) bool {
	if a.Verdict != earlier.Verdict {
		return hook.Stricter(earlier.Verdict, a.Verdict) == a.Verdict
	}
	return a.Reason != "" || earlier.Reason == ""
}

func statesVerdict(object hook.JSON) bool {
	return object.Get("[ok,decision,permissionDecision,hookSpecificOutput]").Raw != "[]"
}

// quotes reports whether the event holds the object, as JSON or inside a string.
func quotes(event string, object hook.JSON) bool {
	escaped := string(hook.Text(string(object)))
	return strings.Contains(event, string(object)) || strings.Contains(event, escaped[1:len(escaped)-1])
}

// withoutThoughts drops the reasoning that local models write first, where they try out verdicts.
func withoutThoughts(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	return text
}

// split parts a text into its outermost JSON objects and the prose around them.
func split(text string) (objects []hook.JSON, prose string, err error) {
	var between strings.Builder
	var decoder jsontext.Decoder
	rest := []byte(text)
	for falseStarts := 0; falseStarts < maxFalseStarts; {
		at := objectStart.FindIndex(rest)
		if at == nil {
			return objects, between.String() + string(rest), nil
		}
		between.Write(rest[:at[0]])
		rest = rest[at[0]:]
		decoder.Reset(bytes.NewBuffer(rest), jsontext.AllowInvalidUTF8(true))
		if object, err := decoder.ReadValue(); err == nil {
			objects, rest = append(objects, hook.JSON(object)), rest[len(object):]
			continue
		}
		falseStarts++
		between.WriteByte('{')
		rest = rest[1:]
	}
	return objects, between.String(), errors.New("its answer is full of malformed JSON")
}
