package redact

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/tenter/tenter/internal/detect"
	"github.com/tenter/tenter/internal/workflow/service"
)

const (
	// documentRunes is under the service's 5,120 text elements, each of which is a rune or more.
	documentRunes = 5000
	// overlap is shared by neighbouring documents, so that any shorter value is whole in one.
	overlap = 400
	// Five documents of that size are far under the service's 1 MB a request.
	documentsPerRequest = 5
	// maxRequests is a third of what the service's lowest tier takes in a minute.
	maxRequests      = 100
	parallelRequests = 4
)

// piece is one document, and where it starts in the whole text.
type piece struct {
	start int
	text  string
}

// maskRemotely sends the strings as one text, since JSON can hold more of them than the service takes requests.
func (r *Redactor) maskRemotely(ctx context.Context, client service.Client, all []leaf, found Found) error {
	var (
		whole  strings.Builder
		values []*leaf
		starts []int
	)
	for i := range all {
		// A key of one word is a field's name, and one of several may be a person's.
		if l := &all[i]; !l.isKey || strings.Contains(l.text, " ") {
			if len(values) > 0 {
				whole.WriteString("\n\n")
			}
			values, starts = append(values, l), append(starts, whole.Len())
			whole.WriteString(l.text)
		}
	}
	spans, err := r.recognize(ctx, client, whole.String())
	if err != nil {
		return err
	}
	within := make([][]detect.Span, len(values))
	for _, s := range spans {
		for i := sort.SearchInts(starts, s.Start+1) - 1; i < len(starts) && starts[i] < s.End; i++ {
			within[i] = append(within[i], detect.Span{
				Start: max(s.Start-starts[i], 0), End: min(s.End-starts[i], len(values[i].text)), Kind: s.Kind,
			})
		}
	}
	for i, l := range values {
		r.mask(l, within[i], found)
	}
	return nil
}

func (r *Redactor) recognize(ctx context.Context, client service.Client, text string) ([]detect.Span, error) {
	batches := slices.Collect(slices.Chunk(split(text), documentsPerRequest))
	if len(batches) > maxRequests {
		return nil, fmt.Errorf("the text would take %d requests; the most is %d, about 2 million characters", len(batches), maxRequests)
	}
	results := make([][]detect.Span, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, batch := range batches {
		group.Go(func() (err error) {
			results[i], err = r.ask(ctx, client, batch)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(results...), err
}

// split leaves out blank pieces, which the service refuses.
func split(text string) []piece {
	var pieces []piece
	for start := 0; ; {
		end := start + runesLen(text[start:], documentRunes)
		next := start + runesLen(text[start:], documentRunes-2*overlap)
		if end < len(text) {
			// The start of a word could pass for a value, and so could its end.
			end, next = toSpace(text, start+runesLen(text[start:], documentRunes-overlap), end), toSpace(text, next-overlap, next)
		}
		if strings.TrimSpace(text[start:end]) != "" {
			pieces = append(pieces, piece{start, text[start:end]})
		}
		if end == len(text) {
			return pieces
		}
		start = next
	}
}

// runesLen returns the length of the first n runes.
func runesLen(text string, n int) int {
	for i := range text {
		if n--; n < 0 {
			return i
		}
	}
	return len(text)
}

// toSpace returns the index of the last space between two others, or the second.
func toSpace(text string, from, to int) int {
	if i := strings.LastIndexFunc(text[from:to], unicode.IsSpace); i >= 0 {
		return from + i
	}
	return to
}
