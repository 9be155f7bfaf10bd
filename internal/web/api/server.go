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

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
)

const (
	// MaxBody is the largest request body, in bytes.
	MaxBody = 16 << 20
	// maxStrangerBody is for Kannel's and Jasmin's routes, where the login may be in the body.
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
	Eraser    *erasure.Eraser
	Store     store.Store
	Log       zerolog.Logger
	// Gateway takes suppliers' callbacks.
	Gateway *actors.Gateway
	// Webhooks makes the test calls that tenants ask for.
	Webhooks *webhook.Tester
	// Bounds default to those of the machine.
	Bounds *edge.Bounds
	// Others serves Kannel's and Jasmin's routes. It is offered the requests for no route of ours, and reports whether it answered.
	Others func(*fasthttp.RequestCtx, *model.Config) bool
}

// Server serves the tenants' routes. Their handlers are plain functions, listed in routes.
type Server struct {
	admission *admission.Admission
	committer *committer.Committer
	catalog   *catalog.Catalog
	eraser    *erasure.Eraser
	store     store.Store
	log       zerolog.Logger
	bounds    *edge.Bounds
	gateway   *actors.Gateway
	webhooks  *webhook.Tester
	others    func(*fasthttp.RequestCtx, *model.Config) bool
	uploads   *uploads.Service

	config atomic.Pointer[model.Config]
	http   fasthttp.Server
	keys   authenticator
	early  earlyRefuser
}

// New returns a server that has yet to Serve. It goes on with stored uploads until Shutdown.
func New(o Options) *Server {
	s := &Server{admission: o.Admission, committer: o.Committer, catalog: o.Catalog, store: o.Store, log: o.Log, others: o.Others, gateway: o.Gateway}
	if s.bounds = o.Bounds; s.bounds == nil {
		s.bounds = edge.Default()
	}
	s.webhooks, s.eraser = o.Webhooks, o.Eraser
	s.config.Store(o.Config)
	s.keys = authenticator{&s.config, s.catalog}
	s.early.keys = s.keys
	s.uploads = startUploads(s)
	s.http = fasthttp.Server{
		Handler: s.handle, HeaderReceived: s.early.headReceived, Logger: quiet{},
		ErrorHandler:   func(ctx *fasthttp.RequestCtx, err error) { unreadable(err).write(ctx) },
		ReadBufferSize: maxHead, StreamRequestBody: true,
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
func (s *Server) Shutdown(ctx context.Context) error {
	s.uploads.Stop(ctx)
	return s.http.ShutdownWithContext(ctx)
}

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	length := ctx.Request.Header.ContentLength()
	c := &call{RequestCtx: ctx, config: s.config.Load(), meter: requestMeter{
		ctx: ctx, bounds: s.bounds, conn: edge.ConnOf(ctx.Conn()), unread: length > freeSize || length == chunked,
	}}
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error().Interface("cause", cause).Bytes("stack", debug.Stack()).Msg("an API handler panicked")
			newProblem(http.StatusInternalServerError, "internal", "", "the gateway failed to answer").write(ctx)
		}
		if c.cancel != nil {
			c.cancel()
		}
		c.meter.finish()
	}()
	p := s.early.refusal(c)
	if p == nil {
		p = dispatch(s, c)
	}
	if p != nil {
		s.early.noteRate(c, p)
		recordUnread(s, c)
		p.write(ctx)
	}
}

func unreadable(err error) *problem {
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		return newProblem(http.StatusRequestHeaderFieldsTooLarge, "head_too_large", "", "the URL and headers may have %d bytes in all", maxHead)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return newProblem(http.StatusRequestTimeout, "timeout", "", "the request did not arrive in time")
	}
	return newProblem(http.StatusBadRequest, "bad_request", "", "this is not a well-formed HTTP request")
}

// quiet drops fasthttp's log lines, which quote requests.
type quiet struct{}

func (quiet) Printf(string, ...any) {}
