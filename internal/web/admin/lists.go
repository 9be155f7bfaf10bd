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
	{"GET /admin/lists/{list}", support, (*call).listed},
	{"POST /admin/lists/{list}/add", support, (*call).addNumbers},
	{"POST /admin/lists/{list}/remove", operator, (*call).removeNumbers},
}

// list returns the list that the path and the query's tenant name.
func (c *call) list() (catalog.List, error) {
	switch name, tenant := c.r.PathValue("list"), c.params.String("tenant"); {
	case name == "blocked" && tenant == "":
		return catalog.BlockList(""), nil
	case name == "blocked":
		return catalog.BlockList(c.tenantID(tenant)), c.checkTenant(tenant)
	case name == "opt-outs":
		return catalog.OptOuts(c.tenantID(tenant)), c.checkTenant(tenant)
	case name == "dead-addresses":
		return catalog.DeadAddresses(c.tenantID(tenant)), c.checkTenant(tenant)
	case name == "ported" && tenant == "":
		return catalog.Ported(), nil
	case name == "ported":
		return catalog.List{}, badField("tenant", "ported numbers are the same for every tenant")
	}
	return catalog.List{}, notFound("", "the lists are blocked, opt-outs, dead-addresses and ported")
}

// numberListing says whether a list has one number.
type numberListing struct {
	Number string `json:"number"`
	Listed bool   `json:"listed"`
	// Everywhere is set when a tenant's block list is asked, and every tenant's has the number.
	Everywhere bool `json:"everywhere,omitzero"`
}

func (c *call) listed() error {
	list, err := c.list()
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

func (c *call) addNumbers() error {
	if c.r.PathValue("list") != "blocked" {
		if err := c.require(model.Operator); err != nil {
			return err
		}
	}
	return c.changeList(false)
}

func (c *call) removeNumbers() error { return c.changeList(true) }

// changeList reads the whole body before it changes anything.
func (c *call) changeList(remove bool) error {
	list, err := c.list()
	if err != nil {
		return err
	}
	skipBad, form := c.flag("skip_bad"), c.sheetOptions()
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
	if err := c.readFile(func(saved *os.File) error { return file.readSheet(saved, form) }); err != nil {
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
			change.StillBlocked += c.countBlocked(tenant, numbers)
		}
	}
	return c.answer(change)
}

// countBlocked counts the numbers that a tenant may not write to; for "", that some tenant may not.
func (c *call) countBlocked(tenant string, numbers []string) (blocked int) {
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
