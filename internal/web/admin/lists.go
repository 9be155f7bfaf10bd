package admin

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

var listRoutes = []route{
	{"GET /admin/lists/{list}", support, getList},
	{"POST /admin/lists/{list}/add", support, addNumbers},
	{"POST /admin/lists/{list}/remove", operator, removeNumbers},
}

// tenantsLists are those of which each tenant has its own.
var tenantsLists = map[string]func(tenant string) catalog.List{
	"blocked": catalog.BlockList, "opt-outs": catalog.OptOuts, "dead-addresses": catalog.DeadAddresses,
}

// listInPath returns the list that the path and the query's tenant name.
func listInPath(c *call) (catalog.List, error) {
	name, owner := c.pathValue("list"), c.params.String("tenant")
	switch {
	case name == "blocked" && owner == "":
		return catalog.BlockList(""), nil
	case name == "ported" && owner == "":
		return catalog.Ported(), nil
	case name == "ported":
		return catalog.List{}, badField("tenant", "ported numbers are the same for every tenant")
	case tenantsLists[name] == nil:
		return catalog.List{}, notFound("", "the lists are blocked, opt-outs, dead-addresses and ported")
	}
	tenant, err := findTenant(c, owner)
	if err != nil {
		return catalog.List{}, err
	}
	return tenantsLists[name](tenant.ID), nil
}

// numberListing says whether a list has one number.
type numberListing struct {
	Number string `json:"number"`
	Listed bool   `json:"listed"`
	// Everywhere is set when a tenant's block list is asked, and every tenant's has the number.
	Everywhere bool `json:"everywhere,omitzero"`
}

func getList(c *call) error {
	list, err := listInPath(c)
	if err != nil {
		return err
	}
	number := c.params.Phone("number", c.Core.Admission.Number)
	if number == "" {
		return answerPage(c, func(ctx context.Context, q catalog.Query) (catalog.Page[catalog.Listed], error) {
			return c.Core.Catalog.Numbers(ctx, list, q)
		})
	}
	tenant := c.queriedTenant()
	return c.answerUnless(numberListing{
		number, c.Core.Catalog.Has(list, number),
		tenant != "" && list == catalog.BlockList(tenant) && c.Core.Catalog.Has(catalog.BlockList(""), number),
	}, c.checked())
}

// listChange accounts for every line of a body of numbers.
type listChange struct {
	// Applied counts the numbers that changed, and Unchanged those that were so already.
	Applied   int `json:"applied"`
	Unchanged int `json:"unchanged"`
	// StillBlocked counts the numbers of a removal that another block list has.
	StillBlocked int `json:"still_blocked"`
	sheet.LeftOut
}

// maxBlockedBySupport keeps a wrong file from stopping traffic, since support cannot undo a block.
const maxBlockedBySupport = 100

func addNumbers(c *call) error {
	if c.pathValue("list") != "blocked" {
		if err := c.require(model.Operator); err != nil {
			return err
		}
	}
	return changeList(c, false)
}

func removeNumbers(c *call) error { return changeList(c, true) }

// changeList reads the whole body before it changes anything.
func changeList(c *call, remove bool) error {
	list, err := listInPath(c)
	if err != nil {
		return err
	}
	skipBad, form := c.flag("skip_bad"), numberFileOptions(c)
	if err := c.checked(); err != nil {
		return err
	}
	if list != catalog.Ported() {
		form.Recipients = sheet.PhonesOrAddresses
	}
	file := &numberFile{read: c.Core.Admission.ListedNumber}
	if remove {
		file.read = c.Core.Admission.Number // A number of a wrong length may be on the list already.
	} else if list == catalog.Ported() {
		file.networks = c.Core.Catalog.Networks()
	}
	if err := readFile(c, func(saved *os.File) error { return file.readSheet(saved, form) }); err != nil {
		return err
	}
	if file.BadCount > 0 && !skipBad {
		return refuseLines(file.BadLines)
	}
	change := listChange{LeftOut: file.LeftOut}
	for operator, numbers := range file.byOperator() {
		if c.caller.Role < model.Operator && len(numbers) > maxBlockedBySupport {
			return problem(http.StatusForbidden, "role_too_low", "", "blocking over %d numbers at once needs the role operator", maxBlockedBySupport)
		}
		edit := catalog.ListEdit{List: list, Numbers: numbers, Remove: remove, Operator: operator}
		changed, err := c.Core.Catalog.Edit(c.unstoppable(), c.caller.Name, edit)
		if err != nil {
			return fmt.Errorf("some of the numbers may have been applied, so send them all again: %w", err)
		}
		change.Applied, change.Unchanged = change.Applied+changed, change.Unchanged+len(numbers)-changed
		if tenant := c.queriedTenant(); remove && list == catalog.BlockList(tenant) {
			change.StillBlocked += countBlocked(c, tenant, numbers)
		}
	}
	return c.answer(change)
}

// countBlocked counts the numbers that a tenant may not write to; for "", that some tenant may not.
func countBlocked(c *call, tenant string, numbers []string) (blocked int) {
	var lists []*catalog.Tenant
	for i := range c.config.Tenants {
		if id := c.config.Tenants[i].ID; !excludes(tenant, id) {
			lists = append(lists, c.Core.Catalog.Tenant(id))
		}
	}
	for _, number := range numbers {
		if slices.ContainsFunc(lists, func(t *catalog.Tenant) bool { return t.Blocks(number) }) {
			blocked++
		}
	}
	return blocked
}
