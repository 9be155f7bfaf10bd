package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	linkAge      = 12 * time.Second
	rebindWindow = 16
	backlog      = 2_000_000
)

func init() {
	register(70,
		row{name: "recovery/rebind", run: onRig(setup{Connections: 1, Window: rebindWindow}, rebind)},
		row{name: "recovery/backlog", run: onRig(setup{}, restartWithBacklog)},
	)
}

// timeUntil says how long it takes the carrier's counts to satisfy done.
func (r *rig) timeUntil(ctx context.Context, what string, done func(testkit.CarrierCounts) bool) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	start := time.Now()
	if err := r.Carrier.Wait(ctx, func() bool { return done(r.Carrier.Counts()) }); err != nil {
		return 0, fmt.Errorf("waiting for %s: %w: %s", what, err, r.gateway.Tail())
	}
	return time.Since(start), nil
}

// rebind cuts a settled link whose window is unanswered.
func rebind(ctx context.Context, r *rig) (m measurement, err error) {
	if err := pause.For(ctx, linkAge); err != nil {
		return m, err
	}
	r.Carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Silent: true} })
	// Only the top class may fill a window to the brim.
	l := r.newLoad(LoadOptions{Protocol: HTTP, Class: "otp", Count: rebindWindow, Connections: 1})
	if _, err := l.finish(ctx, func() int64 { return r.Carrier.Counts().Submits }); err != nil {
		return m, err
	}
	r.Carrier.OnSubmit(nil)
	r.Carrier.Cut()
	took, err := r.timeUntil(ctx, "a new login", func(c testkit.CarrierCounts) bool { return c.Connections > 0 })
	if err != nil {
		return m, err
	}
	m.goals = []goal{under("bound again in", took, 200*time.Millisecond)}
	return m, awaitCount(ctx, defaultPatience, "accepted messages finished", rebindWindow, r.reported)
}

// restartWithBacklog queues while the carrier is away, and then kills the gateway.
func restartWithBacklog(ctx context.Context, r *rig) (measurement, error) {
	r.Carrier.Down()
	l := r.newLoad(LoadOptions{Count: backlog, NoReceipts: true})
	queued, err := throughput(ctx, r.gateway, l, l.accepted.Load)
	m := measurement{peak: queued.peak}
	if err != nil {
		return m, err
	}
	r.gateway.Kill()
	if err := r.Carrier.Up(); err != nil {
		return m, err
	}
	if err := r.startGateway(); err != nil {
		return m, err
	}
	took, err := r.timeUntil(ctx, "the first submit", func(c testkit.CarrierCounts) bool { return c.Submits > 0 })
	if err != nil {
		return m, err
	}
	m.goals = []goal{
		{fmt.Sprintf("%d queued in %d MB", backlog, m.peak/1e6), "at most 300 MB", m.peak <= 300e6},
		under("sending again in", took, 2*time.Second),
	}
	return m, awaitCount(ctx, defaultPatience, "accepted messages finished", backlog, r.submitted)
}
