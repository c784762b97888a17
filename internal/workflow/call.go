package workflow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenter/tenter/internal/config/document"
	"github.com/tenter/tenter/internal/expr"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

const maxCallSeconds = 300

// call is an http step. Its origin is fixed when it is read.
type call struct {
	fixed          service.Request
	path           template
	query, headers object
	body           value
	timeout        time.Duration
	as             string
}

type callReader struct {
	*reader
	*call
}

var callKeys = document.Keys[callReader]{
	{Name: "url", Read: func(c callReader, f document.Field) { c.fixed.URL = service.ReadURL(f, false) }},
	{Name: "connection", Read: func(c callReader, f document.Field) {
		c.fixed.Connection = f.Trimmed()
		c.need(f, connection(c.fixed.Connection))
	}},
	{Name: "method", Read: func(c callReader, f document.Field) {
		c.fixed.Method = f.Choice(http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete)
	}},
	{Name: "path", Read: readPath},
	{Name: "query", Read: readQuery},
	{Name: "headers", Read: readHeaders},
	{Name: "body", Read: func(c callReader, f document.Field) { c.body = c.data(f) }},
	{Name: "timeout", Read: func(c callReader, f document.Field) {
		c.timeout = time.Duration(f.Int(1, maxCallSeconds)) * time.Second
	}},
	{Name: "allowStatus", Read: func(c callReader, f document.Field) {
		for _, status := range f.Items() {
			c.fixed.AllowStatus = append(c.fixed.AllowStatus, status.Int(200, 599))
		}
	}},
}

func readCall(r *reader, entry document.Field) action {
	c, f := &call{}, entry.Get("http")
	c.fixed.Method = http.MethodGet
	if f.Get("body").IsSet() {
		c.fixed.Method = http.MethodPost
	}
	// A value that is no map may be a URL with a secret, which a finding would quote.
	if f.IsMap() {
		callKeys.ReadMap(callReader{r, c}, f)
	}
	if c.fixed.URL == "" && c.fixed.Connection == "" {
		f.Fail("an http step needs url or connection", "Add one of them under http.")
	}
	if as := entry.Get("as"); as.IsSet() {
		c.as = r.define(as, as.Trimmed())
	}
	return c
}

// escapedPath is what Go sends as written. With any other character it would
// escape the path afresh, and turn a value's %2F back into a slash.
var escapedPath = regexp.MustCompile(`^([\w.~!$&'()*+,;=:@/-]|%[[:xdigit:]]{2})*$`)

func readPath(c callReader, f document.Field) {
	c.path = c.template(f)
	if slices.ContainsFunc(c.path, func(p piece) bool { return !escapedPath.MatchString(p.text) }) {
		f.Fail(f.Path+" holds a character that a URL's path cannot", "Put what follows ? under query, and write %20 for a space.")
	}
}

func readQuery(c callReader, f document.Field) {
	c.query, c.fixed.Written = c.object(f), url.Values{}
	for _, m := range c.query {
		if fixed, ok := m.value.(constant); ok {
			c.fixed.Written.Add(m.name, inText(hook.JSON(fixed)))
		}
	}
}

// readHeaders keeps fixed values with the address, where a credential among them is masked.
func readHeaders(c callReader, f document.Field) {
	c.fixed.Headers = map[string]string{}
	for _, m := range c.object(f) {
		service.CheckHeader(f, m.name)
		if fixed, ok := m.value.(constant); ok {
			c.fixed.Headers[m.name] = inText(hook.JSON(fixed))
		} else {
			c.headers = append(c.headers, m)
		}
	}
}

func (c *call) do(ctx context.Context, r *run) (string, error) {
	request, err := c.request(ctx, r.vars)
	if err != nil {
		return "", err
	}
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("it did not answer within %g s", c.timeout.Seconds()))
		defer cancel()
	}
	reply, err := r.client.Do(ctx, request)
	if err != nil {
		return "", err
	}
	body := hook.JSON(reply.Body)
	if !reply.IsJSON {
		body = hook.Text(reply.Body)
	}
	r.vars.Set(c.as, enclose("{", hook.AppendMember(hook.AppendMember(nil, "status", reply.Status), "body", body), "}"))
	return reply.Note, nil
}

func (c *call) request(ctx context.Context, vars *expr.Vars) (request service.Request, err error) {
	request = c.fixed
	if request.Path, err = c.path.fill(ctx, vars, pathSegment); err != nil {
		return request, fmt.Errorf("path: %w", err)
	}
	if request.Query, err = c.query.texts(ctx, vars); err != nil {
		return request, fmt.Errorf("query: %w", err)
	}
	if request.Header, err = c.headers.texts(ctx, vars); err != nil {
		return request, fmt.Errorf("headers: %w", err)
	}
	if c.body != nil {
		request.Body, err = c.body.Eval(ctx, vars)
	}
	return request, err
}

// pathSegment refuses what would name another resource, even to a service that unescapes too early.
func pathSegment(v hook.JSON) (string, error) {
	text, err := plain(v)
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	if err == nil && (len(parts) == 0 || slices.Contains(parts, ".") || slices.Contains(parts, "..")) {
		err = errors.New(`a value in it is empty, or has a part that is "." or ".."`)
	}
	return url.PathEscape(text), err
}

// texts gives a name once for each item of a list, and leaves out null.
func (o object) texts(ctx context.Context, vars *expr.Vars) (map[string][]string, error) {
	texts := map[string][]string{}
	for _, m := range o {
		v, err := m.value.Eval(ctx, vars)
		if err != nil {
			return nil, err
		}
		for _, item := range gjson.Parse(string(v)).Array() {
			text, err := plain(hook.JSON(item.Raw))
			if err != nil {
				return nil, err
			}
			texts[m.name] = append(texts[m.name], text)
		}
	}
	return texts, nil
}
