package scrub_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/scrub"
)

// filler makes the body of a secret at run time, so that no scanner finds one in this file.
func filler(n int) string { return strings.Repeat("Q7X2", n)[:n] }

var token = "ghp_" + filler(36)

func TestSecretsAreMaskedAndTheirSurroundingsKept(t *testing.T) {
	const pem = "PRIVATE KEY-----"
	for name, c := range map[string]struct{ before, secret, after string }{
		"GitHub":           {"use ", token, " here"},
		"AWS":              {"id=", "AKIA" + filler(16), "."},
		"model key":        {"", "sk-" + filler(40), ""},
		"Slack":            {"(", "xoxb-" + filler(30), ")"},
		"JWT":              {"", "eyJ" + filler(20) + ".eyJ" + filler(30) + "." + filler(40), " ok"},
		"long JWT":         {"", "eyJ" + filler(20) + ".eyJ" + filler(2000) + "." + filler(40), " ok"},
		"private key":      {"-----BEGIN RSA " + pem, strings.Repeat("\n"+filler(64), 50) + "\n", "-----END RSA " + pem},
		"URL":              {"postgres://ann:", filler(9), "@db/app"},
		"bearer":           {"Authorization: Bearer ", filler(24), "\n"},
		"basic":            {"Authorization: Basic ", filler(11) + "=", "\n"},
		"variable":         {"DB_PASSWORD=", filler(8), " make"},
		"quoted phrase":    {`password: "`, "two " + filler(4) + "; more", `" next`},
		"JSON inside JSON": {`{\"api_key\": \"`, filler(12), `\"}`},
		"after an escape":  {`line\n`, token, `\n`},
	} {
		t.Run(name, func(t *testing.T) {
			s, want := scrub.New(), c.before+scrub.Mask+c.after
			if got := s.Text(c.before + c.secret + c.after); got != want {
				t.Errorf("got %q; want %q", got, want)
			}
			if again := s.Text(want); again != want {
				t.Errorf("a second pass gives %q", again)
			}
		})
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"", "x", "https://example.com:8080/a@b", "the token is missing", "TOKEN=$GITHUB_TOKEN", "max_tokens: 100000",
		"a task-list-with-a-very-long-name-indeed", "if token == something {", "Asia is large", "short",
	} {
		if got := scrub.New("short").Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestKnownValuesAreMaskedWhereverTheyOverlap(t *testing.T) {
	s := scrub.New("abcdefgh").With("efghijkl", "two\nlines \"x\"")
	for text, want := range map[string]string{
		"1abcdefgh2abcdefgh": "1[scrubbed]2[scrubbed]",
		"abcdefghijkl.":      "[scrubbed].",
		`two\nlines \"x\"`:   "[scrubbed]",
	} {
		if got := s.Text(text); got != want {
			t.Errorf("%q became %q; want %q", text, got, want)
		}
	}
}

func TestACutAnywhereLeavesNoPartOfASecretOrACharacter(t *testing.T) {
	known := filler(6) + " " + filler(6)
	s, text := scrub.New(known), "žluť "+token+" a "+known+" kůň"
	for limit := range len(text) {
		got, changes := s.TextWithin(text, limit)
		if strings.ContainsAny(got, "gQ7X2") || !utf8.ValidString(got) || !strings.HasSuffix(got, scrub.CutMark) {
			t.Errorf("at %d: %q", limit, got)
		}
		if want := (scrub.Changes{Cut: true, Masked: strings.Contains(got, scrub.Mask)}); changes != want {
			t.Errorf("at %d: %q with changes %+v", limit, got, changes)
		}
	}
}

func TestJSONKeepsItsShape(t *testing.T) {
	for data, want := range map[hook.JSON]hook.JSON{
		``: ``,
		`{ "id": 12345678901234567890, "a": [true, null, "\u00e9\\"] }`: `{"id":12345678901234567890,"a":[true,null,"\u00e9\\"]}`,
		`{"dbPassword": "x", "API-KEY": "y", "token": ""}`:              `{"dbPassword":"[scrubbed]","API-KEY":"[scrubbed]","token":""}`,
		`["password", "x"]`:                      `["password","x"]`,
		hook.JSON(`["\u0067` + token[1:] + `"]`): `["[scrubbed]"]`,
		hook.JSON(`{"cut short": "` + token):     `"{\"cut short\": \"[scrubbed]"`,
	} {
		if got := scrub.New().JSON(data); got != want {
			t.Errorf("%s became %s; want %s", data, got, want)
		}
	}
}

func TestCutJSONIsValidAndSmall(t *testing.T) {
	members := []string{`1`, `[]`, `{"a":[{"b":"\\\""}]}`, `"` + token + `"`, `"` + strings.Repeat("é", 900) + `"`}
	rapid.Check(t, func(t *rapid.T) {
		list := strings.Join(rapid.SliceOfN(rapid.SampledFrom(members), 1, 9).Draw(t, "members"), ",")
		data := `{"list":[` + strings.Repeat(list+",", 10_000/len(list)+20) + `0]}`
		limit := rapid.IntRange(0, 1000).Draw(t, "limit")
		got, changes := scrub.New().JSONWithin(hook.JSON(data), limit)
		if !gjson.Valid(string(got)) || len(got) > limit+6000 || changes == (scrub.Changes{}) {
			t.Fatalf("%d bytes, %+v: %s", len(got), changes, got)
		}
	})
}

// A scan that was quadratic on any of these would not finish.
func TestTextFullOfNearMissesIsScannedToItsEnd(t *testing.T) {
	for _, miss := range []string{"token ", "://a:", "-eyJ", "-----BEGIN ", `\`} {
		text := strings.Repeat(miss, 256<<10/len(miss)) + " " + token
		if got := scrub.New().JSON(hook.Text(text)); !strings.HasSuffix(got.Text(), " "+scrub.Mask) {
			t.Errorf("the secret after many %q is not masked", miss)
		}
	}
}

func BenchmarkText(b *testing.B) {
	s, text := scrub.New(filler(20)), strings.Repeat("func (s *Server) handle(token string) error { // as it passes\n", 16<<10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Text(text)
	}
}
