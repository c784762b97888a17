package secret

import (
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// gitleaksFile is what applies to bare text in gitleaks' default configuration.
type gitleaksFile struct {
	Allowlist *allowlist
	Rules     []gitleaksRule
}

type gitleaksRule struct {
	ID, Regex   string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []*allowlist
}

// anyName starts the rules that look for a name and a value. It only widens the
// match, so it is dropped, and a match then starts at its keyword.
const (
	anyName     = `[\w.-]{0,50}?`
	longestName = 50
)

// Other parts of gitleaks' expressions that are recognised here.
const (
	anySign      = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)`
	beforeOption = `[ \t\n\r](?:-`
)

// adjustment is how the use of one of gitleaks' rules differs here.
type adjustment struct {
	skip bool
	// whole is for a rule whose first group is only a piece of the secret.
	whole bool
	// option, if set, starts the rule at these spellings of curl's option. Searching
	// forward from each "curl" is slow, and finds only one use of the option.
	option []string
	// check has the last word on a finding.
	check func(*finding) bool
}

// Text has no path. Rules bound to one apply to all text, except those skipped here.
var adjustments = map[string]adjustment{
	"pkcs12-file":              {skip: true}, // It has only a path.
	"hashicorp-tf-password":    {skip: true}, // The rule "password" covers it.
	"kubernetes-secret-yaml":   {skip: true}, // It finds one value of a Secret; ours finds all.
	"jwt-base64":               {whole: true, check: endsWithToken},
	"microsoft-teams-webhook":  {whole: true},
	PrivateKey:                 {check: holdsKey},
	"generic-api-key":          {check: isNamedAsSecret},
	"sourcegraph-access-token": {check: isNotCommit},
	"curl-auth-user":           {check: holdsPassword, option: spellings("-u", "--user")},
	"curl-auth-header":         {option: spellings("-h", "--header")},
	"sentry-org-token":         {check: endsWithToken},
}

// gitleaksRules returns its rules with the generic one last, so that a specific one names a secret first.
func gitleaksRules() (specific []*rule, generic *rule) {
	var file gitleaksFile
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		panic(err) // It is fixed at build time.
	}
	for _, source := range file.Rules {
		adjusted := adjustments[source.ID]
		if adjusted.skip {
			continue
		}
		r := &rule{
			id: source.ID, keywords: source.Keywords, expression: strings.ReplaceAll(source.Regex, anyName, ""),
			group: source.SecretGroup, whole: adjusted.whole,
			check: func(f *finding) bool {
				return source.accepts(f, adjusted.check, file.Allowlist)
			},
			assigns: strings.Contains(source.Regex, anySign) && !strings.Contains(source.Regex, `$)|`),
		}
		if adjusted.option != nil {
			_, option, _ := strings.Cut(r.expression, beforeOption)
			r.keywords, r.expression = adjusted.option, beforeOption+option
		}
		if r.id == "generic-api-key" {
			generic = r
		} else {
			specific = append(specific, r)
		}
	}
	return specific, generic
}

func spellings(short, long string) []string {
	return []string{long, short + " ", short + "\t", short + "=", short + `"`, short + "'"}
}

// accepts runs the cheap checks first. Allowlists judge the secret as gitleaks takes it, before check moves its ends.
func (r *gitleaksRule) accepts(f *finding, check func(*finding) bool, global *allowlist) bool {
	taken := f.secret
	if r.Entropy > 0 && entropy(f.value()) <= r.Entropy || check != nil && !check(f) {
		return false
	}
	defer func(checked extent) { f.secret = checked }(f.secret)
	f.secret = taken
	for _, list := range r.Allowlists {
		if list.allows(f) {
			return false
		}
	}
	return !global.allows(f)
}

type allowlist struct {
	Condition, RegexTarget    string
	Paths, Regexes, Stopwords []string

	once      sync.Once
	patterns  []*step
	stopwords *wordIndex
}

func (a *allowlist) allows(f *finding) bool {
	if a.Condition == "AND" && len(a.Paths) > 0 {
		return false
	}
	a.once.Do(a.prepare)
	target := f.value()
	if a.stopwords != nil && a.stopwords.occursIn(target) {
		return true
	}
	switch a.RegexTarget {
	case "match":
		target = f.text[f.nameStart():f.groups.at(0).end]
	case "line":
		target = f.lineBefore() + f.value() + f.lineAfter()
	}
	for _, pattern := range a.patterns {
		if pattern.occursIn(target) {
			return true
		}
	}
	return false
}

func (a *allowlist) prepare() {
	for _, expression := range a.Regexes {
		// A leading repetition that may be empty changes only the cost of a search.
		a.patterns = append(a.patterns, compile(strings.ReplaceAll(expression, `|[a-z0-9-]*?`, "|")))
	}
	if len(a.Stopwords) > 0 {
		a.stopwords = newWordIndex(a.Stopwords)
	}
}
