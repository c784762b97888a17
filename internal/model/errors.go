package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

// callError is a failed call. Its text never holds the key.
type callError struct {
	text string
	// status and said are the endpoint's own, where it answered.
	status int
	said   string
	// passing errors may go away by themselves, no sooner than after wait.
	passing bool
	wait    time.Duration
	// down means that nothing listens, which a few quick retries do not mend.
	down bool
}

func (e *callError) Error() string { return e.text }

// Recoverable reports whether trying again might help.
func Recoverable(err error) bool {
	var e *callError
	return errors.As(err, &e) && e.passing || errors.Is(err, context.DeadlineExceeded)
}

func (c *Client) fail(format string, args ...any) *callError {
	return &callError{text: fmt.Sprintf("model %s at %s ", c.endpoint.Model, c.host) + fmt.Sprintf(format, args...)}
}

// quote makes an endpoint's words fit for a message: one short line, without the key.
func (c *Client) quote(said string) string {
	if c.key != "" {
		said = strings.ReplaceAll(said, c.key, "[key]")
	}
	words := strings.FieldsFunc(fmt.Sprintf("%.300s", said), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return strings.Join(words, " ")
}

// errorMessage finds the message in the shapes that errors come in. Gemini's are in a list.
func errorMessage(body []byte) string {
	for _, path := range []string{"error.message", "0.error.message", "error", "message", "detail"} {
		if v := gjson.GetBytes(body, path); v.Type == gjson.String {
			return v.Str
		}
	}
	return string(body)
}

func (c *Client) statusError(response *http.Response, body []byte) *callError {
	status, said := response.StatusCode, c.quote(errorMessage(body))
	detail := cmp.Or(said, http.StatusText(status))
	switch {
	case status == http.StatusUnauthorized && c.key == "":
		detail = "it needs a key; name its variable with apiKeyEnv in config.yaml"
	case status == http.StatusUnauthorized:
		// Its own words can hold part of the key.
		detail = "it refused the key in " + c.endpoint.APIKeyEnv
	case status == http.StatusForbidden && c.key != "":
		detail += "; check the key in " + c.endpoint.APIKeyEnv
	case status == http.StatusNotFound:
		detail += "; check baseURL and model in config.yaml"
	case status/100 == 3:
		detail = "a redirect, which Tenter does not follow there; set baseURL to the final address"
	}
	e := c.fail("answered HTTP %d: %s", status, detail)
	e.status, e.said, e.wait = status, said, retryAfter(response.Header)
	outOfCredit := gjson.GetBytes(body, "error.code").Str == "insufficient_quota"
	e.passing = status == http.StatusTooManyRequests && !outOfCredit || status == http.StatusRequestTimeout || status >= 500
	return e
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseUint(header.Get("Retry-After-Ms"), 10, 32); err == nil {
		return time.Duration(ms) * time.Millisecond
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return wait
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}

func (c *Client) connectionError(err error) *callError {
	var addressed *url.Error
	if errors.As(err, &addressed) {
		err = addressed.Err // The address's query may hold a secret.
	}
	var network net.Error
	var lookup *net.DNSError
	e := c.fail("did not answer: %s", c.quote(err.Error()))
	e.passing = errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || dropped(err)
	e.down = errors.Is(err, syscall.ECONNREFUSED) || errors.As(err, &lookup) && lookup.IsNotFound
	return e
}

// dropped knows the lost connections for which net/http exports no error.
func dropped(err error) bool {
	text := err.Error()
	return strings.Contains(text, "server closed") || strings.Contains(text, "http2:") || strings.Contains(text, "stream error")
}
