package admin

import (
	"errors"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

var erasureRoutes = []route{
	{"POST /admin/erase", operator, eraseAddress},
	{"GET /admin/erasures/{id}", viewer, noParams(getErasure)},
	{"POST /admin/purge", operator, noParams(purgeFiles)},
	{"POST /admin/export", support, exportAddress},
}

// personChoice is an address, for one tenant or for all.
type personChoice struct {
	view.Person `json:",inline"`
	Tenant      string `json:"tenant,omitzero"`
}

type exportChoice struct {
	Choice personChoice `json:",inline"`
	Cursor protocol.ID  `json:"cursor,omitzero"`
}

func (p *personChoice) request(c *call) (erasure.Request, error) {
	request := erasure.Request{Operator: c.caller.Name}
	if p.Tenant != "" {
		tenant, err := findTenant(c, p.Tenant)
		if err != nil {
			return request, err
		}
		request.Tenant = tenant.ID
	}
	var refusal *view.Problem
	if request.Address, refusal = p.Read(c.Core.Admission.Number); refusal != nil {
		return request, refusal
	}
	return request, nil
}

func eraseAddress(c *call) error {
	var choice personChoice
	if err := c.decode(&choice); err != nil {
		return err
	}
	request, err := choice.request(c)
	if err != nil {
		return err
	}
	done, err := c.Core.Eraser.Erase(c.ctx, request)
	if refusal := view.ErasureRefused(err); refusal != nil {
		return refusal
	} else if err != nil {
		return err
	}
	return c.write(view.ErasureStatus(&done), "application/json", done)
}

func getErasure(c *call) error {
	found, err := c.Core.Eraser.Get(c.ctx, "", c.pathValue("id"))
	return c.answerUnless(found, missing(err, "there is no such erasure"))
}

func purgeFiles(c *call) error {
	c.auditOrLog("store.purge", c.config.Node.Name, "")
	err := c.Core.Eraser.Purge(c.ctx)
	if errors.Is(err, store.ErrPurging) {
		return problem(http.StatusConflict, "purge_under_way", "", "%v; try again when that has ended", err)
	}
	return c.done(err)
}

func exportAddress(c *call) error {
	var choice exportChoice
	if err := c.decode(&choice); err != nil {
		return err
	}
	request, err := choice.Choice.request(c)
	if err != nil {
		return err
	}
	export, err := c.Core.Eraser.Export(c.ctx, request, choice.Cursor)
	return c.answerUnless(view.OfPersonalData(request.Address, &export, c.config, func(m *message.Message) shownMessage { return showMessage(c, m, true) }), err)
}
