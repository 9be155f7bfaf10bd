package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Keep beats the lease until ctx ends. It is for a process that has no
// Coordinator: a command that writes to the store, or a node that is starting.
func Keep(ctx context.Context, registry Registry, times model.Lease) {
	for pause.For(ctx, times.Beat) == nil {
		_, _ = beat(ctx, registry, times) // A lost lease fails the command's next write.
	}
}

// beat gives up soon enough for another try, on a new connection, to beat the fence.
func beat(ctx context.Context, registry Registry, times model.Lease) (LeaseID, error) {
	ctx, cancel := context.WithTimeout(ctx, times.Fence/2)
	defer cancel()
	return registry.Beat(ctx)
}

// keeper beats a node's lease, and replaces it when it is lost.
type keeper struct {
	registry Registry
	fence    *fence
	times    model.Lease
	renewed  func()
	log      zerolog.Logger
}

func (k *keeper) run(ctx context.Context) {
	failures := failureLog{log: k.log, task: "beating the lease"}
	for wait := k.times.Beat; pause.For(ctx, wait) == nil; {
		err := k.keep(ctx)
		failures.note(ctx, err)
		if wait = k.times.Beat; err != nil {
			wait /= roundsPerBeat
		}
	}
}

func (k *keeper) keep(ctx context.Context) error {
	if err := k.extend(ctx); !errors.Is(err, store.ErrFenced) {
		return err
	}
	k.fence.shut()
	if err := k.registry.Renew(ctx); err != nil {
		return err
	}
	k.log.Warn().Msg("the lease was taken over: took a new one")
	if k.renewed != nil {
		k.renewed()
	}
	return k.extend(ctx)
}

func (k *keeper) extend(ctx context.Context) error {
	sent := time.Now()
	lease, err := beat(ctx, k.registry, k.times)
	if err == nil {
		k.fence.extend(lease, sent)
	}
	return err
}
