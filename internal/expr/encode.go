package expr

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/tenter/tenter/internal/hook"
)

// ErrTooLarge is the refusal of a value over [hook.MaxEventBytes].
var ErrTooLarge = errors.New("the value is larger than 32 MiB")

// encode returns a CEL value as JSON. An empty optional is no value.
func encode(v ref.Val) (hook.JSON, error) {
	if isNone(v) {
		return "", nil
	}
	var e encoder
	err := e.value(v)
	if err == nil && e.Len() > hook.MaxEventBytes {
		err = ErrTooLarge
	}
	return hook.JSON(e.String()), err
}

func isNone(v ref.Val) bool {
	optional, ok := v.(*types.Optional)
	return ok && !optional.HasValue()
}

type encoder struct{ strings.Builder }

func (e *encoder) value(v ref.Val) error {
	if e.Len() > hook.MaxEventBytes {
		return ErrTooLarge
	}
	switch v := v.(type) {
	case *exactObject:
		e.WriteString(string(v.text))
	case *exactArray:
		e.WriteString(string(v.text))
	case hugeInteger:
		e.WriteString(v.text)
	case types.Null:
		e.WriteString("null")
	case types.Bool, types.Int, types.Uint:
		fmt.Fprint(e, v.Value())
	case types.String, types.Timestamp, types.Duration:
		e.WriteString(string(hook.Text(fmt.Sprint(v.ConvertToType(types.StringType).Value()))))
	case types.Double:
		return e.double(float64(v))
	case *types.Optional:
		if !v.HasValue() {
			return e.value(types.NullValue)
		}
		return e.value(v.GetValue())
	case traits.Mapper:
		return e.object(v)
	case traits.Lister:
		return e.array(v)
	default:
		return fmt.Errorf("it gave %s, which JSON cannot hold", v.Type().TypeName())
	}
	return nil
}

// double keeps a decimal point, so that a later step reads a double again.
func (e *encoder) double(n float64) error {
	if math.IsInf(n, 0) || math.IsNaN(n) {
		return errors.New("it gave a number that is not finite")
	}
	text := strconv.FormatFloat(n, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	e.WriteString(text)
	return nil
}

func (e *encoder) object(m traits.Mapper) error {
	var keys []types.String
	for all := m.Iterator(); all.HasNext() == types.True; {
		key, ok := all.Next().(types.String)
		if !ok {
			return errors.New("it gave a map with a key that is not text")
		}
		if !isNone(m.Get(key)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	e.WriteByte('{')
	for i, key := range keys {
		if i > 0 {
			e.WriteByte(',')
		}
		e.WriteString(string(hook.Text(string(key))) + ":")
		if err := e.value(m.Get(key)); err != nil {
			return err
		}
	}
	return e.WriteByte('}')
}

func (e *encoder) array(list traits.Lister) error {
	e.WriteByte('[')
	for all, first := list.Iterator(), true; all.HasNext() == types.True; first = false {
		if !first {
			e.WriteByte(',')
		}
		if err := e.value(all.Next()); err != nil {
			return err
		}
	}
	return e.WriteByte(']')
}
