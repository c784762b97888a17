package guard

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/shell"
)

//go:embed packs/*.yaml
var packFiles embed.FS

// rule is ready to match. A built-in one with no pattern is reported by code, which knows its id.
type rule struct {
	hook.GuardRule
	match, unless []*pattern
}

// program is what patterns must know of a program's grammar.
type program struct {
	// name is the first of the names that it goes by.
	name   string
	values shell.Set
	// abbreviates means that it takes --har for --hard.
	abbreviates bool
	// speaks judges the statements or requests that it sends.
	speaks speaker
	// queries are the only flags that hold a statement, if any are named.
	queries shell.Set
}

// library is all the packs.
type library struct {
	programs map[string]*program
	rules    []*rule
}

var builtIn = sync.OnceValues(loadPacks)

func loadPacks() (*library, error) {
	l := &library{programs: map[string]*program{}}
	keys := document.Keys[*library]{{Name: "programs", Read: readPrograms}, {Name: "rules", Read: readPackRules}}
	files, err := packFiles.ReadDir("packs")
	for _, file := range files {
		data, readErr := packFiles.ReadFile("packs/" + file.Name())
		err = errors.Join(err, readErr)
		report := &document.Report{File: file.Name()}
		for _, pack := range report.Documents(data) {
			keys.ReadMap(l, pack)
		}
		for _, finding := range report.Findings {
			err = errors.Join(err, errors.New(finding.String()))
		}
	}
	return l, err
}

func readPrograms(l *library, f document.Field) {
	keys := document.Keys[*program]{
		{Name: "names", Read: func(p *program, f document.Field) {
			for name := range strings.FieldsSeq(f.Text()) {
				if l.programs[name] != nil {
					f.Fail(name+" is described twice", "Keep one.")
				}
				p.name, l.programs[name] = cmp.Or(p.name, name), p
			}
		}},
		{Name: "values", Read: func(p *program, f document.Field) { p.values = shell.Set(f.Trimmed()) }},
		{Name: "queries", Read: func(p *program, f document.Field) { p.queries = shell.Set(f.Trimmed()) }},
		{Name: "abbreviates", Read: func(p *program, f document.Field) { p.abbreviates = f.Bool() }},
		{Name: "speaks", Read: func(p *program, f document.Field) { p.speaks = speakerOf(f) }},
	}
	for _, item := range f.Items() {
		keys.ReadMap(&program{}, item)
	}
}

func readPackRules(l *library, f document.Field) {
	for _, item := range f.Items() {
		r := &rule{}
		ruleKeys.ReadMap(r, item)
		l.rules = append(l.rules, r)
	}
}

// names reports whether id is the rule's own or its pack's.
func (r *rule) names(id string) bool { return r.ID == id || strings.HasPrefix(r.ID, id+".") }

// with returns copies of the rules with a hook's changes made.
func (l *library) with(changes []hook.GuardRule) ([]*rule, error) {
	rules := make([]*rule, len(l.rules))
	for i, r := range l.rules {
		rules[i] = new(*r)
	}
	for _, change := range changes {
		match, matchErr := parsePatterns(change.Match)
		unless, unlessErr := parsePatterns(change.Unless)
		if err := errors.Join(matchErr, unlessErr); err != nil {
			return nil, fmt.Errorf("rule %s: %w", change.ID, err)
		}
		if !slices.ContainsFunc(rules, func(r *rule) bool { return r.names(change.ID) }) {
			rules = append(rules, &rule{GuardRule: hook.GuardRule{ID: change.ID, Verdict: hook.Ask}})
		}
		for _, r := range rules {
			if r.names(change.ID) {
				r.Verdict, r.Reason, r.Safer = cmp.Or(change.Verdict, r.Verdict), cmp.Or(change.Reason, r.Reason), cmp.Or(change.Safer, r.Safer)
				r.match, r.unless = slices.Concat(r.match, match), slices.Concat(r.unless, unless)
			}
		}
	}
	return rules, nil
}

func parsePatterns(lines []string) ([]*pattern, error) {
	patterns := make([]*pattern, len(lines))
	for i, line := range lines {
		var err error
		if patterns[i], err = parsePattern(line); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

// BuiltIn returns the rule or the pack with this name, or all rules for "".
func BuiltIn(name string) (rules []hook.GuardRule, err error) {
	l, err := builtIn()
	for _, r := range l.rules {
		if name == "" || r.names(name) {
			rules = append(rules, r.GuardRule)
		}
	}
	return rules, err
}
