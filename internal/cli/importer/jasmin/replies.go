package jasmin

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// readMORoutes makes a keyword of each. Those that call a URL belong to no user, and share a tenant.
func (c *conversion) readMORoutes() {
	var shared *importer.Tenant
	for _, o := range c.inOrder("morouter") {
		k := &importer.Keyword{Name: "order-" + o.id, Source: o.Group}
		if err := c.readMORoute(k, o); err != nil {
			o.LeaveOut("%v", err)
			continue
		}
		if k.Tenant == "" {
			if shared == nil {
				shared = c.AddTenant(c.tenantNames.New("replies"))
			}
			k.Tenant = shared.Name
		}
		c.Keywords = append(c.Keywords, k)
	}
}

func (c *conversion) readMORoute(k *importer.Keyword, o *object) error {
	connectors := connectorsOf(o)
	if len(connectors) == 0 {
		return errors.New("it has no connector")
	}
	if len(connectors) > 1 {
		o.Line("connectors").Note("every reply goes to the first, and is kept until that takes it")
	}
	kind, id := connectors[0][0], connectors[0][1]
	user := slices.IndexFunc(c.Tenants, func(t *importer.Tenant) bool { return t.Login == id })
	hook := c.find("httpccm", id)
	if kind == "smpps" && user < 0 || kind != "smpps" && hook == nil {
		return fmt.Errorf("the script has not added %.30q", id)
	}
	if err := c.applyFilters(o, func(filter *object) error { return c.narrowKeyword(k, filter) }); err != nil {
		return err
	}
	if kind == "smpps" {
		k.Tenant = c.Tenants[user].Name
		return nil
	}
	hook.used, k.Webhook = true, &importer.Webhook{Format: "jasmin", Method: strings.ToLower(hook.Take("method")), URL: hook.Take("url")}
	return nil
}

// plus is one in a pattern of numbers, which keywords compare without it.
var plus = regexp.MustCompile(`\\\+\??`)

func (c *conversion) narrowKeyword(k *importer.Keyword, filter *object) error {
	var target *string
	var pattern string
	switch filter.kind() {
	case "connectorfilter":
		channel := c.channels[filter.Take("cid")]
		if channel == nil || k.Channels != nil && k.Channels[0] != channel.Name {
			return errors.New("no connector passes it")
		}
		k.Channels = []string{channel.Name}
		return nil
	case "sourceaddrfilter":
		target, pattern = &k.PhonePattern, plus.ReplaceAllString(filter.Take("source_addr"), "")
	case "destinationaddrfilter":
		target, pattern = &k.NumberPattern, plus.ReplaceAllString(filter.Take("destination_addr"), "")
	case "shortmessagefilter":
		target, pattern = &k.TextPattern, filter.Take("short_message")
	}
	if target == nil || *target != "" {
		return errors.New("a keyword matches only a connector, and one pattern each for the phone, the number and the text")
	}
	*target = "^(?:" + pattern + ")" // Jasmin tries a pattern only at the start.
	return nil
}
