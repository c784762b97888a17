package hookfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/workflow"
	"github.com/tenter/tenter/internal/workflow/service"
)

var workflowKeys = document.Keys[*draft]{
	{Name: "workflow", Read: func(d *draft, f document.Field) { d.Workflow = strings.TrimSpace(f.Raw()) }},
}

func finishWorkflow(d *draft) {
	if name := d.entry.Get("workflow"); name.IsBlank() {
		name.Fail("a workflow hook needs workflow", "Add workflow: with the name of a kind: Workflow document.")
	}
}

var httpKeys = document.Keys[*draft]{
	{Name: "url", Read: func(d *draft, f document.Field) {
		d.Endpoint.URL = service.ReadURL(f, !d.entry.Get("connection").IsBlank())
	}},
	{Name: "connection", Read: func(d *draft, f document.Field) { d.Endpoint.Connection = strings.TrimSpace(f.Raw()) }},
	{Name: "headers", Read: readHeaders},
}

func readHeaders(d *draft, f document.Field) {
	if !f.IsMap() {
		f.Fail("headers must be a map", "Write each as NAME: VALUE, on a line of its own.")
		return
	}
	d.Endpoint.Headers = map[string]string{}
	for _, header := range f.Members() {
		value := header.Trimmed()
		if strings.Contains(value, "${") || strings.ContainsFunc(value, unicode.IsControl) {
			header.Fail(header.Path+" must be one line of fixed text", "For a credential use a connection, and for an expression a workflow.")
		}
		d.Endpoint.Headers[service.CheckHeader(header, header.Key)] = value
	}
}

func finishHTTP(d *draft) {
	if d.Endpoint.URL == "" && d.Endpoint.Connection == "" {
		d.entry.Get("url").Fail("an http hook needs url or connection", "Add url: with the address to post to.")
	}
}

func fitsWorkflow(e envelope) bool { return e.wrapped && e.body.Get("steps").Written() }
func fitsConnection(e envelope) bool {
	return e.wrapped && e.body.Get("baseURL", "baseURLEnv").Written()
}

func (f *file) readWorkflow(e envelope) {
	w := &workflow.Workflow{Name: e.name.Peek(), File: f.path, Line: e.name.Line}
	w.Description = e.root.Get("metadata").Get("description").Peek()
	readDefinition(e, w)
	f.Workflows = append(f.Workflows, w)
}

func (f *file) readConnection(e envelope) {
	c := &service.Connection{Name: e.name.Peek(), File: f.path, Line: e.name.Line}
	readDefinition(e, c)
	f.Connections = append(f.Connections, c)
}

// definition is a document that others refer to by its name.
type definition interface {
	Read(document.Field) bool
	Keys() []string
	Finish(body document.Field)
}

func readDefinition(e envelope, d definition) {
	if e.name.Peek() == "" {
		e.name.Fail("the document has no name", "Add metadata: {name: NAME}.")
	}
	for _, field := range e.outside() {
		switch {
		case field.Name == "description":
			d.Read(field)
		case slices.Contains(d.Keys(), field.Name):
			field.Fail(field.Key+" stands outside "+e.body.Key, "Indent it under "+e.body.Key+".")
		case !refuseStrayHooks(field, "the hooks map of another document"):
			ignore(field)
		}
	}
	for _, field := range e.body.Fields() {
		if !d.Read(field) && !holdsAnchors(field) && !slices.Contains(envelopeKeys, field.Name) {
			field.FailUnknown("key", d.Keys())
		}
	}
	d.Finish(e.body)
}
