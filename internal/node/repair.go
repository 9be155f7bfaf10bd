package node

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

// RepairStore makes a sound copy of an embedded store in the new folder to.
func RepairStore(ctx context.Context, dir, to string) (pebblestore.Report, error) {
	// The copy would lack the mark, so a node would start on it.
	if err := refuseCopiedFolder(dir); err != nil {
		return pebblestore.Report{}, err
	}
	return pebblestore.Repair(ctx, dir, to, pebblestore.Options{})
}
