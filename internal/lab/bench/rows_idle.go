package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	idleSessions = 15_000
	// idlePeriod is two keepalive intervals, so every session is probed twice.
	idlePeriod = time.Minute
)

func init() { register(80, row{name: "idle", run: onRig(setup{}, idle)}) }

func idle(ctx context.Context, r *rig) (m measurement, err error) {
	empty, err := r.gateway.Usage()
	if err != nil {
		return m, err
	}
	bound, err := r.connect(ctx, idleSessions)
	defer bound.close()
	if err != nil {
		return m, fmt.Errorf("session %d: %w", len(bound), err)
	}
	before, beforeErr := r.gateway.Usage()
	sleepErr := pause.For(ctx, idlePeriod)
	after, afterErr := r.gateway.Usage()
	if err := errors.Join(beforeErr, sleepErr, afterErr); err != nil {
		return m, err
	}
	if slices.ContainsFunc(bound, func(t *testkit.Tenant) bool { return !t.Connected() }) {
		return m, errors.New("the gateway closed an idle session that answered its probes")
	}
	each := float64(after.Resident-empty.Resident) / idleSessions / 1024
	percent := 100 * (after.CPU - before.CPU).Seconds() / idlePeriod.Seconds()
	return measurement{peak: after.Peak, goals: []goal{
		{fmt.Sprintf("%d sessions at %.1f KB each", idleSessions, each), "at most 8 KB", each <= 8},
		{fmt.Sprintf("%.1f%% of a core", percent), "under 2%", percent < 2},
	}}, nil
}
