package redact

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/detect"
	"github.com/tenter/tenter/internal/hook"
)

// shortestNumber is the length of the shortest number that can be sensitive.
const shortestNumber = 7

// leaf is a string, a key or a long number, at its place in the JSON.
type leaf struct {
	start, end int
	// name is that of the nearest member that holds it, or what that member is the value of.
	name, text    string
	isKey, masked bool
	// inSecret says that it is a value in the data of a Kubernetes Secret.
	inSecret bool
}

// level is an open object or list, and where it starts.
type level struct {
	detect.Level
	start    int
	inSecret bool
}

// isAtSecretData looks ahead, since kubectl prints an object's kind after its data.
func (l *level) isAtSecretData(data hook.JSON) bool {
	return (l.Member == "data" || l.Member == "stringData") && data[l.start] == '{' &&
		data[l.start:].Get("kind").Str == "Secret"
}

// leaves takes valid JSON.
func leaves(data hook.JSON) iter.Seq[leaf] {
	return func(yield func(leaf) bool) {
		if data.IsText() {
			yield(leaf{end: len(data), text: data.Text()})
			return
		}
		dec := jsontext.NewDecoder(bytes.NewBufferString(string(data)), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		levels, hasSecret := []level{{}}, strings.Contains(string(data), `"Secret"`)
		for {
			kind := dec.PeekKind()
			if kind != '"' && kind != '0' {
				if _, err := dec.ReadToken(); err != nil {
					return
				}
				outer := &levels[len(levels)-1]
				inner := level{Level: outer.Inner(), start: int(dec.InputOffset()) - 1}
				inner.inSecret = hasSecret && kind == '{' && outer.isAtSecretData(data)
				levels = append(levels, inner)[:dec.StackDepth()+1]
				continue
			}
			raw, err := dec.ReadValue()
			if err != nil {
				return
			}
			end := int(dec.InputOffset())
			l := leaf{start: end - len(raw), end: end}
			l.text = data[l.start:end].Text()
			if container, count := dec.StackIndex(dec.StackDepth()); container == '{' && count%2 == 1 {
				l.isKey, levels[len(levels)-1].Member = true, l.text
			} else {
				l.name, l.inSecret = levels[len(levels)-1].NameOf(l.text), levels[len(levels)-1].inSecret
			}
			if (kind == '"' || len(raw) >= shortestNumber) && !yield(l) {
				return
			}
		}
	}
}

// replace puts the leaves, which are in order, back into data.
func replace(data hook.JSON, changed []leaf) hook.JSON {
	if len(changed) == 0 {
		return data
	}
	var out strings.Builder
	done, keys := 0, 0
	for _, l := range changed {
		if l.isKey {
			// Two keys of one object may now be the same.
			keys++
			l.text += "#" + strconv.Itoa(keys)
		}
		out.WriteString(string(data[done:l.start]))
		out.WriteString(string(hook.Text(l.text)))
		done = l.end
	}
	out.WriteString(string(data[done:]))
	return hook.JSON(out.String())
}
