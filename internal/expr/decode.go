package expr

import (
	"bytes"
	"strconv"

	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenter/tenter/internal/hook"
)

// decode turns a user's data into CEL's values. Whole numbers stay integers, so
// that large identifiers compare exactly.
func decode(data hook.JSON) any {
	if data.IsText() {
		return data.Text()
	}
	dec := jsontext.NewDecoder(bytes.NewBufferString(string(data)), jsontext.AllowInvalidUTF8(true))
	value, err := decodeValue(dec)
	if err != nil {
		return types.WrapErr(err)
	}
	return value
}

func decodeValue(dec *jsontext.Decoder) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return decodeObject(dec)
	case '[':
		return decodeArray(dec)
	case '"':
		return token.String(), nil
	case '0':
		return decodeNumber(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return types.NullValue, nil
	}
}

func decodeObject(dec *jsontext.Decoder) (any, error) {
	object := map[string]any{}
	for {
		key, err := dec.ReadToken()
		if err != nil || key.Kind() == '}' {
			return object, err
		}
		name := key.String()
		if object[name], err = decodeValue(dec); err != nil {
			return nil, err
		}
	}
}

func decodeArray(dec *jsontext.Decoder) (any, error) {
	array := []any{}
	for dec.PeekKind() != ']' {
		value, err := decodeValue(dec)
		if err != nil {
			return nil, err
		}
		array = append(array, value)
	}
	_, err := dec.ReadToken()
	return array, err
}

func decodeNumber(text string) any {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n
	}
	n, _ := strconv.ParseFloat(text, 64) // Out of range is an infinity, which still compares.
	return n
}
