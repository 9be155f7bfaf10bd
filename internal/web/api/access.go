package api

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

// scope is the least that a key needs for the route. A change that is not named here needs the most.
func (r *route) scope() catalog.Scope {
	area, _, _ := strings.Cut(strings.TrimPrefix(r.path, "/v1/"), "/")
	switch {
	case area == "keys":
		return catalog.ScopeManage
	case r.method == http.MethodGet, r.path == "/v1/messages/dry-run":
		return catalog.ScopeRead
	case area == "messages", area == "campaigns", area == "uploads", area == "replies", area == "inbox",
		area == "opt-outs" && r.method == http.MethodPost:
		return catalog.ScopeSend
	}
	return catalog.ScopeManage
}

// scope is that of the caller's key. A key from the configuration may do everything.
func (c *call) scope() catalog.Scope {
	if c.key == nil {
		return catalog.ScopeManage
	}
	return c.key.Scope()
}

// authenticator tells whose an API key is, be it in the configuration or a generated one.
type authenticator struct {
	config  *atomic.Pointer[model.Config]
	catalog *catalog.Catalog
}

// identify returns the tenant whose key a request has, and the key too if it is a generated one.
func (a authenticator) identify(cfg *model.Config, header *fasthttp.RequestHeader) (*model.Tenant, *catalog.HeldKey, *problem) {
	scheme, rest, _ := bytes.Cut(header.Peek("Authorization"), []byte(" "))
	secret := string(bytes.TrimSpace(rest))
	if secret == "" || !bytes.EqualFold(scheme, []byte("Bearer")) {
		return nil, nil, badCredentials()
	}
	if tenant := cfg.TenantByKey(secret); tenant != nil {
		return tenant, nil, nil
	}
	key, err := a.catalog.Keys.Find(secret)
	if err != nil {
		return nil, nil, failed(err, "key")
	}
	if tenant := cfg.Tenant(key.Tenant); tenant != nil {
		return tenant, key, nil
	}
	if slices.ContainsFunc(cfg.Names.RemovedTenants, func(removed model.Tenant) bool { return removed.ID == key.Tenant }) {
		return nil, nil, badCredentials()
	}
	return nil, nil, newProblem(http.StatusServiceUnavailable, "tenant_not_applied", "", "this node has yet to learn of the key's tenant; try again")
}

func (a authenticator) authenticate(r *route, c *call) *problem {
	tenant, key, p := a.identify(c.config, &c.Request.Header)
	if p != nil {
		return p
	}
	c.actFor(tenant)
	c.key = key
	if allow := c.tenant.Allow; len(allow) > 0 && !transport.Allowed(allow, transport.RemoteAddr(c.Conn())) {
		return newProblem(http.StatusForbidden, "address_not_allowed", "", "this key may not be used from your address")
	}
	if c.key == nil {
		return nil
	}
	c.key.NoteUse()
	if needed := r.scope(); !c.scope().Includes(needed) {
		return newProblem(http.StatusForbidden, "scope_too_low", "", "this needs a key with the scope %s, and yours has %s", needed, c.scope())
	}
	return nil
}

// confirmKey refuses a request whose key or tenant has gone since its head was read.
func (a authenticator) confirmKey(c *call) *problem {
	if cfg := a.config.Load(); cfg != c.config && c.tenant != nil {
		_, _, p := a.identify(cfg, &c.Request.Header)
		return p
	}
	if c.key != nil {
		if err := a.catalog.Keys.Confirm(c.key); err != nil {
			return failed(err, "key")
		}
	}
	return nil
}

func badCredentials() *problem {
	return newProblem(http.StatusUnauthorized, "bad_credentials", "", "send a valid API key as Authorization: Bearer KEY")
}
