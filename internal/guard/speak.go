package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/shell"
)

// speaker judges what a client sends to its server.
type speaker func(*Call, *shell.Command, *invocation)

func speakerOf(f document.Field) speaker {
	return map[string]speaker{
		"sql": (*Call).speakSQL, "code": (*Call).speakCode, "lines": (*Call).speakLines, "http": (*Call).speakHTTP,
	}[f.Choice("sql", "code", "lines", "http")]
}

// texts returns all that a client may take as a statement. A name of a host or a database is none.
func texts(cmd *shell.Command, call *invocation) []string {
	if queries := call.program.queries; queries != "" {
		return append(call.Values(queries), cmd.Input)
	}
	all := slices.Concat(call.Texts(), cmd.Texts, []string{cmd.Input})
	for _, f := range call.Flags {
		if !f.Guessed && f.Value != "" {
			all = append(all, f.Value)
		}
	}
	return all
}

func (c *Call) speakSQL(cmd *shell.Command, call *invocation) {
	all := texts(cmd, call)
	if c.opensScratch(cmd, call) && !slices.ContainsFunc(all, opensAnother) {
		return
	}
	for _, text := range all {
		if strings.ContainsAny(text, " \t\n/") {
			c.sql(text)
		}
	}
}

// opensScratch reports whether a client of database files opens one in memory, or in a temporary or build folder.
func (c *Call) opensScratch(cmd *shell.Command, call *invocation) bool {
	if call.program.name != "sqlite3" || len(call.Words) == 0 {
		return false
	}
	file := call.Words[0].Text
	// Any other first word is a statement, a subcommand or a flag's value.
	if strings.ContainsAny(file, " \t\n"+shell.Unknown) || !strings.ContainsAny(file, "./:") {
		return false
	}
	return file == ":memory:" || c.isDisposable(shell.Resolve(cmd.Dir, file), cmd)
}

func opensAnother(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "attach") || strings.Contains(text, ".open")
}

func (c *Call) speakCode(cmd *shell.Command, call *invocation) {
	for _, text := range texts(cmd, call) {
		if !c.spend(8 * len(text)) {
			return
		}
		calls, err := shell.ScriptCalls(text)
		if c.calls(calls, call); err != nil {
			c.report("shell.unparsed", err.Error())
		}
	}
}

// speakLines takes each line of the input as the client's arguments.
func (c *Call) speakLines(cmd *shell.Command, call *invocation) {
	for line := range strings.Lines(cmd.Input) {
		if !c.spend(statementWork + len(line)) {
			return
		}
		words := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(line, `"`, ""), "'", ""))
		c.match(&invocation{name: call.name, program: call.program, Args: shell.Split(words, ""), text: func() string { return strings.TrimSpace(line) }})
	}
}

const queryCalls shell.Set = "execute executescript executemany exec exec_driver_sql query raw run sql text do prepare statement $executeRawUnsafe"

// calls judges the calls in code as `<call> NAME ARGUMENTS`, and any SQL or request in them.
func (c *Call) calls(calls []shell.Call, from *invocation) {
	for _, call := range calls {
		if from.program.name == "mongosh" {
			c.statement("<mongo>", call.Name, cmp.Or(call.Source, "()"))
		}
		c.statement("<call>", call.Name, cmp.Or(call.Source, "()"))
		switch {
		case len(call.Args) == 0:
		case queryCalls.Has(call.Name):
			c.sql(call.Args[0])
		case call.Name == "delete" && strings.HasPrefix(call.Args[0], "http"):
			c.request("DELETE", call.Args[0])
		}
	}
}

const (
	methods   shell.Set = "GET POST PUT PATCH DELETE HEAD OPTIONS"
	bodyFlags shell.Set = "-d --data --data-raw --data-binary --data-urlencode --json --post-data --body-data -Body"
)

// speakHTTP judges a request as `<http> METHOD HOST PATH`, and its body as SQL or GraphQL.
func (c *Call) speakHTTP(cmd *shell.Command, call *invocation) {
	words := call.Texts()
	method := call.Value("-X --request --method -Method")
	if method == "" && len(words) > 0 && methods.Has(strings.ToUpper(words[0])) {
		method, words = words[0], words[1:]
	}
	bodies := call.Values(bodyFlags)
	for _, field := range call.Values("-f -F") {
		if strings.HasPrefix(field, "query=") {
			bodies = append(bodies, field)
		}
	}
	if method == "" && len(bodies) > 0 {
		method = "POST"
	}
	// Solr takes its deletes as the body of a POST.
	if slices.ContainsFunc(bodies, func(body string) bool { return strings.HasPrefix(body, "<delete>") }) {
		method = "DELETE"
	}
	for _, url := range append(words, call.Values("--url -Uri")...) {
		c.request(cmp.Or(method, "GET"), url)
	}
	for _, body := range bodies {
		if body == "@-" {
			body = cmd.Input
		}
		c.sql(strings.TrimPrefix(body, "query="))
		if _, mutation, ok := strings.Cut(body, "mutation"); ok {
			names := strings.FieldsFunc(mutation, func(r rune) bool { return r > 'z' || !shell.IsNameByte(byte(r)) })
			c.statement("<graphql>", slices.Insert(names, 0, "mutation")...)
		}
	}
}

func (c *Call) request(method, url string) {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	url, query, _ := strings.Cut(url, "?")
	host, rest, _ := strings.Cut(url, "/")
	c.statement("<http>", strings.ToUpper(method), host[strings.LastIndexByte(host, '@')+1:], "/"+strings.TrimSuffix(rest, "/"))
	if statement, ok := strings.CutPrefix(query, "query="); ok {
		c.sql(strings.NewReplacer("+", " ", "%20", " ").Replace(statement))
	}
}
