package admin

import (
	"context"
	"fmt"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/phone"
	"github.com/shortwire-sms/shortwire/internal/view"
)

// list returns the list that the path and the query's tenant name.
func (c *call) list() (catalog.List, error) {
	switch name, tenant := c.r.PathValue("list"), c.params.String("tenant"); {
	case name == "blocked" && tenant == "":
		return catalog.BlockList(""), nil
	case name == "blocked":
		return catalog.BlockList(tenant), c.checkTenant(tenant)
	case name == "opt-outs":
		return catalog.OptOuts(tenant), c.checkTenant(tenant)
	case name == "ported" && tenant == "":
		return catalog.Ported(), nil
	case name == "ported":
		return catalog.List{}, badField("tenant", "ported numbers are the same for every tenant")
	}
	return catalog.List{}, notFound("", "the lists are blocked, opt-outs and ported")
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
	return c.answerUnless(struct {
		Number string `json:"number"`
		Listed bool   `json:"listed"`
	}{number, c.Core.Catalog.Has(list, number)}, c.checked())
}

func (c *call) addNumbers() error {
	return c.changeList(true, func(list catalog.List, carrier phone.Carrier, numbers []string) error {
		if list == catalog.Ported() {
			return c.Core.Catalog.Port(c.unstoppable(), c.caller.Name, carrier, numbers)
		}
		return c.Core.Catalog.Add(c.unstoppable(), c.caller.Name, list, numbers)
	})
}

func (c *call) removeNumbers() error {
	return c.changeList(false, func(list catalog.List, _ phone.Carrier, numbers []string) error {
		return c.Core.Catalog.Remove(c.unstoppable(), c.caller.Name, list, numbers)
	})
}

// changeList reads the whole body before it changes anything.
func (c *call) changeList(adding bool, change func(catalog.List, phone.Carrier, []string) error) error {
	list, err := c.list()
	if err != nil {
		return err
	}
	skipBad, form := c.flag("skip_bad"), c.sheetOptions()
	if err := c.checked(); err != nil {
		return err
	}
	file, err := c.readNumbers(form, adding && list == catalog.Ported())
	if err != nil {
		return err
	}
	if file.BadCount > 0 && !skipBad {
		return c.refuseLines(file.badLines)
	}
	for carrier, numbers := range file.byCarrier() {
		if err := change(list, carrier, numbers); err != nil {
			return fmt.Errorf("some of the numbers may have been applied, so send them all again: %w", err)
		}
	}
	return c.answer(struct {
		Applied int `json:"applied"`
		badLines
	}{len(file.carriers), file.badLines})
}

func (c *call) refuseLines(bad badLines) error {
	first := bad.Bad[0]
	p := problem(http.StatusUnprocessableEntity, "bad_lines", "", "nothing was applied; bad lines: %d, of which the first is line %d: %s",
		bad.BadCount, first.Line, first.Error)
	return c.write(p.Status, view.ProblemType, struct {
		view.Problem
		badLines
	}{*p, bad})
}
