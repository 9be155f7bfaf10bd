// Package demo runs a real gateway among simulated carriers and tenants.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

const drainTimeout = 5 * time.Second

// Options say where the demo listens and prints.
type Options struct {
	Ports Ports
	// Interval is the time between messages.
	Interval time.Duration
	Out      *printout.Output
	// Log takes the gateway's errors.
	Log io.Writer
}

// Run runs one node until ctx ends or an operator drains it, and leaves no file behind.
func Run(ctx context.Context, o Options) (err error) {
	dir, err := os.MkdirTemp("", "shortwire-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	world, err := NewWorld(o.Ports, o.Out)
	if err != nil {
		return err
	}
	defer world.Close()
	n, err := startNode(context.WithoutCancel(ctx), world, dir, o.Log)
	if err != nil {
		return err
	}
	defer func() {
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		err = errors.Join(err, n.Stop(drain))
	}()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-n.Draining()
		stop()
	}()
	return world.Play(ctx, o.Interval)
}

func startNode(ctx context.Context, world *World, dir string, log io.Writer) (*node.Node, error) {
	business, err := world.Business()
	if err != nil {
		return nil, err
	}
	own := fmt.Sprintf("node: {name: demo}\nlog: {level: error, format: text}\napi: {listen: %q}\nadmin: {listen: %q}\n", world.API, world.Admin)
	cfg, err := config.Parse([]byte(own+business), dir)
	if err != nil {
		return nil, err
	}
	n, err := node.Start(ctx, node.Options{Config: cfg, Log: telemetry.NewLogger(log, cfg.Log)})
	if errors.Is(err, syscall.EADDRINUSE) {
		err = fmt.Errorf("%w; stop what has the port, or add --free-ports", err)
	}
	return n, err
}
