package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
)

const schemaFix = "Write a JSON Schema of draft 2020-12 or draft-07, in which each $ref is like #/$defs/NAME."

// schema is a JSON Schema whose errors quote none of the data.
type schema struct {
	resolved *jsonschema.Resolved
	source   hook.JSON
}

func readSchema(f document.Field) *schema {
	var parsed jsonschema.Schema
	s := &schema{source: hook.JSON(f.JSON())}
	err := json.Unmarshal([]byte(s.source), &parsed)
	if err == nil {
		err = checkReferences(s.source)
	}
	if err == nil {
		s.resolved, err = parsed.Resolve(nil)
	}
	if err == nil {
		err = checkDraft(parsed.Schema)
	}
	if err != nil {
		f.Fail(f.Path+" is not a schema that Tenter can use: "+err.Error(), schemaFix)
		return nil
	}
	warnOfUnknownKeywords(f, &parsed)
	return s
}

// checkDraft asks the library, which otherwise refuses an unknown draft only with each value.
func checkDraft(draft string) error {
	empty, err := (&jsonschema.Schema{Schema: draft}).Resolve(nil)
	if err != nil {
		return err
	}
	return empty.Validate(nil)
}

// warnOfUnknownKeywords finds the misspelling that would let every value pass.
func warnOfUnknownKeywords(f document.Field, s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, keyword := range slices.Sorted(maps.Keys(s.Extra)) {
		if !strings.HasPrefix(keyword, "x-") {
			f.Warn(fmt.Sprintf("%s has the keyword %.60q, which checks nothing", f.Path, keyword), "Check its spelling and indentation.")
		}
	}
	if s.Format != "" {
		f.Warn(f.Path+" has format, which describes a value and checks nothing", "Write a pattern to check it.")
	}
	inner := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{s.Items, s.Not, s.AdditionalProperties})
	for _, child := range slices.AppendSeq(slices.AppendSeq(inner, maps.Values(s.Properties)), maps.Values(s.Defs)) {
		warnOfUnknownKeywords(f, child)
	}
}

func (s *schema) check(data hook.JSON) error {
	instance, err := expr.Native(data)
	if err != nil {
		return hook.DescribeJSONError(err)
	}
	if err := s.resolved.Validate(instance); err != nil {
		return errors.New(s.describe(err))
	}
	return nil
}

// describe keeps the place and the keyword of the library's error, which quotes the value too.
func (s *schema) describe(err error) string {
	place := ""
	for strings.HasPrefix(err.Error(), "validating ") && errors.Unwrap(err) != nil {
		inner := errors.Unwrap(err)
		place = strings.TrimSuffix(strings.TrimPrefix(err.Error(), "validating "), ": "+inner.Error())
		err = inner
	}
	keyword, detail, _ := strings.Cut(err.Error(), ":")
	if strings.HasPrefix(keyword, "unexpected additional properties") {
		keyword = "additionalProperties"
	}
	subject, rule := "the value", atPointer(s.source, keyword).Raw
	if path, inside := strings.CutPrefix(place, "/"); inside {
		subject = strings.ReplaceAll(strings.ReplaceAll(path, "properties/", ""), "/", ".")
		rule = atPointer(s.source, path+"/"+keyword).Raw
	}
	if keyword == "required" {
		return subject + " has" + detail
	}
	return strings.TrimSpace(fmt.Sprintf("%s does not meet %s %.200s", subject, keyword, rule))
}
