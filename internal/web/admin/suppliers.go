package admin

import (
	"cmp"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// callbackURL is what an operator gives a supplier that is not told with each message.
type callbackURL struct {
	Channel string `json:"channel"`
	Account string `json:"account"`
	URL     string `json:"url"`
}

func callbackURLs(c *call) error {
	var page catalog.Page[callbackURL]
	for i := range c.config.Channels {
		channel := &c.config.Channels[i]
		for j := range channel.Accounts {
			if a := &channel.Accounts[j]; a.CallbackURL != "" && channel.Supplier.Endpoint == supplier.URL {
				page.Items = append(page.Items, callbackURL{channel.Name, a.Name, a.CallbackURL})
			}
		}
	}
	return c.answer(page)
}

type registrations struct {
	Tenant    string    `json:"tenant"`
	Name      string    `json:"name"`
	Applied   time.Time `json:"applied"`
	Suppliers []struct {
		Channel   string            `json:"channel"`
		Medium    *medium.Medium    `json:"medium"`
		ID        string            `json:"id"`
		Variables map[string]string `json:"variables"`
	} `json:"suppliers"`
}

func registerTemplate(c *call) error {
	var request registrations
	if err := c.decode(&request); err != nil {
		return err
	}
	if request.Suppliers == nil {
		return required("suppliers")
	}
	var all []catalog.Registration
	for _, given := range request.Suppliers {
		channel, err := findChannel(c, given.Channel)
		if err != nil {
			return notFound("suppliers", "there is no channel %.100q", given.Channel)
		}
		in := *cmp.Or(given.Medium, &channel.Media()[0])
		if channel.Supplier == nil || !slices.Contains(channel.Media(), in) {
			return badField("suppliers", "the channel %q takes no templates for %v", channel.Name, in)
		}
		all = append(all, catalog.Registration{Channel: channel.ID, Medium: in, ID: given.ID, Variables: given.Variables})
	}
	template, err := c.Core.Catalog.Register(c.ctx, c.caller.Name, c.tenantID(request.Tenant), request.Name, request.Applied, all)
	return c.answerUnless(catalog.Named(template, &c.config.Names), missing(err, "the tenant %.100q has no template %.100q", request.Tenant, request.Name))
}
