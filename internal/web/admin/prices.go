package admin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// priceOwnerInPath is a channel or a tenant, with what the configuration says of its prices.
type priceOwner struct {
	catalog.PriceOwner
	name, currency string
	configured     model.PriceList
	expectsLists   bool
}

func channelsPrices(c *model.Channel) priceOwner {
	return priceOwner{catalog.PriceOwner{Kind: catalog.OfChannel, ID: c.ID}, c.Name, c.Currency, c.Prices, c.ImportedPrices}
}

func tenantsPrices(t *model.Tenant) priceOwner {
	return priceOwner{catalog.PriceOwner{Kind: catalog.OfTenant, ID: t.ID}, t.Name, t.Currency, t.Prices, t.ImportedPrices}
}

func priceOwners(cfg *model.Config) (owners []priceOwner) {
	for i := range cfg.Channels {
		owners = append(owners, channelsPrices(&cfg.Channels[i]))
	}
	for _, t := range cfg.Tenants {
		owners = append(owners, tenantsPrices(t))
	}
	return owners
}

func priceOwnerInPath(c *call) (priceOwner, error) {
	switch name := c.pathValue("owner"); c.pathValue("kind") {
	case catalog.OfChannel:
		channel, err := findChannel(c, name)
		if err != nil {
			return priceOwner{}, err
		}
		return channelsPrices(channel), nil
	case catalog.OfTenant:
		tenant, err := findTenant(c, name)
		if err != nil {
			return priceOwner{}, err
		}
		return tenantsPrices(tenant), nil
	}
	return priceOwner{}, notFound("", "prices belong to a channel or a tenant, as in /admin/prices/channel/NAME")
}

func listPriceLists(c *call) error {
	var all catalog.Page[tariff.Owner]
	for _, owner := range priceOwners(c.config) {
		shown := tariff.Owner{Kind: owner.Kind, Name: owner.name, Currency: owner.currency, Configured: len(owner.configured)}
		if book := c.Core.Catalog.CurrentBook(owner.PriceOwner).Load(); book != nil {
			shown.Lists = book.Standings(owner.currency, time.Now())
		}
		all.Items = append(all.Items, shown)
	}
	return c.answer(all)
}

func listPrices(c *call) error {
	owner, err := priceOwnerInPath(c)
	if err != nil {
		return err
	}
	// A page takes as much work as all of them, so whoever wants them all asks once.
	page, all, search := c.params.Page(), c.flag("all"), sheet.Fold(c.params.String("search"))
	offset, err := strconv.Atoi(cmp.Or(page.Cursor, "0"))
	if err != nil || offset < 0 {
		c.params.Refuse("cursor", "it is not one that a page gave")
	}
	if err := c.checked(); err != nil {
		return err
	}
	lists, err := c.Core.Catalog.PriceLists(c.ctx, owner.PriceOwner)
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(lists.Entries(owner.currency, c.Core.Catalog.Networks(), time.Now()), func(e tariff.Entry) bool {
		return search != "" && !strings.Contains(sheet.Fold(e.String()+e.Name), search)
	})
	found := catalog.Page[tariff.Entry]{Items: entries[min(offset, len(entries)):]}
	if limit := page.Size(); len(found.Items) > limit && !all {
		found.Items, found.Next = found.Items[:limit], strconv.Itoa(offset+limit)
	}
	return c.answer(found)
}

const maxListName = 200

func priceOptions(c *call, owner priceOwner) pricefile.Options {
	return pricefile.Options{
		Options: fileOptions(c), PriceColumn: c.option(pricefile.PriceColumn), Currency: c.option(pricefile.Currency), From: c.option(pricefile.From),
		Decimal: decimalMark(c), DateOrder: dateOrder(c),
		OwnersCurrency: owner.currency, Zone: c.config.Billing.TimeZone.Location, Networks: c.Core.Catalog.Networks(), Now: time.Now(),
	}
}

func previewPrices(c *call) error { return readPrices(c, readImportOptions(c, true)) }

func importPrices(c *call) error { return readPrices(c, readImportOptions(c, false)) }

func readPrices(c *call, how importing) error {
	owner, err := priceOwnerInPath(c)
	if err != nil {
		return err
	}
	form, name := priceOptions(c, owner), c.params.String("name")
	if utf8.RuneCountInString(name) > maxListName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		c.params.Refuse("name", "it must be text of at most %d characters", maxListName)
	}
	if err := cmp.Or(c.checked(), checkComparable(c, owner)); err != nil {
		return err
	}
	var list *tariff.List
	var report pricefile.PricesReport
	err = readFile(c, func(file *os.File) (err error) {
		list, report.Reading, err = pricefile.ReadPrices(file, form)
		return err
	})
	if err != nil {
		return err
	}
	if err := how.check(len(list.Rows), report.BadLines); err != nil {
		return err
	}
	list.Name, list.Partial = name, how.partial
	report.Outcome, report.Changes, err = c.Core.Catalog.ImportPrices(c.unstoppable(), how.Import, owner.PriceOwner, list, owner.configured)
	if replaced, ok := errors.AsType[*tariff.ReplacedError](err); ok {
		return ambiguous(pricefile.From, fmt.Sprintf("%v; to use it all the same, give %s", replaced, form.Spell(pricefile.From, "now")))
	}
	report.List = list.Heading
	return c.answerUnless(report, err)
}

// checkComparable does for a channel's first list what loading the configuration does for the prices that it declares.
func checkComparable(c *call, owner priceOwner) error {
	if owner.Kind != catalog.OfChannel {
		return nil
	}
	hasLists := func(channel *model.Channel) bool {
		return c.Core.Catalog.CurrentBook(catalog.PriceOwner{Kind: catalog.OfChannel, ID: channel.ID}).Load() != nil
	}
	if other, currency := c.config.IncomparableWith(c.config.Channel(owner.ID), hasLists); other != "" {
		return problem(http.StatusConflict, "conflict", "", "the prices of %s are in %s and would be compared with those of %s in %s; state their billing.exchange_rates first",
			owner.name, owner.currency, other, currency)
	}
	return nil
}

func withdrawPrices(c *call) error {
	owner, err := priceOwnerInPath(c)
	if err != nil {
		return err
	}
	id := c.pathValue("id")
	return c.done(missing(c.Core.Catalog.WithdrawPrices(c.ctx, c.caller.Name, owner.PriceOwner, id), "the %s %s has no price list %.40q", owner.Kind, owner.name, id))
}

// examinePrices finds what the configuration names and no import has supplied.
func (f findings) examinePrices(c *call) {
	for _, owner := range priceOwners(c.config) {
		if book := c.Core.Catalog.CurrentBook(owner.PriceOwner).Load(); (owner.expectsLists || book != nil) && book.In(owner.currency) == nil {
			f.add("prices_missing", owner.name, 0, "")
		}
	}
	networks := c.Core.Catalog.Networks()
	for i := range c.config.Routes {
		route := &c.config.Routes[i]
		if unknown := networks.Unknown(&route.Match); unknown != nil {
			f.add("network_unknown", route.Name, 0, strings.Join(unknown, ", "))
		}
	}
}
