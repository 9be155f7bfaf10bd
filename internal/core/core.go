// Package core is the gateway without its sockets: the catalog, admission and the
// committer, started in order on one store.
package core

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Core is what every port works on.
type Core struct {
	Store     store.Store
	IDs       *protocol.IDSource
	Catalog   *catalog.Catalog
	Admission *admission.Admission
	Committer *committer.Committer
	// Eraser waits for its Start, which needs the tenants' port.
	Eraser *erasure.Eraser
}

// Start loads what the store holds and begins committing.
func Start(ctx context.Context, s store.Store, cfg *model.Config, m *telemetry.Metrics, log zerolog.Logger) (*Core, error) {
	c := &Core{Store: s, IDs: protocol.NewIDSource(s.Code())}
	var err error
	if c.Catalog, err = catalog.Open(ctx, s, log); err != nil {
		return nil, err
	}
	c.Catalog.SetNames(&cfg.Names)
	c.Admission = admission.New(admission.Options{Config: cfg, Catalog: c.Catalog, IDs: c.IDs, Store: s, Metrics: m, Log: log})
	c.Committer, err = committer.Start(committer.Options{Store: s, IDs: c.IDs, Config: cfg, Rules: c.Admission.Rules(), Metrics: m, Log: log})
	if err != nil {
		c.Admission.Close()
		c.Catalog.Close()
		return nil, fmt.Errorf("reading the queues: %w", err)
	}
	c.Admission.SetOverload(c.Committer.Refuse)
	c.Catalog.Report(m)
	c.Catalog.OnCancelled(c.Committer.EndCampaigns)
	c.Eraser = erasure.New(erasure.Options{Store: s, IDs: c.IDs, Catalog: c.Catalog, Admission: c.Admission, Committer: c.Committer, Config: cfg, Log: log})
	return c, nil
}

// Apply changes the configuration.
func (c *Core) Apply(cfg *model.Config) {
	c.Catalog.SetNames(&cfg.Names)
	c.Admission.Apply(cfg)
	c.Committer.Apply(cfg)
	c.Eraser.Apply(cfg)
}

// Stop commits what has been posted. It leaves the store open.
func (c *Core) Stop(ctx context.Context) {
	c.Eraser.Stop()
	c.Committer.Stop(ctx)
	c.Admission.Close()
	c.Catalog.Close()
}
