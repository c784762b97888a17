package expr

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLookingForLiteralsFirstNeverChangesAMatch(t *testing.T) {
	letters := []string{"a", "b", "ab", "K", "k", "\u212a", "s", "ſ", "é", "É", "İ", "i", " ", "\ufffd"}
	syntax := []string{"|", "*", "+", "?", "{0,2}", "(?i)", "(a|sk)", "(b|)", "(?i:Ks)", "[ab]", "[kK]", ".", `\b`, "^", "$"}
	joined := func(parts []string, most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, most), func(s []string) string { return strings.Join(s, "") })
	}
	sources := joined(append(syntax, letters...), 5).Filter(func(source string) bool {
		_, err := regexp.Compile(source)
		return err == nil
	})
	texts := rapid.SliceOfN(joined(append(letters, "\xff"), 6), 30, 30)
	rapid.Check(t, func(t *rapid.T) {
		p, err := compilePattern(sources.Draw(t, "pattern"))
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range texts.Draw(t, "texts") {
			if want := p.regexp.MatchString(text); p.matches(text) != want {
				t.Fatalf("on %q the pattern itself gives %v", text, want)
			}
		}
	})
}

func TestEverydayPatternsPassOverUnrelatedTextUnrun(t *testing.T) {
	for _, source := range []string{`\brm\s+-rf\b`, `(?i)drop\s+table`, `\b(sudo|doas)\b`, `git push.*(--force|-f)`} {
		p, err := compilePattern(source)
		if err != nil || p.mayMatch("go test ./...") {
			t.Errorf("%s would be run (error: %v)", source, err)
		}
	}
}

func TestPatternsThatShareALongTextStillMatchExactly(t *testing.T) {
	padding := strings.Repeat("some other words ", longText/8)
	sources := []string{`\bsudo\b`, `drop table`, `(?i)drop table`, `(?i)SUDO`, `words s`, `rm`, `(doas|sudo) ls$`, `^ls`}
	// Texts of one length take turns, so that none is mistaken for the last.
	for _, text := range []string{padding + "sudo ls", "sudo ls" + padding, padding + "DROP Table", padding + "ſUDO l", padding + "nothing"} {
		for range 2 * searchesBeforeIndex {
			for _, source := range sources {
				p, err := compilePattern(source)
				if err != nil || p.matches(text) != p.regexp.MatchString(text) {
					t.Fatalf("%s is wrong on a text that ends in %q (error: %v)", source, text[len(text)-10:], err)
				}
			}
		}
	}
}
