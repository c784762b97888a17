package prompt

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

const (
	maxPatternBytes = 1000
	// windowBytes is shown on each side of a match, and of the match itself.
	windowBytes = 240
	// A line is searched for up to maxLineMatches, and shows up to maxLineWindows.
	maxLineMatches = 50
	maxLineWindows = 5
)

func grepSearch(ctx context.Context, file transcript, args arguments) (finding, error) {
	pattern := args.get("pattern", "query", "regex", "regexp", "search", "searchpattern", "searchterm", "text").String()
	s, err := newSearch(pattern)
	if err != nil {
		return finding{}, err
	}
	var page strings.Builder
	matched, more := 0, ""
	err = file.lines(ctx, args.startLine(), func(number int, text string) bool {
		matches := s.find(text)
		if len(matches) == 0 {
			return true
		}
		if page.Len() > pageBytes-maxLineWindows*3*windowBytes {
			more = fmt.Sprintf("; there are more, from start_line %d", number)
			return false
		}
		matched++
		writeWindows(&page, number, text, matches)
		return true
	})
	if matched == 0 {
		return finding{note: "No matches"}, err
	}
	return finding{page.String(), fmt.Sprintf("Lines that match: %d%s", matched, more)}, err
}

func writeWindows(page *strings.Builder, number int, text string, matches [][]int) {
	shown, windows := 0, 0
	for _, match := range matches {
		if windows > 0 && match[1] <= shown {
			continue
		}
		if windows++; windows > maxLineWindows {
			break
		}
		from := runeStart(text, max(shown, match[0]-windowBytes))
		shown = runeStart(text, min(match[1], match[0]+windowBytes)+windowBytes)
		fmt.Fprintf(page, "line %d, byte %d: %s\n", number, from, text[from:max(from, shown)])
	}
	if windows > maxLineWindows || len(matches) == maxLineMatches {
		fmt.Fprintf(page, "line %d has more matches\n", number)
	}
}

// search is a compiled pattern.
type search struct {
	pattern *regexp.Regexp
	// needles, in upper case, spare the slow matcher the lines that hold none of them.
	needles []string
	// literal patterns are their one needle.
	literal bool
}

// newSearch takes a pattern both as an expression and as plain text, since models send either.
func newSearch(pattern string) (*search, error) {
	if pattern == "" || len(pattern) > maxPatternBytes {
		return nil, fmt.Errorf("pattern must be text of 1 to %d bytes", maxPatternBytes)
	}
	source := regexp.QuoteMeta(pattern)
	if tree, err := syntax.Parse(pattern, syntax.Perl&^syntax.OneLine|syntax.FoldCase); err == nil && source != pattern {
		source += "|" + tree.String()
	}
	source = "(?i)" + source
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, errors.New("pattern is too complex")
	}
	compiled, err := regexp.Compile(source)
	return &search{compiled, needles(tree), tree.Op == syntax.OpLiteral}, err
}

func (s *search) find(text string) [][]int {
	if s.needles == nil {
		return s.pattern.FindAllStringIndex(text, maxLineMatches)
	}
	upper := strings.ToUpper(text)
	if !slices.ContainsFunc(s.needles, func(needle string) bool { return strings.Contains(upper, needle) }) {
		return nil
	}
	if !s.literal || len(upper) != len(text) {
		return s.pattern.FindAllStringIndex(text, maxLineMatches)
	}
	var matches [][]int
	for at := 0; len(matches) < maxLineMatches; {
		i := strings.Index(upper[at:], s.needles[0])
		if i < 0 {
			break
		}
		matches = append(matches, []int{at + i, at + i + len(s.needles[0])})
		at += i + len(s.needles[0])
	}
	return matches
}

// needles returns texts of which every match holds one, or nil if it knows of none.
func needles(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToUpper(string(re.Rune))}
	case syntax.OpCapture, syntax.OpPlus:
		return needles(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if found := needles(part); shortest(found) > shortest(texts) {
				texts = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			found := needles(choice)
			if found == nil {
				return nil
			}
			texts = append(texts, found...)
		}
	}
	return texts
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
