package admin

import (
	"io"
	"net/http"
	"path/filepath"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func getHealth(c *call) error {
	_, _ = io.WriteString(c.w, "ok\n") // A caller that has gone needs no answer.
	return nil
}

// getReadiness keeps the reason from callers without a token: it may name the store's host.
func getReadiness(c *call) error {
	if c.Node.Ready() != nil {
		return problem(http.StatusServiceUnavailable, "not_ready", "", "the node is not ready; /admin/overview says why")
	}
	return getHealth(c)
}

// member is one node of the gateway.
type member struct {
	Name     string `json:"name"`
	AdminURL string `json:"admin_url"`
	Healthy  bool   `json:"healthy"`
	Draining bool   `json:"draining"`
	// ConfigVersion is that of a published configuration, and empty for a file.
	ConfigVersion string `json:"config_version"`
	ConfigError   string `json:"config_error"`
	// ConsulError says why it cannot register or see itself in Consul.
	ConsulError string `json:"consul_error,omitzero"`
	Self        bool   `json:"self"`
}

type members struct {
	Nodes []member `json:"nodes"`
}

func listNodes(c *call) error {
	all, self := c.Node.Members()
	shown := make([]member, len(all))
	for i, m := range all {
		shown[i] = member{m.Name, m.AdminURL, m.Healthy, m.Draining, m.ConfigVersion, m.ConfigError, m.ConsulError, m.ID == self}
		if shown[i].Self {
			describeSelf(c, &shown[i])
		}
	}
	return c.answer(members{shown})
}

// describeSelf adds what only this node knows.
func describeSelf(c *call, self *member) {
	self.Healthy = self.Healthy && c.Node.Ready() == nil
	if err := c.Node.ReloadError(); err != nil && self.ConfigError == "" {
		self.ConfigError = err.Error()
	}
	select {
	case <-c.Node.Draining():
		self.Draining = true
	default:
	}
}

func listTenants(c *call) error {
	var names catalog.Page[string]
	for i := range c.config.Tenants {
		names.Items = append(names.Items, c.config.Tenants[i].Name)
	}
	return c.answer(names)
}

func drainNode(c *call) error {
	c.auditOrLog("node.drain", c.config.Node.Name, "")
	c.Node.RequestDrain()
	c.w.WriteHeader(http.StatusAccepted)
	return nil
}

type backupRequest struct {
	Dir string `json:"dir"`
}

func backUpStore(c *call) error {
	var request backupRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	if !filepath.IsAbs(request.Dir) {
		return badField("dir", "it must be an absolute path on the node, and must not exist yet")
	}
	embedded, ok := c.Core.Store.(interface{ Backup(dir string) error })
	if !ok {
		return problem(http.StatusConflict, "not_embedded", "", "only the embedded store is backed up here; for PostgreSQL use pg_dump")
	}
	// A copy holds every text, so none is made off the record.
	if err := c.audit("store.backup", c.config.Node.Name, request.Dir); err != nil {
		return err
	}
	if err := embedded.Backup(request.Dir); err != nil {
		return problem(http.StatusConflict, "backup_failed", "", "%v", err)
	}
	return c.answer(backupMade{request.Dir, c.Core.Store.Damage()})
}

type backupMade struct {
	Dir string `json:"dir"`
	// Damage is what the store, and so the copy, is known to lack.
	Damage []store.Damage `json:"damage,omitempty"`
}
