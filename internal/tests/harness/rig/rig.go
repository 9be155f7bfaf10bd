// Package rig wires a store in memory, admission and the committer, for the tests of
// the packages around them. It works inside a testing/synctest bubble.
package rig

import (
	"context"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/core"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Rig is a running core. The test's end stops it.
type Rig struct {
	*core.Core
	Config  *model.Config
	Metrics *telemetry.Metrics
	// Faults makes the store's commits fail.
	Faults *FaultyStore

	t          testing.TB
	disk       vfs.FS
	identities *identity.Assigner
}

// New starts a core with a configuration.
func New(t testing.TB, yaml string) *Rig {
	t.Helper()
	return NewOn(t, vfs.NewMem(), yaml)
}

// NewOn is New with the store in the folder "data" of a disk.
func NewOn(t testing.TB, disk vfs.FS, yaml string) *Rig {
	t.Helper()
	r := &Rig{t: t, disk: disk, Config: Parse(t, yaml)}
	r.start()
	t.Cleanup(r.stop)
	return r
}

// Parse loads a configuration that must be valid.
func Parse(t testing.TB, yaml string) *model.Config {
	t.Helper()
	cfg, err := config.Parse([]byte(yaml), "")
	require.NoError(t, err)
	return cfg
}

func (r *Rig) start() {
	s, err := pebblestore.Open("data", pebblestore.Options{FS: r.disk})
	require.NoError(r.t, err)
	r.Faults, r.Metrics = &FaultyStore{Store: s}, telemetry.NewMetrics()
	r.identities = identity.NewAssigner(r.Faults)
	r.assign(r.Config)
	r.Core, err = core.Start(context.Background(), r.Faults, r.Config, r.Metrics, zerolog.Nop())
	require.NoError(r.t, err)
}

func (r *Rig) assign(cfg *model.Config) {
	var err error
	r.Config, err = r.identities.Assign(context.Background(), cfg)
	require.NoError(r.t, err)
}

func (r *Rig) stop() {
	r.Stop(context.Background())
	require.NoError(r.t, r.Store.Close())
}

// Reload applies another configuration, and returns it.
func (r *Rig) Reload(yaml string) *model.Config {
	r.t.Helper()
	r.assign(Parse(r.t, yaml))
	r.Apply(r.Config)
	return r.Config
}

// Crash starts a new core on the same data. Links that were open are not closed
// first, so their claims are found abandoned.
func (r *Rig) Crash() {
	r.stop()
	r.start()
}
