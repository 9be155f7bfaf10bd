package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Admin is an operator's access to a node's admin port. Each call is tried once.
type Admin struct {
	// URL is the port's root, such as http://127.0.0.1:9090.
	URL   string
	Token string
}

// port has no time limit, since a backup takes as long as its store is large.
func (a Admin) port() *Client {
	return &Client{URL: a.URL, Key: a.Token, HTTP: http.DefaultClient, Patience: -1}
}

// Tree returns a page of the node's actors, or of the whole cluster's.
func (a Admin) Tree(ctx context.Context, q status.Query, cluster bool) (status.Node, error) {
	query := url.Values{"path": {q.Path}}
	for name, count := range map[string]int{"offset": q.Offset, "limit": q.Limit, "depth": q.Depth} {
		if count != 0 {
			query.Set(name, strconv.Itoa(count))
		}
	}
	if cluster {
		query.Set("scope", "cluster")
	}
	return call[status.Node](ctx, a.port(), http.MethodGet, "/debug/actors?"+query.Encode(), "", nil)
}

// Route explains where a message would go now.
func (a Admin) Route(ctx context.Context, q routing.Question) (routing.Explanation, error) {
	return call[routing.Explanation](ctx, a.port(), http.MethodGet, "/admin/route?"+q.Values().Encode(), "", nil)
}

// Backup names a copy of the embedded store.
type Backup struct {
	Dir string `json:"dir"`
	// Damage is what the store, and so the copy, is known to lack.
	Damage []store.Damage `json:"damage,omitempty"`
}

// Backup has the node copy its store to an absolute path that does not exist yet.
func (a Admin) Backup(ctx context.Context, dir string) (Backup, error) {
	return call[Backup](ctx, a.port(), http.MethodPost, "/admin/backup", "", Backup{Dir: dir})
}
