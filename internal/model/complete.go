package model

import "strconv"

// Complete validates a Config that was decoded from input onto Defaults, and fills
// in the defaults that depend on other settings. c can be used only if report is
// empty afterwards. Each id is the name, until WithIdentities.
func (c *Config) Complete(input Input, report *Report) {
	v, root := newValidator(input, report), &Path{}
	v.node(root, c)
	v.shared(root, c)
}

// CompleteShared is Complete for a Config that was decoded onto SharedDefaults.
func (c *Config) CompleteShared(input Input, report *Report) {
	newValidator(input, report).shared(&Path{}, c)
}

// validator holds the state of one Complete, CompleteItem or Extend.
type validator struct {
	input  Input
	report *Report
	// certificates is the only folder whose files the input may name. It is empty for the node's own file.
	certificates string
	// byName has faults refer to items by name. subject is then the tenant to blame for a clash.
	byName  bool
	subject string
}

func newValidator(input Input, report *Report) *validator {
	return &validator{input: input, report: report}
}

// shared completes the sections that a cluster's nodes have in common.
func (v *validator) shared(root *Path, c *Config) {
	v.policies(root, c)
	v.exchangeRates(root.key("billing").key("exchange_rates"), &c.Billing)
	v.tlvNames(root.key("named_tlvs"), c.TLVs)
	v.listeners(root.key("listeners"), c)
	for i, t := range c.Tenants {
		v.tenant(root.key("tenants").item(i), t, c)
		t.ID = t.Name
	}
	for i := range c.Channels {
		v.channel(root.key("channels").item(i), &c.Channels[i], c)
	}
	for i := range c.Routes {
		v.route(root.key("routes").item(i), &c.Routes[i])
	}
	v.relations(root, c, "")
	v.keywords(root.key("keywords"), c.Keywords, c)
	if len(v.report.faults) == 0 {
		c.setIDs()
	}
}

// relations checks complete items against each other, and adds the implied route. It
// changes no item, since a running Config may share them.
func (v *validator) relations(root *Path, c *Config, fallback string) {
	v.tenantRelations(root.key("tenants"), c, c.indexNames(v.subject))
	v.channelRelations(root.key("channels"), c)
	v.ports(root, c)
	v.margins(root, c)
	v.routeRelations(root.key("routes"), c)
	v.impliedRoute(root.key("routes"), c, fallback)
	v.plans(root, c)
	v.listenerNames(root, c)
	v.proxies(root, c)
}

// item returns the path of a named item of a list.
func (v *validator) item(list *Path, i int, name string) *Path {
	p := list.item(i)
	if v.byName {
		p.label = name
	}
	return p
}

// source returns the path that decides the value at p.
func (v *validator) source(p *Path) *Path {
	if p.inherited != nil && !v.input.Stated(p) && v.input.Stated(p.inherited) {
		return p.inherited
	}
	return p
}

// given reports whether a value is stated at p or inherited.
func (v *validator) given(p *Path) bool { return v.input.Stated(v.source(p)) }

func (v *validator) fault(at *Path, problem, suggestion string) {
	at = v.source(at)
	v.faultBeside(at, at, problem, suggestion)
}

// faultBeside reports a missing value on the line of the one that calls for it.
func (v *validator) faultBeside(at, cause *Path, problem, suggestion string) {
	v.report.Fault(at, v.input.Line(cause), problem, suggestion)
}

// reject reports a value that cannot be used, and mutes later faults within it.
func (v *validator) reject(at *Path, problem, suggestion string) {
	v.fault(at, problem, suggestion)
	v.report.Mute(at)
}

// position refers to a value as "line 7", or as "routes[2]" in an input without lines.
func (v *validator) position(p *Path) string {
	if line := v.input.Line(p); line > 0 {
		return "line " + strconv.Itoa(line)
	}
	return p.String()
}

// where refers to a value as "on line 7", or as "at routes[2]" in an input without lines.
func (v *validator) where(p *Path) string {
	if v.input.Line(p) > 0 {
		return "on " + v.position(p)
	}
	return "at " + p.String()
}

// withLine refers to a value as "routes[2] on line 7", or by its path alone in an input without lines.
func (v *validator) withLine(p *Path) string {
	if v.input.Line(p) > 0 {
		return p.String() + " " + v.where(p)
	}
	return p.String()
}
