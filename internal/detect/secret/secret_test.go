package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenter/tenter/internal/detect"
	"github.com/tenter/tenter/internal/detect/secret"
)

// Secrets are made at run time, so that no scanner finds one in this file.
func random(alphabet string, n int) string {
	source, out := rand.New(rand.NewPCG(uint64(n), 7)), make([]byte, n)
	for i := range out {
		out[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(out)
}

func alnum(n int) string {
	return random("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", n)
}
func hexDigits(n int) string { return random("0123456789abcdef", n) }
func encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

const pem = "PRIVATE KEY-----"

var (
	token   = "ghp_" + alnum(36)
	human   = "hunter2" + "-horse"
	word    = "sword" + "fish"
	keyHead = "-----BEGIN RSA " + pem + strings.Repeat("\n"+alnum(64), 3)
	key     = keyHead + "\n" + alnum(10) + "==\n-----END RSA " + pem
	wrapped = encode(strings.Repeat("x ", 20) + token + " and the rest")
)

// masked is text with a label in place of each secret.
func masked(text string) string {
	var out strings.Builder
	done := 0
	for _, s := range secret.Find(text) {
		if !s.TestValue {
			out.WriteString(text[done:s.Start] + "[REDACTED:" + s.Kind + "]")
			done = s.End
		}
	}
	return out.String() + text[done:]
}

// leaks have a § where their secret goes.
var leaks = []struct{ text, secret, kind string }{
	{"use § here", token, "github-pat"},
	{"§ # gitleaks:allow", token, "github-pat"},
	{"(§)", "glpat-" + alnum(40), "gitlab-pat"},
	{"id\n§\n", "AKIA" + random("ABCDEFGHIJKLMNOP234567", 16), "aws-access-token"},
	{"a\n§\nb", key, "private-key"},
	{"§\n$ ls", keyHead, "private-key"},
	{"§", keyHead + "\n" + alnum(9), "private-key"},
	{"DB_PASSWORD=§\nPORT=80", human, "password"},
	{"A=1\r\nDB_PASS=§\r\n", word, "password"},
	{"export PGPASSWORD='§'; psql", "two " + word, "password"},
	{"SSHPASS=§ sshpass -e ssh h", human, "password"},
	{"SMTP_PASSWORD=§\n", "p4$$(w;rd&" + "!x", "password"},
	{"ADMIN_PASSWORD=§\n", "$uper" + "Man99", "password"},
	{"ADMIN_PASSWORD=§\n", "j.doe" + "1984", "password"},
	{"ADMIN_PASSWORD=§\n", "Tiger(" + "99!x", "password"},
	{"     3\tDB_PASSWORD=§\n", human, "password"},
	{".env:3:MYSQL_PWD=§\n", human, "password"},
	{"db:\n  password: §\n", word, "password"},
	{"db:\n  password: § # old\n", human, "password"},
	{"  POSTGRES_PASSWORD: §\n", word, "password"},
	{"spring.datasource.password=§\n", word, "password"},
	{"[client]\npassword = §\n", human, "password"},
	{`{"user": "u1", "password": "§"}`, human, "password"},
	{`{"user": "u1", "pass": "§"}`, human, "password"},
	{`connect(password="§")`, human, "password"},
	{"host=db password=§ dbname=app", human, "password"},
	{"<password>§</password>", human, "password"},
	{"Server=db;User Id=sa;Password=§;Encrypt=true", word, "password"},
	{"Driver={x};Uid=sa;Pwd=§;", human, "password"},
	{"jdbc:mysql://db/app?user=u&password=§&ssl=true", word, "password"},
	{"AWS_SECRET_ACCESS_KEY=§\n", "/" + alnum(20) + "/" + alnum(18), "named-secret"},
	{"JWT_SECRET=§\n", "keyboard" + "cat", "named-secret"},
	{`client_secret: "§"`, human, "named-secret"},
	{"DefaultEndpointsProtocol=https;AccountKey=§;EndpointSuffix=core", alnum(40) + "+/" + alnum(44) + "==", "generic-api-key"},
	{"postgres://app:§@db:5432/app", word, "url-password"},
	{"redis://:§@cache", "a@b#" + human, "url-password"},
	{"app:§@tcp(db:3306)/app", human, "url-password"},
	{"> Authorization: Bearer §\n", alnum(30), "authorization-header"},
	{"Authorization: Basic §\n", encode("u1:" + word), "authorization-header"},
	{"mysql -u root -p§ app", human, "command-password"},
	{"az login --password § --tenant t", human, "command-password"},
	{"curl -u admin:§ https://h", human, "curl-auth-user"},
	{"CREATE USER app WITH PASSWORD '§';", word, "sql-password"},
	{"apiVersion: v1\ndata:\n  db: §\nkind: Secret\nmetadata:\n  name: database\n", encode(word), "kubernetes-secret"},
	{"{\n  \"data\": {\n    \"db\": \"§\"\n  },\n  \"kind\": \"Secret\"\n}", encode(word), "kubernetes-secret"},
	{"$ cat -n\n     1\tkind: Secret\n     2\tstringData:\n     3\t  db: §\n     4\t---\n     5\tdata:\n     6\t  a: plain\n", word, "kubernetes-secret"},
	{"a: b\nkind: Secret\ndata:\n  db: |\n    §\ntype: Opaque\n", encode(word), "kubernetes-secret"},
	{`{"apiVersion":"v1","data":{"db":"§"},"kind":"Secret"}`, encode(word), "kubernetes-secret"},
	{"DB_PASSWORD=§\n", "it's" + human, "password"},
	{"- name: DB_PASSWORD\n  value: §\n", word, "password"},
	{"PASSWORD=§ run", strings.Repeat(human+"!", 30), "password"},
	{"GET /?pass=1&password=§&x=1", word, "password"},
	{"§", strings.TrimPrefix(key, "-----BEGIN RSA "+pem+"\n"), "private-key"},
	{"§\n$ ls", strings.ReplaceAll(keyHead, "\n", "\nid_rsa:2:"), "private-key"},
	{"     1→apiVersion: v1\n     2→data:\n     3→  db: §\n     4→kind: Secret\n", encode(word), "kubernetes-secret"},
	{"     8→- name: DB_PASSWORD\n     9→  value: §\n", word, "password"},
	{"ADMIN_PW=§\n", human, "password"},
	{`{"password":"§"}`, "k2!Rb7%s" + "Q4^xT9", "password"},
	{"DB_PASSWORD='§'\n", "{k2!Rb7" + "Q4^xT9", "password"},
	{"DB_PASSWORD=§\n", "k(hcFd!6J" + "g[Iu>Z2", "password"},
	{"DB_PASSWORD=§\n", "$nT+lJ2W" + "a15tYy", "password"},
	{"aws_session_token = §\n", alnum(90) + "xXxadmin" + alnum(300), "named-secret"},
	{"machine h login u1 password §\n", human, "password"},
	{"ENV DB_PASSWORD §\n", human, "password"},
	{"requirepass §\r\n", human, "password"},
	{"The password is §, so log in", human, "password"},
	{"# prod\ndb:5432:orders:app:§\n", word, "password"},
	{"jdbc:oracle:thin:app/§@db:1521/x", word, "url-password"},
	{"https://§@git.corp.io/a", alnum(52), "url-password"},
	{"sqlcmd -U sa -P § -Q x", human, "command-password"},
	{"{\n \"name\": \"API_TOKEN\",\n \"slotSetting\": false,\n \"value\": \"§\"\n}", human, "named-secret"},
	{`<property name="password" value="§"/>`, human, "named-secret"},
	{`{"Name": "/a/b", "Type": "SecureString", "Value": "§"}`, word, "marked-secret"},
	{`{"out": {"sensitive": true, "type": "string", "value": "§"}}`, word, "marked-secret"},
	{`{"out": {"value": "§", "type": "string", "sensitive": true}}`, word, "marked-secret"},
	{`{"type": "random_password", "instances": [{"attributes": {"length": 9, "result": "§"}}]}`, "(" + word, "marked-secret"},
	{`{"id": "https://v.vault.azure.net/secrets/a/1", "name": "a", "tags": {}, "value": "§"}`, word, "marked-secret"},
	{`{"primaryKey": "§"}`, alnum(43) + "=", "azure-key"},
	{"https://h/c?sv=2022-11-02&sig=§&sp=r", alnum(43) + "%3D", "azure-sas"},
	{"Cookie: theme=dark; sessionid=§; a=b", alnum(32), "session-cookie"},
	{"§\n", "ya29." + alnum(90), "google-oauth-token"},
	{"signed with §", "whsec_" + alnum(32), "webhook-secret"},
	{"blob: § end", encode("the key is " + token), "github-pat"},
	{"§\n", wrapped[:76] + "\n" + wrapped[76:], "github-pat"},
	{"GET /?q=a%20§%20b", strings.Replace(token, "_", "%5F", 1), "github-pat"},
}

func TestASecretIsCoveredWholeAndOnlyOnce(t *testing.T) {
	for _, leak := range leaks {
		text := strings.Replace(leak.text, "§", leak.secret, 1)
		want := strings.Replace(leak.text, "§", "[REDACTED:"+leak.kind+"]", 1)
		if got := masked(text); got != want {
			t.Errorf("%q became %q; want %q", text, got, want)
		}
		for _, done := range []string{want, strings.Replace(leak.text, "§", "************", 1)} {
			if again := masked(done); again != done {
				t.Errorf("%q became %q", done, again)
			}
		}
	}
}

func TestSecretsAreFoundInsideAJSONString(t *testing.T) {
	for _, leak := range leaks {
		quoted, _ := json.Marshal(strings.Replace(leak.text, "§", leak.secret, 1))
		var got string
		if err := json.Unmarshal([]byte(masked(string(quoted))), &got); err != nil {
			t.Errorf("%s: %v", quoted, err)
		}
		if want := strings.Replace(leak.text, "§", "[REDACTED:"+leak.kind+"]", 1); got != want {
			t.Errorf("%s became %q; want %q", quoted, got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"commit " + hexDigits(40) + "\n\n    Update sourcegraph/conc\n",
		"github.com/acme/auth v1.2.3 h1:" + alnum(43) + "=",
		`"integrity": "sha512-` + alnum(86) + `=="`,
		`{"NextToken": "` + alnum(60) + `", "KeyId": "` + hexDigits(32) + `"}`,
		"uid: 3f2b8c1e-9d4a-4e7b-8a21-5c6d7e8f9a0b\nsecretName: web-tls-2024\nsecret: web-tls-2024",
		"default-token-x7k2p   kubernetes.io/service-account-token   3   12d",
		"DB_PASSWORD=${DB_PASSWORD}\nTOKEN=$GITHUB_TOKEN\nPASSWORD=<password>\nSECRET=\nAPI_KEY=your-key-here",
		"PASSWORD=$(cat /run/secrets/db)\nPASSWORD_FILE=/run/secrets/db\nPWD=/srv/app\nMAX_TOKENS=100000",
		"password: {{ .Values.password }}\npassword: ${{ secrets.DB }}\npassword: !vault |\nid-token: write",
		"password = os.environ['PW']\npassword = args.password\nconnect(password=db_password)\nPASSWORD=get_password()",
		"\tPassword: cfg.Password,\n\tpassword := sha256sum\n  password: string;\n  password: string\n",
		`{"password": "Password", "bad_password": "Wrong password, try again"}`,
		"--- PASS: TestServer2 (0.01s)\nPASS: test_one.py\nbypass=always1\nproxy_pass=backend:8080",
		"https://example.com:8080/a@b postgres://user:password@localhost ssh://git@host:22/x https://u:${PW}@h",
		"docker run -u 1000:1000 app; docker login --password-stdin; mysql -p database; use --password to set it",
		"kind: ConfigMap\ndata:\n  mode: production\n---\nkind: Secret\nmetadata:\n  name: database\n",
		`const begin = "-----BEGIN ` + pem + `";` + strings.Repeat(" // and so on", 9) + `const end = "-----END ` + pem + `"`,
		"\t\"NewDecapsulationKey512\",\n\t\"NewDecapsulationKey768\",\n",
		`{"key":"order-9e3779b1"} {"Key": "` + hexDigits(32) + `.png"} {"parse-passwd": "^1.0.0"}`,
		`"src/auth.ts": "` + hexDigits(64) + "\"\nchecksum/secret: " + hexDigits(64) + "\nENV GPG_KEY=" + hexDigits(40),
		"postgres://postgres:postgres@localhost/test\nPOSTGRES_PASSWORD: postgres\n",
		"\tpassword uint256\n\tPassword *x509.Secret\nthe password is Base64-encoded\npassword VARCHAR(255)\n",
		"arn:aws:logs:*:*:log-group:production\nmain.go:5432:case a:b:return\n",
		`{"name": "NextToken", "value": "` + alnum(30) + `"} <input type="password" value="{{pw}}"> password: "%s:%s"`,
		"config.PrivateKey = testRSA2048PrivateKey\n",
		"AWS_ACCESS_KEY_ID=AKIA" + "IOSFODNN7EXAMPLE\nAWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY\n",
	} {
		if got := masked(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSpansAreOrderedAndWithinAnyText(t *testing.T) {
	parts := []string{"\n", " ", `"`, "'", `\`, `\n`, "%3D", "=", ":", "é", "\xff", token, human, key, wrapped}
	for _, leak := range leaks {
		parts = append(parts, strings.Split(leak.text, "§")...)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 30).Draw(t, "parts"), "")
		checkSpans(t, text)
	})
}

func checkSpans(t interface{ Fatalf(string, ...any) }, text string) {
	for _, find := range []func(string) []detect.Span{secret.Find, secret.Suspect} {
		done := 0
		for _, s := range find(text) {
			if s.Start < done || s.End <= s.Start || s.End > len(text) {
				t.Fatalf("%+v after %d in %q", s, done, text)
			}
			done = s.End
		}
	}
}

var hostile = []string{
	"key", "token ", "password=", "password=a", `password="`, "PASSWORD=$", "secret:", "key=a", "curl ", "curl -H \r\n", "curl -u a", "://a:", "-eyJ",
	"-----BEGIN ", "-----BEGIN " + pem, "-----BEGIN " + pem + `",`, `\`, "%25", "\n" + alnum(32), "kind: Secret\n", " kind: Secret\n", `"kind": "Secret" `, "mysql ", "xoxb-", "xapp-1-",
	"A", "QUFB", "=", "ops_eyJ", `<add key="Password" value="`, "--token ", "-u a:", "facebook 1",
	"\n-----END " + pem, `"random_password",`, "password a1", "sid=", ":*:", `token",`, "ya29.", token, "\\n" + token,
}

// A scan that was quadratic on any of these would not finish.
func TestHostileTextIsScannedToItsEnd(t *testing.T) {
	for _, unit := range hostile {
		text := strings.Repeat(unit, 1<<20/len(unit)) + "\n" + token
		if spans := secret.Find(text); len(spans) == 0 || spans[len(spans)-1].End != len(text) {
			t.Errorf("the secret after many %q is not found", unit)
		}
	}
}

// goSource returns the files of Go's own source tree, test data aside.
func goSource(t testing.TB) map[string]string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	tree, files := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src")), map[string]string{}
	err = fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.Type().IsRegular():
			data, err := fs.ReadFile(tree, path)
			files[path] = string(data)
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestGoSourceIsLeftNearlyAlone(t *testing.T) {
	var changed []string
	files := goSource(t)
	for path, text := range files {
		if masked(text) != text {
			changed = append(changed, path)
		}
	}
	t.Logf("%d of %d files change: %v", len(changed), len(files), changed)
	if len(changed)*1000 >= len(files) {
		t.Error("that is not under 0.1%")
	}
}

func BenchmarkGoSource(b *testing.B) {
	files, size := goSource(b), 0
	for _, text := range files {
		size += len(text)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, text := range files {
			secret.Find(text)
		}
	}
}

func benchmark(b *testing.B, name, text string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			secret.Find(text)
		}
	})
}

func BenchmarkOrdinary(b *testing.B) {
	benchmark(b, "small", "git commit -m 'Read the token from the environment' && go test ./internal/auth/... -run TestLogin -v")
	for name, line := range map[string]string{
		"log":       "2026-01-04T12:00:01Z INFO auth: GET /api/v1/users?q=a%%20b status=200 request_id=%.32[1]s token_type=bearer\n",
		"prose":     "The API needs a key, and the auth token gives access to the secret; they pass a password.%.0[1]s\n",
		"keywords":  "key token api auth secret password access %.0[1]s",
		"JSON":      `{"key":"setting_%.4[1]s","author":"user-%.8[1]s","apiVersion":"v1","token_count":12,"id":"%[1]s"},`,
		"escaped":   `{\"name\":\"item\",\"key\":\"color\",\"text\":\"one line\\nand another\",\"id\":\"%.12[1]s\"},`,
		"minified":  `function(e,t){var n=e.key,r=t.token;return{key:n,auth:r.api(e),password:t.password||""}}%.0[1]s;`,
		"CSV":       "1042,api,%.16[1]s,2026-01-04,access granted,19.99\n",
		"lock":      "github.com/sourcegraph/oauth2 v0.3.0 h1:%[2]s=\n",
		"base64":    "%[2]s",
		"curl":      "curl -sS -X POST https://example.com/api/items/%.8[1]s -H 'Accept: text/plain'\n",
		"with keys": "API_TOKEN=%[2]s\nDB_PASSWORD=%.9[1]s\nPORT=8080\n",
	} {
		var text strings.Builder
		for i := 0; text.Len() < 1<<20; i++ {
			fmt.Fprintf(&text, line, hexDigits(40 + i%500)[:40], alnum(43 + i%500)[:43])
		}
		benchmark(b, name, text.String())
	}
	benchmark(b, "text in base64", encode(strings.Repeat("It was a bright cold day, and the tests were passing.\n", 16<<10)))
}

func BenchmarkHostile(b *testing.B) {
	for i, unit := range hostile {
		benchmark(b, fmt.Sprintf("%d %.16q", i, unit), strings.Repeat(unit, 4<<20/len(unit)))
	}
}
