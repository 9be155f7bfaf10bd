package admission

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

var (
	notRegistered = message.Refuse(protocol.NoRoute, "template_not_registered", "template",
		"the route's suppliers take only templates that they have registered, and this message has none")
	notText      = message.Refuse(protocol.NoRoute, "binary_not_carried", "data", "no channel of the route carries binary messages or headers")
	otherService = message.Refuse(protocol.NoRoute, "no_route", "to", "no channel of the route is for an address of this form")
)

func (p *policy) addSuppliers() {
	for i := range p.Channels {
		channel := &p.Channels[i]
		for _, in := range channel.Media() {
			if channel.Supplier != nil {
				p.suppliers[in] = append(p.suppliers[in], channel)
				p.takeTemplates = p.takeTemplates || channel.NeedsTemplate(in)
			}
		}
	}
}

// refuse says why a channel cannot carry what a message that has one step says, or is nil.
func (p *policy) refuse(m *message.Message, channel *model.Channel) *message.Refusal {
	if refusal := p.carriages.refuse(m, channel.ID); refusal != nil || channel.Supplier == nil {
		return refusal
	}
	return supplierRefusal(m, channel)
}

func supplierRefusal(m *message.Message, channel *model.Channel) *message.Refusal {
	switch in, reaches := m.Medium(), channel.Supplier.Reaches; {
	case reaches != nil && !reaches(m.To):
		return otherService
	case m.Content.Body == "" && m.Details == nil: // A part of a long message is judged once it is joined.
	case channel.NeedsTemplate(in) && m.TemplateAt(channel.ID, in).ID == "":
		return notRegistered
	case (m.Content.Binary || m.Content.Header != "") && !channel.Accounts[0].Traits.Binary:
		return notText
	}
	return nil
}
