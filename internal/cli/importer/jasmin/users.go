package jasmin

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

const (
	authorization = "mt_messaging_cred authorization "
	valueFilter   = "mt_messaging_cred valuefilter "
	quota         = "mt_messaging_cred quota "
	// longContentParts is the default of long_content_max_parts in jasmin.cfg.
	longContentParts = 5
)

func (c *conversion) readUser(o *object) {
	if o.Lacks("username", "password") {
		return
	}
	login := o.Take("username")
	if slices.ContainsFunc(c.Tenants, func(t *importer.Tenant) bool { return t.Login == login }) {
		o.LeaveOut("an earlier user has the same username")
		return
	}
	t := c.AddTenant(c.tenantNames.New(o.id))
	c.tenants[o.id] = t
	t.Login, t.Password, t.PasswordLine = login, o.Take("password"), o.Line("password")
	group := c.find("group", o.Take("gid"))
	t.Suspended = o.disabled != nil || group != nil && group.disabled != nil
	t.MaxConnections = o.setting("smpps_cred quota max_bindings").Number(1, 1<<20, 0)
	if t.MaxParts = longContentParts; isOff(o.Line(authorization + "http_long_content")) {
		t.MaxParts = 1
	}
	if httpLine, smppLine := o.Line(authorization+"http_send"), o.Line(authorization+"smpps_send"); isOff(httpLine) && isOff(smppLine) {
		t.Suspended = true
		httpLine.Note("the user could send nothing, so the tenant is suspended")
	} else {
		for _, line := range []*importer.Line{httpLine, smppLine} {
			leaveOutIfOff(line)
		}
	}
	setRate(t, o)
	setSender(t, o)
	setNetworks(t, o.Line("smpps_cred authorization ip"))
	c.setDestinations(t, o.Line(valueFilter+"dst_addr"))
	for _, line := range o.Unread() {
		if strings.Contains(line.Key, " authorization ") {
			leaveOutIfOff(line)
		} else if strings.HasPrefix(line.Key, valueFilter) && !slices.Contains(openFilters, line.Take()) {
			line.LeaveOut("only recipients are filtered; see a tenant's senders, forbidden_words and require_template")
		}
	}
}

// openFilters are Jasmin's defaults, which refuse nothing that we take.
var openFilters = []string{".*", "^.*$", "^[0-3]$", `^\d+$`}

func leaveOutIfOff(permission *importer.Line) {
	if isOff(permission) {
		permission.LeaveOut("a tenant may use every interface and every field")
	}
}

func setRate(t *importer.Tenant, o *object) {
	lines := []*importer.Line{o.setting(quota + "http_throughput"), o.setting(quota + "smpps_throughput")}
	t.Rate = max(lines[0].Rate(), lines[1].Rate())
	if lines[0].Rate() != lines[1].Rate() {
		cmp.Or(lines...).Note("a tenant has one rate for HTTP and SMPP together, which is %v", t.Rate)
	}
}

func setSender(t *importer.Tenant, o *object) {
	sender := o.setting("mt_messaging_cred defaultvalue src_addr").Take()
	if sender == "" {
		return
	}
	t.Rewrite = []importer.Rewrite{importer.DefaultSender(sender)}
	if line := o.Line(authorization + "src_addr"); isOff(line) {
		t.Rewrite = []importer.Rewrite{{Sender: sender}}
		line.Note("a request that names a sender is not refused, but sent from the default")
	}
}

func setNetworks(t *importer.Tenant, line *importer.Line) {
	networks := strings.FieldsFunc(line.Take(), func(r rune) bool { return r == ',' || r == ' ' })
	if len(networks) > 0 && !slices.Contains(networks, "0.0.0.0/0") {
		t.Allow = networks
		line.Note("it now holds for HTTP too")
	}
}

func (c *conversion) setDestinations(t *importer.Tenant, line *importer.Line) {
	if line == nil {
		return
	}
	allowed, err := c.prefixes(line)
	if err != nil {
		line.LeaveOut("%v", err)
	} else if !allowed[""] {
		t.Destinations = slices.Sorted(maps.Keys(allowed))
	}
}

// prefixes reads a pattern of recipients.
func (c *conversion) prefixes(line *importer.Line) (importer.Prefixes, error) {
	written, err := importer.PatternPrefixes(line, true)
	if err != nil {
		return nil, err
	}
	if set := importer.PrefixesOf(line, written, c.international); len(set) > 0 {
		return set, nil
	}
	return nil, errors.New("the pattern matches no international number; for national ones, give --country")
}
