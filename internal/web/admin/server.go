// Package admin is the operators' HTTP port: the admin API, metrics and the console.
package admin

import (
	"context"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/core"
	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

const (
	headerTimeout = 10 * time.Second
	// bodyTimeout leaves time to upload a list of millions.
	bodyTimeout    = 5 * time.Minute
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
	// lastAnswers is how long answers under way may delay a stop.
	lastAnswers = time.Second
)

// Node is what the port needs of the node that it belongs to.
type Node interface {
	Config() *model.Config
	// ReloadError is why the last reload was refused; nil if it was applied.
	ReloadError() error
	Ready() error
	RequestDrain()
	Draining() <-chan struct{}
	// BoundElsewhere reports whether the account with an id has a connection on another node.
	BoundElsewhere(account string) bool
	// Members are the cluster's nodes, and self is this one's id among them.
	Members() (members []cluster.Member, self string)
}

// Options are what the port needs.
type Options struct {
	Node     Node
	Core     *core.Core
	Settings *settings.Manager
	Gateway  *actors.Gateway
	Metrics  *telemetry.Metrics
	Log      zerolog.Logger
	// Bounds default to those of the machine.
	Bounds *edge.Bounds
}

// Server serves the operators' routes.
type Server struct {
	Options
	http    http.Server
	origins http.CrossOriginProtection
	traffic traffic
}

// New returns a server that has yet to Serve.
func New(o Options) *Server {
	if o.Bounds == nil {
		o.Bounds = edge.Default()
	}
	s := &Server{Options: o}
	s.http = http.Server{
		Handler: s.withinBounds(s.handler()), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(o.Log, "admin: ", 0),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	return s
}

// Serve answers requests until Shutdown.
func (s *Server) Serve(listener net.Listener) error {
	serving, stop := context.WithCancel(context.Background())
	defer stop()
	go s.traffic.follow(serving, s.Core.Committer)
	return s.http.Serve(listener)
}

// Shutdown closes the port, and cuts what has not been answered within a second.
func (s *Server) Shutdown(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lastAnswers)
	defer cancel()
	if s.http.Shutdown(ctx) == nil {
		return nil
	}
	return s.http.Close()
}
