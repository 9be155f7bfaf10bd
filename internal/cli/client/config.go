package client

import (
	"context"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/policy/settings"
)

// Export returns the node's file and its stored items as one file.
func (a Admin) Export(ctx context.Context) (settings.Exported, error) {
	return call[settings.Exported](ctx, a.port(), http.MethodGet, "/admin/config", "", nil)
}
