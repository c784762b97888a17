package expr

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// fastMatches has `matches` look for a constant pattern's literal text first.
// Most patterns miss most events, and a plain search shows that many times faster.
func fastMatches() cel.ProgramOption {
	var all []*interpreter.RegexOptimization
	// An overload takes precedence over CEL's own optimisation, which names the function.
	for _, id := range []string{overloads.Matches, overloads.MatchesString} {
		all = append(all, &interpreter.RegexOptimization{
			Function: overloads.Matches, OverloadID: id, RegexIndex: 1, Factory: matchesCall,
		})
	}
	return cel.OptimizeRegex(all...)
}

func matchesCall(call interpreter.InterpretableCall, source string) (interpreter.InterpretableCall, error) {
	p, err := compilePattern(source)
	if err != nil {
		return nil, err
	}
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		text, ok := args[0].(types.String)
		if !ok {
			return types.NewErr("matches needs a string, not %s", args[0].Type().TypeName())
		}
		return types.Bool(p.matches(string(text)))
	}), nil
}

type pattern struct {
	regexp *regexp.Regexp
	// needs holds texts of which every match has one. It is empty if none is known.
	needs []literal
}

type literal struct {
	text string
	// anyCase literals are ASCII, in lower case.
	anyCase bool
}

func compilePattern(source string) (*pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(source)
	return &pattern{compiled, needed(tree)}, err
}

func (p *pattern) matches(text string) bool {
	return p.mayMatch(text) && p.regexp.MatchString(text)
}

func (p *pattern) mayMatch(text string) bool {
	if len(text) >= longText && len(p.needs) > 0 {
		return slices.ContainsFunc(p.needs, sharedHaystack(text).has)
	}
	lower := ""
	for _, l := range p.needs {
		within := text
		if l.anyCase {
			if lower == "" {
				lower = lowered(text)
			}
			within = lower
		}
		if strings.Contains(within, l.text) {
			return true
		}
	}
	return len(p.needs) == 0
}

// needed returns literals of which every match of re has one, or nil.
func needed(re *syntax.Regexp) []literal {
	switch re.Op {
	case syntax.OpLiteral:
		return neededLiteral(re)
	case syntax.OpCapture, syntax.OpPlus:
		return needed(re.Sub[0])
	case syntax.OpConcat:
		var best []literal
		for _, part := range re.Sub {
			if needs := needed(part); shortest(needs) > shortest(best) {
				best = needs
			}
		}
		return best
	case syntax.OpAlternate:
		var all []literal
		for _, branch := range re.Sub {
			needs := needed(branch)
			if needs == nil {
				return nil
			}
			all = append(all, needs...)
		}
		return all
	default:
		return nil
	}
}

func neededLiteral(re *syntax.Regexp) []literal {
	text := string(re.Rune)
	switch anyCase := re.Flags&syntax.FoldCase != 0; {
	case anyCase && len(text) == len(re.Rune):
		return []literal{{strings.ToLower(text), true}}
	case anyCase, slices.Contains(re.Rune, utf8.RuneError):
		// These match other bytes than their own.
		return nil
	default:
		return []literal{{text, false}}
	}
}

func shortest(literals []literal) int {
	n := 0
	for i, l := range literals {
		if i == 0 || len(l.text) < n {
			n = len(l.text)
		}
	}
	return n
}
