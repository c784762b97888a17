package secret

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	gitleaks "github.com/zricethezav/gitleaks/v8/detect"
)

// generate writes a random text that re is likely to match.
func generate(out *strings.Builder, re *syntax.Regexp, random *rand.Rand) {
	if class, ok := classOf(re); ok {
		for {
			if c := byte(random.IntN('~' + 1)); class.has(c) && (c >= ' ' || c == '\n' || c == '\t' || c == '\r') {
				out.WriteByte(c)
				return
			}
		}
	}
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpLiteral:
		text := string(re.Rune)
		if re.Flags&syntax.FoldCase != 0 && random.IntN(2) == 0 {
			text = strings.ToLower(text)
		}
		out.WriteString(text)
		return
	case syntax.OpAlternate:
		generate(out, re.Sub[random.IntN(len(re.Sub))], random)
		return
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpStar:
		least, most = 0, 12
	case syntax.OpPlus:
		least, most = 1, 12
	case syntax.OpRepeat:
		if most < 0 {
			most = least + 600
		}
	default:
		least, most = 1, 1
	}
	for range least + random.IntN(most-least+1) {
		for _, sub := range re.Sub {
			generate(out, sub, random)
		}
	}
}

func sample(t *testing.T, expression string, random *rand.Rand) string {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	generate(&out, tree, random)
	return out.String()
}

func realDetector(t *testing.T) *gitleaks.Detector {
	detector, err := gitleaks.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	detector.MaxDecodeDepth = deepestEncoding
	return detector
}

var padding = strings.Repeat("and so on, ", 60)

// surroundings take a match and one of its rule's keywords.
var surroundings = []string{
	"%[1]s\n%[2]s",
	"%[2]s\n%[1]s",
	"%[2]s " + padding + "%[1]s " + padding,
	"%[1]s\n" + padding + "\n# %[2]s\n",
	"{\"%[2]s\": 1, \"out\": [\"%[1]s\"]}",
	"%[2]s:\r\n  list:\r\n    - %[1]s\r\n    - next\r\n",
	"# %[2]s\nexport VALUE='%[1]s'; run\n",
	"    11\t%[2]s\n    12\t%[1]s\n",
	"žluť %[2]s — %[1]s\n",
}

var encoders = map[string]func(string) string{
	"base64":  func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	"hex":     func(s string) string { return hex.EncodeToString([]byte(s)) },
	"percent": url.PathEscape,
	"base64 twice": func(s string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString([]byte(s))))
	},
}

// covers reports whether one span holds the whole of some occurrence of value.
func covers(text, value string) bool {
	for _, s := range Find(text) {
		if strings.Contains(text[s.Start:s.End], value) {
			return true
		}
	}
	return false
}

// bareSecret is what gitleaks reports, less what is no part of the secret.
func bareSecret(id, reported string) string {
	switch id {
	case "curl-auth-user":
		_, reported, _ = strings.Cut(reported, ":")
	case "sentry-org-token":
		reported = reported[:len(reported)-1] // The character after it.
	}
	return strings.Trim(reported, "\"'\r\n")
}

func TestFindsWhatGitleaksFinds(t *testing.T) {
	detector, random := realDetector(t), rand.New(rand.NewPCG(1, 2))
	var total, missed, encoded, missedEncoded, ruleCount int
	for _, id := range slices.Sorted(maps.Keys(detector.Config.Rules)) {
		r := detector.Config.Rules[id]
		if r.Path != nil {
			continue
		}
		ruleCount++
		found := 0
		for i := 0; i < 3*len(surroundings) || found < 5 && i < 2000; i++ {
			match := sample(t, r.Regex.String(), random)
			text := fmt.Sprintf(surroundings[i%len(surroundings)], match, r.Keywords[random.IntN(len(r.Keywords))])
			for _, f := range detector.DetectString(text) {
				if f.RuleID == id {
					found++
				}
				value := bareSecret(f.RuleID, f.Secret)
				total++
				if strings.Contains(text, value) && !covers(text, value) || len(Find(text)) == 0 {
					missed++
					t.Logf("%s: %q in %q", f.RuleID, value, strings.ReplaceAll(text, padding, "…"))
				}
			}
		}
		if found == 0 {
			t.Errorf("no sample of %s was a secret to gitleaks", id)
		}
		for name, encode := range encoders {
			text := "body: " + encode(r.Keywords[0]+" "+sample(t, r.Regex.String(), random)) + "\n"
			if len(detector.DetectString(text)) == 0 {
				continue
			}
			encoded++
			if len(Find(text)) == 0 {
				missedEncoded++
				t.Logf("%s in %s: %q", id, name, text)
			}
		}
	}
	t.Logf("%d rules: missed %d of %d plain, %d of %d encoded", ruleCount, missed, total, missedEncoded, encoded)
	if missed*200 > total || missedEncoded*100 > encoded {
		t.Error("too many were missed")
	}
}

func TestPatternsMatchAsPackageRegexpDoes(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(3, 4)), map[*rule]bool{}
	for _, r := range slices.Concat(rules().byKeyword...) {
		if seen[r] {
			continue
		}
		seen[r] = true
		ours, theirs := compile(r.expression), regexp.MustCompile(`^(?:`+r.expression+`)`)
		for i := range 40 {
			text := []byte(sample(t, r.expression, random) + " " + sample(t, r.expression, random))
			if i%2 == 0 {
				text[random.IntN(len(text))] = " \n\"a0-"[random.IntN(6)]
			}
			m, want := matcher{text: string(text)}, theirs.FindSubmatchIndex(text)
			if got := m.matchAt(ours, 0); got != (want != nil) {
				t.Fatalf("%s on %q: matched is %v", r.id, text, got)
			}
			for slot, at := range want[:min(len(want), len(m.groups))] {
				if int(m.groups[slot]) != max(at, 0) {
					t.Fatalf("%s on %q: got %v; want %v", r.id, text, m.groups, want)
				}
			}
		}
	}
}
