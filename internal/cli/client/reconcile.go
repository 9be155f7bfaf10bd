package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/shortwire-sms/shortwire/internal/policy/reconcile"
)

func reconcilePath(channel string, u Upload) string {
	return "/admin/channels/" + url.PathEscape(channel) + "/reconcile?" + u.query()
}

// Reconcile compares a supplier's statement with what a channel may bill.
func (a Admin) Reconcile(ctx context.Context, channel string, u Upload) (reconcile.Report, error) {
	return call[reconcile.Report](ctx, a.port(), http.MethodPost, reconcilePath(channel, u), "", file(u.File))
}

// Differences returns all that Reconcile finds, as CSV.
func (a Admin) Differences(ctx context.Context, channel string, u Upload) ([]byte, error) {
	return call[file](ctx, a.port(), http.MethodPost, reconcilePath(channel, u)+"&format=csv", "", file(u.File))
}
