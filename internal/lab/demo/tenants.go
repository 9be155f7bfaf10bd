package demo

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// patience bounds a tenant's wait for the gateway, and so the demo's wait to stop.
const patience = 5 * time.Second

// customer is a tenant that binds to one of the gateway's listeners.
type customer struct {
	identity
	Dialect protocol.Dialect
	// Address points into the world's ports.
	Address  *string
	DialBack string

	tenant *testkit.Tenant
}

func (c *customer) start(w *World) (err error) {
	c.tenant, err = testkit.StartTenant(testkit.TenantConfig{
		Dialect: c.Dialect, Address: *c.Address, Login: c.Login, Password: password, DialBack: c.DialBack,
		CountOnly: true, Patience: patience,
		OnDelivery: func(pdu *protocol.PDU) testkit.Response {
			c.hear(pdu, w.journal)
			return testkit.Response{}
		},
	})
	return err
}

func (c *customer) hear(pdu *protocol.PDU, j journal) {
	e, part := event{Tenant: c.Name, Via: c.Dialect.Name()}, testkit.Part{Message: pdu.Message}
	switch pdu.Kind {
	case protocol.Receipt:
		e.Event, e.ID, e.Phone, e.Text = receipt, string(pdu.ID), part.Recipient(), pdu.Report.State.String()
	case protocol.Reply:
		e.Event, e.Phone, e.Text = reply, part.Sender(), part.Text()
	default:
		return
	}
	j.note(e)
}

func (c *customer) send(ctx context.Context, to, text string) (e event, _ error) {
	e = event{Tenant: c.Name, Via: c.Dialect.Name()}
	if !c.tenant.Connected() {
		if err := c.tenant.Connect(ctx); err != nil {
			return e, err
		}
	}
	answers, err := c.tenant.SubmitText(c.Sender, to, text)
	if err != nil {
		return e, err
	}
	for _, answer := range answers {
		if answer.Status != 0 {
			return e, fmt.Errorf("refused with %s", c.Dialect.StatusName(protocol.Submit, answer.Status))
		}
	}
	e.ID, e.Parts = answers[0].ID, len(answers)
	return e, nil
}

func (w *World) sendAsShop(ctx context.Context, to, text string) (event, error) {
	return w.post(ctx, &view.Draft{To: []string{to}, Text: text})
}

func (w *World) post(ctx context.Context, draft *view.Draft) (event, error) {
	e := event{Tenant: shop, Via: "http"}
	api := client.Client{URL: "http://" + w.API, Key: w.Shop.APIKey, Patience: patience}
	answer, err := api.Send(ctx, "", &view.Send{Draft: *draft})
	if err == nil {
		e.ID, e.Parts = answer.Messages[0].ID.String(), answer.Messages[0].Parts
	}
	return e, err
}

// hearWebhook is the shop's webhook. It prints a visitor's receipts too.
func (w *World) hearWebhook(answer http.ResponseWriter, request *http.Request) {
	var heard view.Event
	if err := json.UnmarshalRead(request.Body, &heard); err != nil {
		http.Error(answer, err.Error(), http.StatusBadRequest)
		return
	}
	if !strings.HasPrefix(heard.Type, "message.") {
		return // A notice, such as a template's approval.
	}
	data := &heard.Data
	e := event{Event: receipt, Tenant: shop, Via: "http", ID: data.ID.String(), Phone: data.To, Text: data.Status.String()}
	if data.Medium != medium.SMS {
		e.Text += " by " + data.Medium.String()
	}
	if data.Status == message.Received && data.Text != nil {
		e.Event, e.Phone, e.Text = reply, data.From, *data.Text
	}
	w.journal.note(e)
}
