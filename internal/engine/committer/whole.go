package committer

import (
	"cmp"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// wholeMessage is the current attempt of a message, for a supplier that takes it in one request.
func wholeMessage(m *message.Message, out *Departure, d *Delivery, cfg *model.Config, account *model.Account) *supplier.Message {
	attempt, in := m.Current(), m.Medium()
	template := m.TemplateAt(attempt.Channel, in)
	whole := &supplier.Message{
		ID: m.ID, Reference: m.ID.String() + "-" + strconv.Itoa(len(m.Attempts)), Medium: in, Tenant: m.Tenant, Class: m.Class.String(),
		From: out.From, To: out.To, Body: m.BodyIn(in), Template: template.ID, Variables: template.Variables,
		Receipt: m.AsksForReceipt(attempt) && attempt.Reports != supplier.Nothing,
	}
	if in == medium.SMS {
		whole.Text, whole.Binary, whole.Header = out.Content.Body, out.Content.Binary, out.Content.Header
	}
	if in == medium.Email && m.Class == model.Marketing && account.PublicURL != "" {
		whole.Unsubscribe = account.PublicURL + model.UnsubscribePath + cfg.Names.UnsubscribeToken(m.Tenant, in.Listed(out.To))
	}
	if d.TellValidity {
		whole.ValidUntil = m.ValidUntil.Time()
	}
	return whole
}

// inboxExpiry lets a text that is not to be kept stay in an inbox only while it is valid.
func (r *round) inboxExpiry(m *message.Message) message.Time {
	if m.Ephemeral {
		return m.ValidUntil
	}
	return r.now.Add(cmp.Or(r.config.Store.TextRetention, r.config.Store.Retention))
}
