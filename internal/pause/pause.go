// Package pause is a sleep that a context can cut short.
package pause

import (
	"context"
	"time"
)

// For waits for d or until ctx ends, and returns ctx's error.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
