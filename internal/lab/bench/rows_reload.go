package bench

import (
	"context"
	"strings"
	"syscall"
	"time"
)

func init() {
	register(71,
		row{name: "reload/small", run: onRig(setup{}, reload)},
		row{name: "reload/large", run: onRig(scaleSetup(true), reload)},
	)
}

// reload times SIGHUP until the node logs the file as applied.
func reload(ctx context.Context, r *rig) (m measurement, err error) {
	start := time.Now()
	if err := r.gateway.Signal(syscall.SIGHUP); err != nil {
		return m, err
	}
	err = awaitCount(ctx, defaultPatience, "reloads were applied", 1, func() int64 {
		return int64(strings.Count(r.gateway.Tail(), "the configuration was applied"))
	})
	return measurement{note: "applied in " + millis(time.Since(start))}, err
}
