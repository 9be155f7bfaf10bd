package node

import (
	"context"
	"os"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Run runs a node from a configuration file until ctx ends or an operator drains
// it. It applies the file again when it changes, and for each value of reloads.
func Run(ctx context.Context, path string, reloads <-chan os.Signal) error {
	// Watching begins before loading, so that no change falls between the two.
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	changes := make(chan change)
	reload := config.Watch(watching, path, func(cfg *model.Config, err error) {
		select {
		case changes <- change{cfg, err}:
		case <-watching.Done():
		}
	})
	cfg, err := config.Load(path)
	if err != nil {
		return err
	}
	telemetry.Machine().LimitHeap()
	log := telemetry.NewLogger(os.Stderr, cfg.Log)
	n, err := Start(ctx, Options{Config: cfg, Log: log, OwnsProcess: true})
	if err != nil {
		return err
	}
	log.Info().Str("node", cfg.Node.Name).Msg("started")
	go trimWhenQuiet(watching)
	for running := true; running; {
		select {
		case <-reloads:
			reload()
		case c := <-changes:
			n.reload(c)
		case <-ctx.Done():
			running = false
		case <-n.Draining():
			running = false
		}
	}
	log.Info().Msg("draining")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), n.Config().Node.DrainTimeout)
	defer cancel()
	if err := n.Stop(drain); err != nil {
		return err
	}
	log.Info().Msg("stopped")
	return nil
}

// change is what loading the file again gave.
type change struct {
	config *model.Config
	err    error
}

func (n *Node) reload(c change) {
	if c.err == nil {
		c.err = n.Apply(c.config)
	}
	n.reloadError.Store(&c.err)
	result := "refused"
	if c.err != nil {
		n.log.Error().Err(c.err).Msg("the configuration was refused, and nothing has changed")
	} else {
		telemetry.SetLevel(c.config.Log)
		result = n.logApplied("the configuration")
	}
	n.Metrics.Scope().Counter("config_reloads_total", "result", result).Inc()
}

// logApplied says whether a configuration that was accepted is wholly in force, and returns the metric's word for that.
func (n *Node) logApplied(what string) (result string) {
	if stuck := n.Gateway.Stuck(); len(stuck) > 0 {
		n.log.Warn().Strs("stuck", stuck).Msg(what + " is in force only in part")
		return "incomplete"
	}
	n.log.Info().Msg(what + " was applied")
	return "applied"
}

// ReloadError returns why the last reload was refused, or the stored settings cannot be run. It is nil if both are in force.
func (n *Node) ReloadError() error {
	if err := n.reloadError.Load(); err != nil && *err != nil {
		return *err
	}
	return n.Settings.Failure()
}
