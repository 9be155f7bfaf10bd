package admin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// A queue is a trouble once its oldest record has waited this long.
const (
	slowSending = time.Minute
	slowTenant  = 10 * time.Minute
)

// These are the codes of troubles, and the causes of the messages that they hold.
const tenantRemoved, tenantSuspended = "tenant_removed", "tenant_suspended"

// trouble is something that is wrong now.
type trouble struct {
	Code     string `json:"code"`
	Critical bool   `json:"critical"`
	Subject  string `json:"subject,omitzero"`
	Count    int64  `json:"count,omitzero"`
	// Text says it in English, and Detail is the error behind it, if any.
	Text   string `json:"text"`
	Detail string `json:"detail,omitzero"`
	// Cause names an account's error.
	Cause string `json:"cause,omitzero"`
}

// wordings has each code's sentence, given the subject and the count.
var wordings = map[string]struct {
	critical bool
	format   string
}{
	"not_ready":          {true, "Node %[1]s is not taking messages"},
	"overloaded":         {true, "Messages of class %[1]s are being refused for overload"},
	"account_down":       {true, "Account %[1]s has no connection"},
	"breaker_open":       {true, "Account %[1]s is resting, because too many submits failed"},
	"route_closed":       {true, "Route %[1]s has no way out: its channels are paused or have weight 0"},
	"consul_unseen":      {true, "Node %[1]s cannot register or see itself in Consul"},
	"queue_slow":         {true, "Route %[1]s is behind, with %[2]d waiting"},
	"delivery_fell":      {true, "Delivery on %[1]s has fallen to %[2]d%%"},
	"reload_refused":     {false, "Node %[1]s refused the last configuration, and runs the one before"},
	"reload_stuck":       {false, "%[1]s is stuck, and has not taken the last configuration"},
	"store_damaged":      {false, "The store is damaged, and the rest of it is in use; places: %[2]d"},
	"purge_failing":      {false, "Node %[1]s cannot clear erased addresses and dropped texts from the store's files"},
	"records_given_up":   {false, "Unfinished messages and events were given up, because the store could not read them: %[2]d"},
	"account_degraded":   {false, "Account %[1]s lacks %[2]d of its connections"},
	"keepalive_missing":  {false, "Account %[1]s is not answering keepalives"},
	"channel_paused":     {false, "Channel %[1]s is paused by an operator"},
	"channel_demoted":    {false, "Channel %[1]s accepts messages but does not deliver them"},
	"channel_silent":     {false, "Channel %[1]s has accepted messages and never sent a receipt; check the account, or set receipts: none"},
	"network_unknown":    {false, "Route %[1]s names a network or a carrier that is not in the table of networks"},
	"prices_missing":     {false, "%[1]s has no imported price list in its currency"},
	"marketing_held":     {false, "Marketing is held after a ban; holds to release: %[2]d"},
	tenantRemoved:        {false, "Messages and events are held for the removed tenant %[1]s, and go on if it returns: %[2]d"},
	tenantSuspended:      {false, "Messages are held for the suspended tenant %[1]s: %[2]d"},
	"tenant_slow":        {false, "Tenant %[1]s is not taking its receipts and replies, with %[2]d waiting"},
	"tenant_pressing":    {false, "Tenant %[1]s wants more than its share of the node; refusals: %[2]d"},
	"strangers_pressing": {false, "Clients with no key or login want more than their share of the node; refusals: %[2]d"},
	"suppliers_pressing": {false, "Suppliers' callbacks want more than their share of the node; refusals: %[2]d"},
	"operators_pressing": {false, "Calls to the admin port want more than their share of the node; refusals: %[2]d"},
	"events_set_aside":   {false, "Tenant %[1]s has events set aside: %[2]d"},
}

// findings gathers troubles. Those with one code and subject are one, with their counts added.
type findings map[[2]string]trouble

func (f findings) add(code, subject string, count int64, detail string) {
	key, wording := [2]string{code, subject}, wordings[code]
	count += f[key].Count
	f[key] = trouble{code, wording.critical, subject, count, fmt.Sprintf(wording.format, subject, count), detail, ""}
}

// addFailure adds a trouble of an account, with its last error.
func (f findings) addFailure(code, name string, count int64, a *account) {
	f.add(code, name, count, a.LastError)
	found := f[[2]string{code, name}]
	found.Cause = a.LastCause
	f[[2]string{code, name}] = found
}

// findTroubles lists what is wrong, the critical first.
func findTroubles(c *call, channels []*channel, queues []committer.QueueState, samples []sample) []trouble {
	found := findings{}
	found.examineNode(c)
	found.examineRoutes(c)
	found.examinePrices(c)
	found.examineDamage(c.Core.Store.Damage())
	if err := c.Core.Eraser.PurgeError(); err != nil {
		found.add("purge_failing", c.config.Node.Name, 0, err.Error())
	}
	found.examineFalls(c.Core.Committer.Falls(), &c.config.Names.Channels)
	found.examineBounds(c.Metrics.Pressures())
	for _, each := range channels {
		found.examineChannel(each)
	}
	for i := range queues {
		found.examineQueue(c, &queues[i])
	}
	for _, s := range samples {
		if s.name == "marketing_holds" && s.value() > 0 {
			found.add("marketing_held", "", int64(s.value()), "")
		}
	}
	var critical, others []trouble
	for _, t := range found {
		if t.Critical {
			critical = append(critical, t)
		} else {
			others = append(others, t)
		}
	}
	byName := func(a, b trouble) int { return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Subject, b.Subject)) }
	slices.SortFunc(critical, byName)
	slices.SortFunc(others, byName)
	return append(critical, others...)
}

func (f findings) examineNode(c *call) {
	if err := c.Node.ReloadError(); err != nil {
		f.add("reload_refused", c.config.Node.Name, 0, err.Error())
	}
	for _, actor := range c.Gateway.Stuck() {
		f.add("reload_stuck", actor, 0, "")
	}
	members, self := c.Node.Members()
	for i := range members {
		if m := &members[i]; m.ID == self && m.ConsulError != "" {
			f.add("consul_unseen", m.Name, 0, m.ConsulError)
		}
	}
	if err := c.Node.Ready(); err != nil {
		f.add("not_ready", c.config.Node.Name, 0, err.Error())
		return
	}
	for class := range model.Class(model.ClassCount) {
		if refusal := c.Core.Committer.Overloaded(class); refusal != nil {
			f.add("overloaded", class.String(), 0, refusal.Detail)
		}
	}
}

// examineDamage names the first few places. The log has them all.
func (f findings) examineDamage(all []store.Damage) {
	const mostNamed = 10
	var named []string
	for _, d := range all[:min(len(all), mostNamed)] {
		named = append(named, d.String())
	}
	if len(all) > 0 {
		f.add("store_damaged", "", int64(len(all)), strings.Join(named, ". "))
	}
	if records := store.GivenUp(all); records > 0 {
		f.add("records_given_up", "", records, "")
	}
}

// examineBounds names each who presses on a bound, and lists those bounds as the detail.
func (f findings) examineBounds(pressures []telemetry.Pressure) {
	bounds := map[string][]string{}
	for _, p := range pressures {
		code, subject := "tenant_pressing", p.Tenant
		switch p.Tenant {
		case edge.Strangers:
			code = "strangers_pressing"
		case edge.Suppliers:
			code, subject = "suppliers_pressing", ""
		case edge.Operators:
			code, subject = "operators_pressing", ""
		}
		bounds[p.Tenant] = append(bounds[p.Tenant], p.Bound)
		f.add(code, subject, int64(p.Refusals), strings.Join(bounds[p.Tenant], ", "))
	}
}

func (f findings) examineRoutes(c *call) {
	for _, channel := range c.Core.Admission.Router().Silent(time.Now()) {
		f.add("channel_silent", channel, 0, "")
	}
	for _, route := range c.Core.Admission.Router().Closed(time.Now()) {
		f.add("route_closed", route, 0, "")
	}
	for _, route := range c.Core.Admission.Router().Routes(time.Now()) {
		for _, standing := range route.Channels {
			if standing.Condition == routing.Demoted {
				f.add("channel_demoted", standing.Channel, 0, "")
			}
		}
	}
}

func (f findings) examineChannel(c *channel) {
	if c.Paused {
		f.add("channel_paused", c.Name, 0, "")
	}
	for _, a := range c.Accounts {
		name, connection := c.Name+"/"+a.Name, a.Metrics.Connection
		switch {
		case a.State == "down":
			f.addFailure("account_down", name, 0, a)
		case a.State == "paused":
			f.addFailure("breaker_open", name, 0, a)
		case a.State == "degraded":
			f.addFailure("account_degraded", name, int64(connection.Configured-connection.Bound), a)
		case a.Metrics.Keepalive.Missing > 0:
			f.add("keepalive_missing", name, 0, "")
		}
	}
}

func (f findings) examineQueue(c *call, q *committer.QueueState) {
	tenant, name := c.config.Tenant(q.Tenant), c.tenantName(q.Tenant)
	switch waited := time.Since(q.Oldest); {
	case q.Tenant != "" && tenant == nil:
		f.add(tenantRemoved, name, q.Depth, "")
	case q.Kind == dispatch.Send && tenant != nil && tenant.Suspended:
		f.add(tenantSuspended, name, q.Depth, "")
	case q.Kind == dispatch.Send && waited > slowSending:
		f.add("queue_slow", c.routeName(q.Route), q.Depth, "")
	case q.Kind == dispatch.Outbox && waited > slowTenant:
		f.add("tenant_slow", name, q.Depth, "")
	case q.Kind == dispatch.SetAside:
		f.add("events_set_aside", name, q.Depth, "")
	}
}
