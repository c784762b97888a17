package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tenter/tenter/internal/detect"
	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/workflow/service"
)

// rateLimitPauses come before each further try of a request that met the rate limit.
var rateLimitPauses = []time.Duration{500 * time.Millisecond, 2 * time.Second, 5 * time.Second}

type azureDocument struct {
	ID       string `json:"id"`
	Text     string `json:"text"`
	Language string `json:"language"`
}

// azureReply has pointers where a missing list must not pass for an empty one.
type azureReply struct {
	Documents []azureResult `json:"documents"`
	Errors    *[]struct {
		Error azureNotice `json:"error"`
	} `json:"errors"`
}

type azureResult struct {
	ID           string         `json:"id"`
	RedactedText string         `json:"redactedText"`
	Warnings     *[]azureNotice `json:"warnings"`
	Entities     []struct {
		Text     string `json:"text"`
		Category string `json:"category"`
		Offset   int    `json:"offset"`
		Length   int    `json:"length"`
	} `json:"entities"`
}

// azureNotice leaves out the message, which can quote the text.
type azureNotice struct {
	Code string `json:"code"`
}

// ask makes one request of Text Analytics v3.1. A 200 alone does not show that any text was looked at.
func (r *Redactor) ask(ctx context.Context, client service.Client, pieces []piece) ([]detect.Span, error) {
	body, err := post(ctx, client, r.request(pieces))
	if err != nil {
		return nil, err
	}
	var reply azureReply
	switch err := json.Unmarshal([]byte(body), &reply); {
	case err != nil || reply.Errors == nil:
		return nil, errors.New("its reply is not that of Text Analytics v3.1")
	case len(*reply.Errors) > 0:
		return nil, fmt.Errorf("it refused a document, with the code %.40q", (*reply.Errors)[0].Error.Code)
	case len(reply.Documents) != len(pieces):
		return nil, fmt.Errorf("it answered for %d documents, not %d", len(reply.Documents), len(pieces))
	}
	var spans []detect.Span
	for i, p := range pieces {
		j := slices.IndexFunc(reply.Documents, func(d azureResult) bool { return d.ID == documentID(i) })
		if j < 0 {
			return nil, errors.New("it answered for another document than it was sent")
		}
		more, err := reply.Documents[j].spans(p)
		if err != nil {
			return nil, err
		}
		spans = append(spans, more...)
	}
	return spans, nil
}

func documentID(i int) string { return strconv.Itoa(i + 1) }

func (r *Redactor) request(pieces []piece) service.Request {
	documents := make([]azureDocument, len(pieces))
	for i, p := range pieces {
		documents[i] = azureDocument{documentID(i), p.text, cmp.Or(r.Language, "en")}
	}
	return service.Request{
		Endpoint: hook.Endpoint{Connection: r.Connection},
		Method:   http.MethodPost,
		Path:     "/text/analytics/v3.1/entities/recognition/pii",
		Query: url.Values{
			"loggingOptOut": {"true"}, "stringIndexType": {"UnicodeCodePoint"}, "piiCategories": {strings.Join(r.remote, ",")},
		},
		Body: hook.JSON(hook.Marshal(map[string]any{"documents": documents})),
	}
}

func post(ctx context.Context, client service.Client, request service.Request) (string, error) {
	for _, pause := range rateLimitPauses {
		request.AllowStatus = []int{http.StatusTooManyRequests}
		reply, err := client.Do(ctx, request)
		if err != nil || reply.Status != http.StatusTooManyRequests {
			return reply.Body, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	request.AllowStatus = nil
	reply, err := client.Do(ctx, request)
	return reply.Body, err
}

// spans covers each entity, and whatever else the service masked.
func (d *azureResult) spans(p piece) ([]detect.Span, error) {
	switch {
	case d.RedactedText == "" || d.Warnings == nil:
		return nil, errors.New("it gave a document no redactedText, or no warnings")
	case len(*d.Warnings) > 0:
		return nil, fmt.Errorf("it warned of a document, with the code %.40q", (*d.Warnings)[0].Code)
	}
	var at []int
	for i := range p.text {
		at = append(at, p.start+i)
	}
	at = append(at, p.start+len(p.text))
	sent, masked := []rune(p.text), []rune(d.RedactedText)

	var spans []detect.Span
	for _, e := range d.Entities {
		if e.Offset < 0 || e.Length < 0 || e.Length > len(sent)-e.Offset || string(sent[e.Offset:e.Offset+e.Length]) != e.Text {
			return nil, errors.New("it found a value that is not where it says")
		}
		spans = append(spans, detect.Span{Start: at[e.Offset], End: at[e.Offset+e.Length], Kind: kindOf(e.Category)})
	}
	if len(masked) != len(sent) {
		if len(spans) == 0 {
			return nil, errors.New("its redactedText is not the text that it was sent")
		}
		return spans, nil
	}
	for i := 0; i < len(sent); i++ {
		first := i
		for i < len(sent) && sent[i] != masked[i] {
			i++
		}
		if i > first {
			spans = append(spans, detect.Span{Start: at[first], End: at[i], Kind: kindOf("")})
		}
	}
	return spans, nil
}

func kindOf(azureCategory string) string {
	for _, c := range categories {
		if c.azure == azureCategory && c.azure != "" {
			return c.kind
		}
	}
	return "personal"
}
