package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/tenter/tenter/internal/hook"
)

const toolInput = "tool_input"

// UntestedInput returns a key of tool_input that source reads without testing
// for it or looking at the tool's name, or "" if there is none.
func UntestedInput(m *hook.Moment, source string) string {
	s, err := scopes[m]()
	if err != nil || !strings.Contains(source, toolInput) {
		return ""
	}
	parsed, issues := s.env.Parse(source)
	if issues.Err() != nil {
		return ""
	}
	var read, tested []string
	for _, e := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.AllMatcher()) {
		if strings.HasSuffix(e.AsIdent(), "tool_name") {
			return ""
		}
		switch key, isTest := inputKey(e); {
		case isTest:
			tested = append(tested, key)
		case key != "":
			read = append(read, key)
		}
	}
	for _, key := range read {
		if !slices.Contains(tested, key) {
			return key
		}
	}
	return ""
}

// inputKey returns the key of tool_input that e reads, or tests with has() or in.
func inputKey(e ast.Expr) (key string, isTest bool) {
	if e.Kind() == ast.SelectKind && e.AsSelect().Operand().AsIdent() == toolInput {
		return e.AsSelect().FieldName(), e.AsSelect().IsTestOnly()
	}
	if e.Kind() != ast.CallKind {
		return "", false
	}
	switch function, args := e.AsCall().FunctionName(), e.AsCall().Args(); {
	case function == operators.Index && args[0].AsIdent() == toolInput:
		return literalText(args[1]), false
	case function == operators.In && args[1].AsIdent() == toolInput:
		return literalText(args[0]), true
	}
	return "", false
}

func literalText(e ast.Expr) string {
	text, _ := e.AsLiteral().(types.String)
	return string(text)
}
