package admission

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

// carriages say which extras the channels carry.
type carriages struct {
	// byChannel has one for each account.
	byChannel map[string][]protocol.Carriage
	names     protocol.TLVNames
	// listTerms is set when some account lets a tenant's terms pass.
	listTerms bool
}

func newCarriages(cfg *model.Config) carriages {
	all := carriages{byChannel: map[string][]protocol.Carriage{}, names: cfg.TLVs}
	for i := range cfg.Channels {
		channel := &cfg.Channels[i]
		for j := range channel.Accounts {
			carriage := channel.Accounts[j].Options.Carriage()
			all.byChannel[channel.ID], all.listTerms = append(all.byChannel[channel.ID], carriage), all.listTerms || carriage.ListsTerms()
		}
	}
	return all
}

// insists reports whether a message must be refused rather than leave without some of its
// extras. SMPP and Kannel tell a sender that a TLV with no use is ignored, so theirs may be.
func insists(m *message.Message) (onTLVs, onReplacing bool) {
	if m.Extras == nil {
		return false, false
	}
	return m.Extras.TLVs != "" && m.Extras.Family == "" && m.Origin.Via != message.ViaKannel, m.Extras.Octet(protocol.ReplaceIfPresent) != 0
}

// refuse names what a message insists on and some account of a channel would leave out.
func (c *carriages) refuse(m *message.Message, channel string) *message.Refusal {
	onTLVs, onReplacing := insists(m)
	if !onTLVs && !onReplacing {
		return nil
	}
	for _, carriage := range c.byChannel[channel] {
		if _, carried := carriage.Field(m.Extras, protocol.ReplaceIfPresent); onReplacing && !carried {
			return message.Refuse(protocol.CannotReplace, "replace_not_carried", "", "no channel of the route can replace an earlier message")
		}
		for tlv := range m.Extras.TLVs.All() {
			if onTLVs && !carriage.PassesTLV(m.Extras, tlv.Tag) {
				return message.Refuse(protocol.NotCarried, "tlv_not_carried", "tlvs", "no channel of the route passes the TLV %v", c.names.OfTag(tlv.Tag))
			}
		}
	}
	return nil
}

// appendUnfit adds the channels that refuse gives a refusal for.
func (c *carriages) appendUnfit(channels []string, m *message.Message) []string {
	if onTLVs, onReplacing := insists(m); !onTLVs && !onReplacing {
		return channels
	}
	for channel := range c.byChannel {
		if !slices.Contains(channels, channel) && c.refuse(m, channel) != nil {
			channels = append(channels, channel)
		}
	}
	slices.Sort(channels)
	return channels
}

func (d *draft) setExtras(req *Request) *message.Refusal {
	if d.extras = req.Extras; len(req.Terms) > 0 && d.policy.carriages.listTerms {
		d.extras = d.extras.Over(&protocol.Extras{Family: req.Origin.Via, Fields: protocol.Fields(req.Terms)})
	}
	switch d.Extras = d.extras; {
	case d.extras == nil:
		return nil
	case len(d.extras.TLVs) > protocol.MaxTLVBytes:
		return message.Refuse(protocol.NotCarried, "bad_tlv", "tlvs", "together they must fit %d bytes", protocol.MaxTLVBytes)
	case d.extras.Octet(protocol.RecipientIsPseudonym) != 0:
		return message.Refuse(protocol.BadRecipient, "bad_number", "to", "a pseudonym cannot be routed, or held against opt-outs")
	}
	for _, tag := range smpp.ContentTags {
		if d.extras.Family == "" && d.extras.TLVs.Has(tag) {
			return message.Refuse(protocol.NotCarried, "bad_tlv", "tlvs", "%v is made from the text, and cannot be given", d.policy.TLVs.OfTag(tag))
		}
	}
	return nil
}

// readStated reads a recipient by the type of number that its PDU states. It sets the draft's To, and returns the
// number by which it is routed. usual and refusal are from reading typed as an international number, and stand if no type applies.
func (d *draft) readStated(typed, usual string, refusal *message.Refusal) (string, *message.Refusal) {
	if d.To, d.Extras = usual, d.extras; d.stated != d.extras.Numbering(protocol.RecipientNumbering) {
		d.Extras = d.extras.WithNumbering(protocol.RecipientNumbering, d.stated)
	}
	number, local := d.policy.numbers.ReadStated(typed, message.Stated(d.stated))
	if number == "" && local == nil || d.listed {
		return usual, refusal
	}
	if unruled, _ := d.policy.number(typed, false); unruled != usual {
		return usual, refusal // One of the tenant's rules has said what it is.
	}
	if local == nil {
		d.To = number
		return number, nil
	}
	d.To, d.Extras = local.Digits, d.Extras.With(protocol.RoutedAs, local.RoutedAs)
	return local.RoutedAs, nil
}
