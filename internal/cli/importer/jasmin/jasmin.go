// Package jasmin turns a script of jCli commands into our configuration. It follows Jasmin 0.11.
package jasmin

import (
	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// conversion is one import.
type conversion struct {
	importer.Document
	importer.Options
	*script
	// channels are by cid, and tenants by uid.
	channels    map[string]*importer.Channel
	tenants     map[string]*importer.Tenant
	tenantNames importer.Names
}

// Import plays a script, and converts what it leaves.
func Import(name string, options importer.Options) (*importer.Result, error) {
	s, err := play(new(importer.Source), name)
	if err != nil {
		return nil, err
	}
	c := &conversion{
		Options: options, script: s, tenantNames: importer.Names{},
		channels: map[string]*importer.Channel{}, tenants: map[string]*importer.Tenant{},
	}
	names := importer.Names{}
	c.readConnectors(names)
	for _, user := range s.objects["user"] {
		c.readUser(user)
	}
	c.API.Listen = "0.0.0.0:1401"
	if len(c.Tenants) > 0 {
		c.Listeners = []importer.Listener{{Name: names.New("smpp-in"), Protocol: "smpp", Listen: "0.0.0.0:2775"}}
	}
	s.source.Note("the ports are Jasmin's defaults, 1401 and 2775; change them if jasmin.cfg does")
	c.setPrices(c.readMTRoutes())
	c.readMORoutes()
	for command, objects := range s.objects {
		for _, o := range objects {
			c.explain(command, o)
		}
	}
	return c.Finish(s.source, options)
}

func (c *conversion) explain(command string, o *object) {
	switch command {
	case "mtinterceptor", "mointerceptor":
		o.LeaveOut("Shortwire runs no scripts; rewrite rules change senders, prefixes and TLVs")
	case "filter", "httpccm":
		if !o.used {
			o.LeaveOut("no route that is carried uses it")
		}
	}
	o.Explain(reasons)
}

func (c *conversion) international(prefix string) (digits string, ok bool) {
	return importer.International(prefix, c.CallingCode())
}

var reasons = []importer.Reason{
	{Keys: "log*", Why: "the log goes to standard error, and every message is in the console"},
	{Keys: "trx_to, pdu_red_to", Why: "a link is dead after keepalive.misses unanswered probes"},
	{Keys: "con_*_retry", Why: "a link always reconnects"},
	{Keys: "con_*_delay", Why: "one delay serves after a loss and after a failure"},
	{Keys: "requeue_delay", Why: "retries follow messages.max_retries, with a growing delay"},
	{Keys: "dlr_expiry", Why: "messages.receipt_timeout holds for every channel"},
	{Keys: "validity", Why: "validity belongs to a request or a class, and not to a link; see classes.transactional.validity"},
	{Keys: "coding, priority, proto_id, ripf, def_msg_id", Why: "that field is the request's, and a link has no default for it"},
	{Keys: "* sms_count", Why: "there is no quota for all time; use daily_quota, or a price and credit_limit"},
	{Keys: "* early_percent", Why: "a message is charged once, when a carrier accepts it"},
}
