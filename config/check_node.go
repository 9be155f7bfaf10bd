package config

import (
	"fmt"
	"net"
	"os"
	"strings"
	"time"
)

// node completes the settings of the process itself.
func (l *loader) node(root *place, c *Config) {
	node := root.key("node")
	if c.Node.Name == "" {
		c.Node.Name, _ = os.Hostname()
	}
	l.name(owners{}, node, c.Node.Name)
	l.require(node.key("data_dir"), c.Node.DataDir != "", "./data")
	c.Node.DataDir = l.resolve(c.Node.DataDir)

	l.oneOf(root.key("log").key("level"), "level", c.Log.Level, "debug", "info", "warn", "error")
	l.oneOf(root.key("log").key("format"), "format", c.Log.Format, "json", "text")

	l.listen(root.key("api").key("listen"), &c.API.Listen)
	l.serverTLS(root.key("api").key("tls"), c.API.TLS)
	l.admin(root.key("admin"), &c.Admin)
	l.store(root.key("store").key("postgres"), string(c.Store.Postgres))
	l.cluster(root.key("cluster"), c)
}

func (l *loader) admin(p *place, admin *Admin) {
	l.listen(p.key("listen"), &admin.Listen)
	l.serverTLS(p.key("tls"), admin.TLS)
	l.words(p.key("hosts"), admin.Hosts)

	port := publicPort(p.key("listen"), admin.Listen, admin.TLS)
	l.token(p.key("token"), admin.Token, port)
	names, tokens := owners{}, owners{}
	if admin.Token != "" {
		names["admin"], tokens[string(admin.Token)] = p.key("token"), p.key("token")
	}
	for i, token := range admin.Tokens {
		at := p.key("tokens").item(i)
		l.name(names, at, token.Name)
		l.require(at.key("token"), token.Token != "", `"${ADMIN_TOKEN}"`)
		l.unique(tokens, at, at.key("token"), string(token.Token))
		l.token(at.key("token"), token.Token, port)
	}
	if admin.Token != "" {
		admin.Tokens = append(admin.Tokens, AdminToken{Name: "admin", Token: admin.Token, Role: Operator})
	}
	if host, _, ok := splitAddress(admin.Listen); ok && !isLoopback(host) && len(admin.Tokens) == 0 {
		token := p.key("token")
		token.line = p.key("listen").line
		l.fault(token, "a token is required, because admin.listen is not loopback", `add token: "${ADMIN_TOKEN}", or listen on 127.0.0.1`)
	}
}

// store refuses only what is neither of PostgreSQL's two forms; the driver judges the rest.
func (l *loader) store(p *place, postgres string) {
	scheme, _, isURL := strings.Cut(postgres, "://")
	if postgres == "" || scheme == "postgres" || scheme == "postgresql" || !isURL && strings.Contains(postgres, "=") {
		return
	}
	l.fault(p, "this is not a PostgreSQL connection URL", "write it like postgres://user@127.0.0.1:5432/sms")
}

func (l *loader) cluster(p *place, c *Config) {
	cluster := &c.Cluster
	if strings.Contains(cluster.Consul, "://") {
		l.url(p.key("consul"), cluster.Consul, "https://consul.example.com:8501", "http", "https")
	} else if cluster.Consul != "" {
		l.address(p.key("consul"), cluster.Consul)
	}
	if cluster.Consul != "" && c.Store.Postgres == "" && !l.unreadable["store.postgres"] {
		l.fault(p, "a cluster needs store.postgres", `add store: {postgres: "postgres://user@127.0.0.1:5432/sms"}`)
	}
	for _, key := range []string{"token", "tls"} {
		if p.key(key).written() && !p.key("consul").written() {
			l.fault(p.key(key), "this is for Consul, and without cluster.consul the node never calls it", "add consul: 127.0.0.1:8500, or remove the key")
		}
	}
	l.require(p.key("service"), cluster.Service != "", "shortwire")
	cluster.TLS = l.clientTLS(p.key("tls"), cluster.TLS)
	if cluster.Advertise == "" {
		cluster.Advertise = adminURL(&c.Admin)
	} else {
		l.url(p.key("advertise"), cluster.Advertise, "http://10.0.0.5:9090", "http", "https")
	}
	l.lease(p.key("lease"), cluster.Lease)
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

func (l *loader) lease(p *place, lease Lease) {
	keys := []string{"beat", "fence", "kill", "takeover"}
	times := []time.Duration{lease.Beat, lease.Fence, lease.Kill, lease.Takeover}
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] && !l.unreadable[p.key(keys[i-1]).path()] {
			l.fault(p.key(keys[i]), fmt.Sprintf("%s (%s) is not longer than %s (%s)", keys[i], times[i], keys[i-1], times[i-1]),
				"keep the order beat < fence < kill < takeover")
		}
	}
}

// policies completes the settings that hold for all tenants and channels.
func (l *loader) policies(root *place, c *Config) {
	if c.Numbers.DefaultCountry != "" {
		l.country(root.key("numbers").key("default_country"), &c.Numbers.DefaultCountry)
	}
	currency := root.key("billing").key("currency")
	l.require(currency, c.Billing.Currency != "", "CNY")
	l.currency(currency, &c.Billing.Currency, "")

	compliance := root.key("compliance")
	l.words(compliance.key("forbidden_words"), c.Compliance.ForbiddenWords)
	l.words(compliance.key("opt_out_words"), c.Compliance.OptOutWords)
	l.quietHours(compliance.key("quiet_hours"), c.Compliance.QuietHours)
}

func (l *loader) quietHours(p *place, q *QuietHours) {
	if q == nil {
		return
	}
	l.require(p.key("time_zone"), q.TimeZone.Location != nil, "Asia/Shanghai")
	hasFrom := l.require(p.key("from"), p.key("from").given(), "21:00")
	if l.require(p.key("until"), p.key("until").given(), "08:00") && hasFrom && q.From == q.Until {
		l.fault(p.key("until"), "the quiet hours end when they begin", "give two different times")
	}
}
