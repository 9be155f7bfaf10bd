package model

import (
	"fmt"
	"net"
	"os"
	"strings"
	"time"
)

// node completes the settings of the process itself.
func (v *validator) node(root *Path, c *Config) {
	node := root.key("node")
	if c.Node.Name == "" {
		c.Node.Name, _ = os.Hostname()
	}
	v.name(owners{}, node, c.Node.Name)
	v.require(node.key("data_dir"), c.Node.DataDir != "", "./data")
	v.require(node.key("certificates"), c.Node.Certificates != "", "./certificates")
	c.Node.DataDir, c.Node.Certificates = v.input.Resolve(c.Node.DataDir), v.input.Resolve(c.Node.Certificates)

	v.oneOf(root.key("log").key("level"), "level", c.Log.Level, "debug", "info", "warn", "error")
	v.oneOf(root.key("log").key("format"), "format", c.Log.Format, "json", "text")

	v.listen(root.key("api").key("listen"), &c.API.Listen)
	v.serverTLS(root.key("api").key("tls"), c.API.TLS)
	if c.API.PublicURL != "" {
		v.baseURL(root.key("api").key("public_url"), &c.API.PublicURL)
	}
	v.admin(root.key("admin"), &c.Admin)
	v.store(root.key("store").key("postgres"), string(c.Store.Postgres))
	if key := c.Store.SecretKey; key != "" && guessable(key, shortestSecretKey) {
		v.fault(root.key("store").key("secret_key"), "the key is too short or too simple to withstand guessing from a copy of the store",
			fmt.Sprintf("use at least %d random characters, as from: %s", shortestSecretKey, makeToken))
	}
	if c.Store.TextRetention > c.Store.Retention {
		v.fault(root.key("store").key("text_retention"), "a text cannot be kept longer than its record", "shorten it, or raise store.retention")
	}
	v.cluster(root.key("cluster"), c)
}

func (v *validator) admin(p *Path, admin *Admin) {
	v.listen(p.key("listen"), &admin.Listen)
	v.serverTLS(p.key("tls"), admin.TLS)
	v.words(p.key("hosts"), admin.Hosts)

	port := publicPort(p.key("listen"), admin.Listen, admin.TLS)
	v.token(p.key("token"), admin.Token, port)
	names, tokens := owners{}, owners{}
	if admin.Token != "" {
		names["admin"], tokens[string(admin.Token)] = p.key("token"), p.key("token")
	}
	for i, token := range admin.Tokens {
		at := p.key("tokens").item(i)
		v.name(names, at, token.Name)
		v.require(at.key("token"), token.Token != "", `"${ADMIN_TOKEN}"`)
		v.unique(tokens, at, at.key("token"), string(token.Token))
		v.token(at.key("token"), token.Token, port)
	}
	if admin.Token != "" {
		admin.Tokens = append(admin.Tokens, AdminToken{Name: "admin", Token: admin.Token, Role: Operator})
	}
	if host, _, ok := splitAddress(admin.Listen); ok && !isLoopback(host) && len(admin.Tokens) == 0 {
		v.faultBeside(p.key("token"), p.key("listen"), "a token is required, because admin.listen is not loopback", `add token: "${ADMIN_TOKEN}", or listen on 127.0.0.1`)
	}
}

// store refuses only what is neither of PostgreSQL's two forms; the driver judges the rest.
func (v *validator) store(p *Path, postgres string) {
	scheme, _, isURL := strings.Cut(postgres, "://")
	if postgres == "" || scheme == "postgres" || scheme == "postgresql" || !isURL && strings.Contains(postgres, "=") {
		return
	}
	v.fault(p, "this is not a PostgreSQL connection URL", "write it like postgres://user@127.0.0.1:5432/sms")
}

func (v *validator) cluster(p *Path, c *Config) {
	cluster := &c.Cluster
	if strings.Contains(cluster.Consul, "://") {
		v.url(p.key("consul"), cluster.Consul, "https://consul.example.com:8501", "http", "https")
	} else if cluster.Consul != "" {
		v.address(p.key("consul"), cluster.Consul)
	}
	if cluster.Consul != "" && c.Store.Postgres == "" && !v.report.unreadable["store.postgres"] {
		v.fault(p, "a cluster needs store.postgres", `add store: {postgres: "postgres://user@127.0.0.1:5432/sms"}`)
	}
	for _, key := range []string{"token", "tls"} {
		if v.input.Stated(p.key(key)) && !v.input.Stated(p.key("consul")) {
			v.fault(p.key(key), "this is for Consul, and without cluster.consul the node never calls it", "add consul: 127.0.0.1:8500, or remove the key")
		}
	}
	v.require(p.key("service"), cluster.Service != "", "shortwire")
	cluster.TLS = v.clientTLS(p.key("tls"), cluster.TLS)
	if cluster.Advertise == "" {
		cluster.Advertise = adminURL(&c.Admin)
	} else {
		v.url(p.key("advertise"), cluster.Advertise, "http://10.0.0.5:9090", "http", "https")
	}
	v.lease(p.key("lease"), cluster.Lease)
}

func adminURL(admin *Admin) string {
	host, port, _ := splitAddress(admin.Listen)
	if isWildcard(host) {
		host, _ = os.Hostname()
	}
	if admin.TLS != nil {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (v *validator) lease(p *Path, lease Lease) {
	keys := []string{"beat", "fence", "kill", "takeover"}
	times := []time.Duration{lease.Beat, lease.Fence, lease.Kill, lease.Takeover}
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] && !v.report.unreadable[p.key(keys[i-1]).String()] {
			v.fault(p.key(keys[i]), fmt.Sprintf("%s (%s) is not longer than %s (%s)", keys[i], times[i], keys[i-1], times[i-1]),
				"keep the order beat < fence < kill < takeover")
		}
	}
}

// policies completes the settings that hold for all tenants and channels.
func (v *validator) policies(root *Path, c *Config) {
	if c.Numbers.DefaultCountry != "" {
		v.country(root.key("numbers").key("default_country"), &c.Numbers.DefaultCountry)
	}
	currency := root.key("billing").key("currency")
	v.require(currency, c.Billing.Currency != "", "CNY")
	v.currency(currency, &c.Billing.Currency, "")

	compliance := root.key("compliance")
	v.prefixes(compliance.key("denied_destinations"), c.Compliance.DeniedDestinations)
	v.words(compliance.key("forbidden_words"), c.Compliance.ForbiddenWords)
	v.words(compliance.key("opt_out_words"), c.Compliance.OptOutWords)
	v.quietHours(compliance.key("quiet_hours"), c.Compliance.QuietHours)
}

func (v *validator) quietHours(p *Path, q *QuietHours) {
	if q == nil {
		return
	}
	v.require(p.key("time_zone"), q.TimeZone.Location != nil, "Asia/Shanghai")
	hasFrom := v.require(p.key("from"), v.given(p.key("from")), "21:00")
	if v.require(p.key("until"), v.given(p.key("until")), "08:00") && hasFrom && q.From == q.Until {
		v.fault(p.key("until"), "the quiet hours end when they begin", "give two different times")
	}
}
