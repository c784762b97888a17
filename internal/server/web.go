package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/tenter/tenter/internal/app"
	"github.com/tenter/tenter/internal/home"
	"github.com/tenter/tenter/internal/hook"
)

// TokenFile holds the token that a server makes when the user has set none.
func TokenFile(dirs home.Dirs) string { return dirs.In("admin-token") }

// listenWeb fails only for an address that a person has just asked for. Otherwise hooks matter more.
func (s *Server) listenWeb() error {
	listener, err := listenLoopback(cmp.Or(s.options.Listen, s.app.Snapshot().Settings.Listen))
	if err == nil {
		if s.token, err = loadToken(TokenFile(s.dirs)); err != nil {
			_ = listener.Close()
		}
	}
	if err != nil && s.options.Listen != "" && !s.options.SelfStarted {
		return err
	}
	if s.noWeb = err; err != nil {
		return nil //nolint:nilerr // Status reports it.
	}
	s.address = listener.Addr().String()
	s.web = &http.Server{
		Handler:           s.routes(),
		BaseContext:       func(net.Listener) context.Context { return s.judging },
		ReadHeaderTimeout: transferTime,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	go func() { _ = s.web.Serve(listener) }() // It ends at Shutdown.
	return nil
}

func listenLoopback(address string) (net.Listener, error) {
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen: %w; an address is like 127.0.0.1:7878", err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address, and tokens would cross the network unencrypted", address)
	}
	return net.ListenTCP("tcp", resolved)
}

func loadToken(path string) (string, error) {
	if data, _ := os.ReadFile(path); len(bytes.TrimSpace(data)) > 0 {
		return string(bytes.TrimSpace(data)), nil
	}
	token := rand.Text()
	return token, renameio.WriteFile(path, []byte(token+"\n"), 0o600)
}

func (s *Server) routes() http.Handler {
	private := http.NewServeMux()
	private.HandleFunc("POST /api/v2/events", s.postEvent)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	mux.Handle("/", s.authenticated(private))
	return mux
}

func (s *Server) authenticated(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		wanted := cmp.Or(s.app.Variable(app.AdminTokenVariable), s.token)
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(wanted)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			respond(w, http.StatusUnauthorized, map[string]string{"error": "the bearer token is missing or wrong"})
			return
		}
		next.ServeHTTP(w, r)
	}
}

// refusal is also a decision, for a caller that does not look at the status.
type refusal struct {
	Error string `json:"error"`
	hook.Decision
}

func (s *Server) postEvent(w http.ResponseWriter, r *http.Request) {
	caller := hook.Caller{ID: "admin"}
	done, err := s.admit()
	defer done()
	var body []byte
	if err == nil {
		body, err = readBody(w, r)
	}
	var d hook.Decision
	if err == nil {
		d, err = s.app.Fire(r.Context(), body, func(e *hook.Event) { e.Caller = caller })
	} else {
		d = s.app.Refuse(&hook.Event{Caller: caller}, err)
	}
	switch {
	case err == nil:
		respond(w, http.StatusOK, app.Public(d))
	case errors.Is(err, errBusy):
		respond(w, http.StatusServiceUnavailable, refusal{err.Error(), d})
	case errors.Is(err, hook.ErrTooLarge):
		respond(w, http.StatusRequestEntityTooLarge, refusal{err.Error(), d})
	default:
		respond(w, http.StatusBadRequest, refusal{err.Error(), d})
	}
}

// readBody reads one byte more than an event may have, which is then refused as too large.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > hook.MaxEventBytes {
		return nil, hook.ErrTooLarge
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(time.Minute))
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(r.Body, hook.MaxEventBytes+1))
	return body.Bytes(), errors.Join(err, control.SetReadDeadline(time.Time{}))
}

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(hook.Marshal(body), '\n')) // The caller has gone.
}
