// Package kannel turns a kannel.conf into our configuration. It follows Kannel 1.4.5.
package kannel

import (
	"cmp"
	"context"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// conversion is one import.
type conversion struct {
	importer.Document
	importer.Options
	source *importer.Source
	groups []*importer.Group
	// core and smsbox are empty when the file lacks them.
	core, smsbox *importer.Group
	lists        *lists
	unified      unifiedPrefix
	// reading are the rules that make what tenants type international.
	reading []importer.Rewrite
	tlvs    []*tlv
	links   []*link
	joined  []joinedID
	// services is the tenant of the groups sms-service, if there are any.
	services    *importer.Tenant
	tenantNames importer.Names
}

// Import reads a file and those that it includes.
func Import(ctx context.Context, name string, options importer.Options) (*importer.Result, error) {
	c := &conversion{Options: options, source: new(importer.Source), tenantNames: importer.Names{}}
	var err error
	if c.groups, err = parse(c.source, name); err != nil {
		return nil, err
	}
	c.lists = newLists(ctx, options.Offline)
	c.core, c.smsbox = c.single("core"), c.single("smsbox")
	c.ports()
	c.unified = c.readUnified(c.core.Line("unified-prefix"), true)
	c.readTLVs()
	c.readLinks()
	users := c.readUsers()
	c.readServices()
	c.route(users)
	for _, g := range c.groups {
		if why, known := otherGroups[g.Head.Value]; known {
			g.LeaveOut("%s", why)
		} else if !g.Head.IsTaken() {
			g.LeaveOut("Shortwire has nothing like the group %.30q", g.Head.Value)
		}
		g.Explain(reasons)
	}
	return c.Finish(c.source, options)
}

// each takes the groups of one kind.
func (c *conversion) each(kind string) (groups []*importer.Group) {
	for _, g := range c.groups {
		if g.Head.Value == kind {
			g.Head.Take()
			groups = append(groups, g)
		}
	}
	return groups
}

func (c *conversion) single(kind string) *importer.Group {
	groups := append(c.each(kind), new(importer.Group))
	for i := 1; i < len(groups)-1; i++ {
		groups[i].LeaveOut("%s is already the group %s", groups[0].Head.Place(), kind)
	}
	return groups[0]
}

func (c *conversion) ports() {
	const everywhere = "0.0.0.0"
	if port := c.smsbox.Line("sendsms-port").Port(); port != 0 {
		host := cmp.Or(strings.Trim(c.smsbox.Take("sendsms-interface"), "*"), everywhere)
		c.API.Listen = importer.Address(host, port)
		c.API.TLS = c.serverTLS(c.smsbox.Line("sendsms-port-ssl"))
	} else {
		c.source.Note("the file has no sendsms-port, so api.listen keeps its default")
	}
	if path := c.smsbox.Line("sendsms-url"); path.Take() != "/cgi-bin/sendsms" {
		path.LeaveOut("the path is always /cgi-bin/sendsms")
	}
	if port := c.core.Line("admin-port").Port(); port != 0 {
		c.Admin.Listen, c.Admin.Token = importer.Address("127.0.0.1", port), strings.TrimSpace(c.core.Take("admin-password"))
		c.core.Line("admin-port").Note("it serves the console, on loopback, with admin-password as the token; Kannel's status page and commands are gone")
	}
	c.Webhooks.Timeout = c.smsbox.Line("http-timeout").Seconds()
	c.Messages.AssemblyTimeout = c.core.Line("sms-combine-concatenated-mo-timeout").Seconds()
	if joins := c.core.Line("sms-combine-concatenated-mo"); !isOn(joins) {
		joins.LeaveOut("the parts of a reply are always joined")
	}
	if immediate := c.smsbox.Line("immediate-sendsms-reply"); isOn(immediate) {
		immediate.LeaveOut(`a request is answered once it is stored, with "0: Accepted for delivery" and not "Sent."`)
	}
}

func (c *conversion) serverTLS(wanted *importer.Line) *importer.ServerTLS {
	if !isOn(wanted) {
		return nil
	}
	return &importer.ServerTLS{Cert: c.core.Take("ssl-server-cert-file"), Key: c.core.Take("ssl-server-key-file")}
}
