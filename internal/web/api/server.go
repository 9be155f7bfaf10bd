// Package api is the tenants' HTTP port. It is built on fasthttp, because with one
// message a request net/http alone would cost more than the rest of the gateway.
package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// MaxBody is the largest request body, in bytes.
	MaxBody = 16 << 20
	// A body is read before its handler runs, so a stranger's is kept small.
	maxStrangerBody = 256 << 10
	// maxHead bounds the request line and headers. Kannel's clients put the text there.
	maxHead = 16 << 10
	// readTimeout bounds what a handler reads from the store.
	readTimeout = 30 * time.Second
)

// Options are what the port needs.
type Options struct {
	Config    *model.Config
	Admission *admission.Admission
	Committer *committer.Committer
	Catalog   *catalog.Catalog
	Store     store.Store
	Log       zerolog.Logger
	// Others is offered the requests for no route of ours, and reports whether it answered.
	Others func(*fasthttp.RequestCtx, *model.Config) bool
}

// Server serves the tenants' routes.
type Server struct {
	admission *admission.Admission
	committer *committer.Committer
	catalog   *catalog.Catalog
	store     store.Store
	log       zerolog.Logger
	others    func(*fasthttp.RequestCtx, *model.Config) bool

	config atomic.Pointer[model.Config]
	http   fasthttp.Server
}

// New returns a server that has yet to Serve.
func New(o Options) *Server {
	s := &Server{admission: o.Admission, committer: o.Committer, catalog: o.Catalog, store: o.Store, log: o.Log, others: o.Others}
	s.config.Store(o.Config)
	s.http = fasthttp.Server{
		Handler: s.handle, ErrorHandler: s.unreadable, HeaderReceived: s.limitBody, Logger: quiet{},
		ReadBufferSize: maxHead, MaxRequestBodySize: MaxBody,
		ReadTimeout: time.Minute, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		NoDefaultServerHeader: true, NoDefaultDate: true, SecureErrorLogMessage: true,
		DisablePreParseMultipartForm: true, CloseOnShutdown: true,
	}
	return s
}

// Apply changes the configuration.
func (s *Server) Apply(cfg *model.Config) { s.config.Store(cfg) }

// Serve answers requests until Shutdown.
func (s *Server) Serve(listener net.Listener) error { return s.http.Serve(listener) }

// Shutdown closes the port and waits for the requests under way, until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error { return s.http.ShutdownWithContext(ctx) }

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error().Interface("cause", cause).Bytes("stack", debug.Stack()).Msg("an API handler panicked")
			newProblem(http.StatusInternalServerError, "internal", "", "the gateway failed to answer").write(ctx)
		}
	}()
	if p := s.dispatch(&call{RequestCtx: ctx, config: s.config.Load()}); p != nil {
		p.write(ctx)
	}
}

func (s *Server) limitBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if length := header.ContentLength(); (length > maxStrangerBody || length == -1) && tenantOf(s.config.Load(), header) == nil {
		return fasthttp.RequestConfig{MaxRequestBodySize: maxStrangerBody}
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: MaxBody}
}

func (s *Server) unreadable(ctx *fasthttp.RequestCtx, err error) {
	p := newProblem(http.StatusBadRequest, "bad_request", "", "this is not a well-formed HTTP request")
	if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		p = newProblem(http.StatusRequestEntityTooLarge, "body_too_large", "",
			"a body may have %d bytes, or %d without a valid API key", MaxBody, maxStrangerBody)
	} else if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		p = newProblem(http.StatusRequestHeaderFieldsTooLarge, "head_too_large", "",
			"the URL and headers may have %d bytes in all", maxHead)
	} else if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		p = newProblem(http.StatusRequestTimeout, "timeout", "", "the request did not arrive in time")
	}
	p.write(ctx)
}

// quiet drops fasthttp's log lines, which quote requests.
type quiet struct{}

func (quiet) Printf(string, ...any) {}
