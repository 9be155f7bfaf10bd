// Package admin is the operators' HTTP port.
package admin

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/core"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/view"
)

// Node is what the port needs of the node that it belongs to.
type Node interface {
	Config() *config.Config
	Ready() error
	RequestDrain()
}

// Options are what the port needs.
type Options struct {
	Node    Node
	Core    *core.Core
	Gateway *actors.Gateway
	Metrics *telemetry.Metrics
	Log     zerolog.Logger
}

// Server serves the operators' routes.
type Server struct {
	Options
	http http.Server
}

// New returns a server that has yet to Serve.
func New(o Options) *Server {
	s := &Server{Options: o}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := o.Node.Ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		o.Metrics.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
	})
	mux.HandleFunc("GET /debug/actors", func(w http.ResponseWriter, r *http.Request) {
		tree, _ := o.Gateway.Tree(status.Query{})
		body, _ := view.JSON(tree)
		_, _ = w.Write(body)
	})
	s.http = http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	return s
}

// Serve answers requests until Shutdown.
func (s *Server) Serve(listener net.Listener) error { return s.http.Serve(listener) }

// Shutdown closes the port.
func (s *Server) Shutdown(context.Context) error { return s.http.Close() }
