package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// access is who may call a route. The zero value is the strictest.
type access uint8

const (
	operator access = iota
	support
	viewer
	// public needs no token.
	public
	// probe is answered under any host name too, as load balancers send their own.
	probe
)

func (a access) role() model.Role {
	return [...]model.Role{operator: model.Operator, support: model.Support, viewer: model.Viewer}[a]
}

// caller is whoever made a request.
type caller struct {
	Name string     `json:"name"`
	Role model.Role `json:"role"`
}

// localOperator calls when no token is configured, which loading allows only on loopback.
var localOperator = caller{"local", model.Operator}

// authorise decides whether the request may reach a route, and learns who calls.
func authorise(c *call, needed access) error {
	if needed == probe {
		return nil
	}
	if host := hostOf(c.r.Host); !knownHost(c.config, host) {
		return problem(http.StatusForbidden, "host_not_allowed", "", "add %.100q to admin.hosts to reach this port by that name", host)
	}
	if needed == public {
		return nil
	}
	if err := checkOrigin(c); err != nil {
		return problem(http.StatusForbidden, "cross_site", "", "a page of another site may not call this port")
	}
	var known bool
	if c.caller, known = identify(c.config.Admin.Tokens, c.r.Header.Get("Authorization")); !known {
		c.w.Header().Set("WWW-Authenticate", "Bearer")
		return problem(http.StatusUnauthorized, "bad_credentials", "", "send an admin token as Authorization: Bearer TOKEN")
	}
	if err := c.require(needed.role()); err != nil {
		return err
	}
	return takeShare(c)
}

// checkOrigin treats a read like a write, since a read too can add to the audit
// log or start a long export. Following a link to it is allowed.
func checkOrigin(c *call) error {
	if c.r.Method == http.MethodGet && c.r.Header.Get("Sec-Fetch-Dest") == "document" && !c.r.URL.Query().Has("reveal") {
		return nil
	}
	return c.origins.Check(&http.Request{Method: http.MethodPost, Host: c.r.Host, Header: c.r.Header})
}

func (c *call) require(role model.Role) error {
	if c.caller.Role < role {
		return problem(http.StatusForbidden, "role_too_low", "", "this needs the role %s, and your token has %s", role, c.caller.Role)
	}
	return nil
}

func hostOf(hostPort string) string {
	return strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), ".")
}

// knownHost refuses the names that a stranger's DNS could point at this port.
func knownHost(cfg *model.Config, host string) bool {
	is := func(name string) bool { return strings.EqualFold(hostOf(name), host) }
	if _, err := netip.ParseAddr(host); err == nil || is("localhost") || slices.ContainsFunc(cfg.Admin.Hosts, is) {
		return true
	}
	advertised, err := url.Parse(cfg.Cluster.Advertise)
	return err == nil && host != "" && is(advertised.Host)
}

// identify compares digests with every token, so that its time tells nothing of them.
func identify(tokens []model.AdminToken, authorization string) (who caller, known bool) {
	if len(tokens) == 0 {
		return localOperator, true
	}
	scheme, given, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return who, false
	}
	digest := sha256.Sum256([]byte(strings.TrimSpace(given)))
	for _, token := range tokens {
		if want := sha256.Sum256([]byte(token.Token)); subtle.ConstantTimeCompare(digest[:], want[:]) == 1 {
			who, known = caller{token.Name, token.Role}, true
		}
	}
	return who, known
}

func getCaller(c *call) error { return c.answer(c.caller) }
