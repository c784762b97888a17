package workflow

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/hook"
)

// references follows the $refs of a schema. The library would follow a circle
// of them until the stack overflowed, which no program survives.
type references struct {
	root hook.JSON
	// cleared is false for a reference that is being followed.
	cleared map[string]bool
}

func checkReferences(schema hook.JSON) error {
	return references{schema, map[string]bool{}}.within(gjson.Parse(string(schema)), true)
}

func (r references) within(part gjson.Result, isRoot bool) (err error) {
	part.ForEach(func(key, value gjson.Result) bool {
		switch {
		case value.Type == gjson.JSON:
			err = r.within(value, false)
		case key.Str == "$ref":
			err = r.follow(value.Str)
		case key.Str == "$dynamicRef", key.Str == "$id" && !isRoot:
			err = fmt.Errorf("it has %s inside it", key.Str)
		}
		return err == nil
	})
	return err
}

func (r references) follow(ref string) error {
	switch cleared, seen := r.cleared[ref]; {
	case cleared:
		return nil
	case seen || ref == "#":
		return fmt.Errorf("the $ref %.80q leads back to itself", ref)
	}
	pointer, local := strings.CutPrefix(ref, "#/")
	target := atPointer(r.root, pointer)
	if !local || !target.Exists() || strings.Contains(pointer, "%") {
		return fmt.Errorf("the $ref %.80q names no part of this schema", ref)
	}
	r.cleared[ref] = false
	err := r.within(target, false)
	r.cleared[ref] = true
	return err
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// atPointer takes a JSON Pointer without its first slash.
func atPointer(data hook.JSON, pointer string) gjson.Result {
	part := gjson.Parse(string(data))
	for key := range strings.SplitSeq(pointer, "/") {
		part = part.Get(gjson.Escape(pointerEscapes.Replace(key)))
	}
	return part
}
