package kannel

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// user is a group sendsms-user.
type user struct {
	*importer.Tenant
	// label is its forced-smsc or default-smsc.
	label  string
	forced bool
}

func (c *conversion) readUsers() (users []user) {
	everyones := slices.Concat(c.listFilter(c.core, "-receiver"), c.listFilter(c.smsbox, ""))
	c.Compliance.DeniedDestinations, _ = everyones.denied()
	logins := map[string]*importer.Line{}
	for _, g := range c.each("sendsms-user") {
		if g.Lacks("username", "password") {
			continue
		}
		login := g.Take("username")
		if earlier := logins[login]; earlier != nil {
			g.LeaveOut("%s has the same username", earlier.Place())
			continue
		}
		logins[login] = g.Head
		u := user{Tenant: c.AddTenant(c.tenantNames.New(cmp.Or(g.Take("name"), login))), forced: g.Take("forced-smsc") != ""}
		if name := g.Line("name"); name.Take() != login {
			name.Note("it names the tenant, but %%n gives the username")
		}
		u.Login, u.Password, u.PasswordLine = login, g.Take("password"), g.Line("password")
		u.DLRURL = strings.TrimSpace(g.Take("dlr-url"))
		if u.label = strings.TrimSpace(cmp.Or(g.Take("forced-smsc"), g.Take("default-smsc"))); u.forced {
			g.Line("default-smsc").LeaveOut("forced-smsc replaces it")
		}
		if isOn(g.Line("omit-empty")) {
			g.Line("omit-empty").LeaveOut("a request with no text sends an empty message")
		}
		c.setSender(u.Tenant, g)
		setLength(u.Tenant, g)
		setNetworks(u.Tenant, g)
		setDestinations(u.Tenant, g, slices.Concat(c.listFilter(g, ""), everyones.only(false)))
		g.Explain([]importer.Reason{{Keys: "*ed-prefix*", Why: "Kannel ignores it for a user; to enforce it, set the tenant's destinations or denied_destinations"}})
		users = append(users, u)
	}
	return users
}

func (c *conversion) setSender(tenant *importer.Tenant, g *importer.Group) {
	tenant.Rewrite = slices.Clone(c.reading)
	if faked := g.Take("faked-sender"); faked != "" {
		tenant.Rewrite = append(tenant.Rewrite, importer.Rewrite{Sender: faked})
		g.Line("default-sender").LeaveOut("faked-sender replaces it")
	} else if sender := cmp.Or(g.Take("default-sender"), c.smsbox.Take("global-sender")); sender != "" {
		tenant.Rewrite = append(tenant.Rewrite, importer.DefaultSender(sender))
	}
}

// maxMessages reads a setting that defaults to 1, and may be more than a message can have parts.
func maxMessages(g *importer.Group) int {
	parts := min(g.Line("max-messages").Number(0, math.MaxInt32, 1), math.MaxUint8)
	if concatenation := g.Line("concatenation"); !isOn(concatenation) && parts > 1 {
		cmp.Or(concatenation, g.Line("max-messages")).Note("Kannel sent a long text as separate messages, and here its parts are concatenated")
	}
	return parts
}

func setLength(tenant *importer.Tenant, g *importer.Group) {
	switch tenant.MaxParts = maxMessages(g); {
	case tenant.MaxParts == 0:
		tenant.Suspended = true
		g.Line("max-messages").Note("the user could send nothing, so the tenant is suspended")
	case g.Line("max-messages") == nil:
		g.Head.Note("with no max-messages Kannel cut a text to one part, and here a longer one is refused; raise max_parts to send it")
	}
}

func setDestinations(tenant *importer.Tenant, g *importer.Group, f filter) {
	allowing := f.only(false)
	var allAllowed, allDenied bool
	tenant.Destinations, allAllowed = importer.Select(allowing.sets(), allowing.passes)
	tenant.DeniedDestinations, allDenied = f.denied()
	if allDenied || !allAllowed && len(tenant.Destinations) == 0 {
		tenant.Suspended = true
		g.Head.Note("its lists leave it no number to send to, so the tenant is suspended")
	}
}
