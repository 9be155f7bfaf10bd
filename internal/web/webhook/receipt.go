package webhook

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
)

// receipt holds the fields of an SMPP receipt's text, whatever the carrier spoke.
type receipt struct{ delivered, submitted, done, word, err string }

func receiptOf(event *message.Event) receipt {
	const minutes = "0601021504"
	r := receipt{
		delivered: "000",
		submitted: event.Submitted.Time().Format(minutes), done: event.DoneAt().Time().Format(minutes),
		word: cmp.Or(event.Report.Word, event.Report.State.String()), err: string(smpp.AppendErr(nil, []byte(event.ErrorCode()))),
	}
	if event.Status == message.Delivered {
		r.delivered = "001"
	}
	return r
}

// linkName is the channel as Kannel's %i and Jasmin's connector give it. The
// operator's suppliers are its own business, unless the tenant is set to see them.
func linkName(event *message.Event, tenant *model.Tenant, cfg *model.Config) string {
	if tenant.SeesSuppliers {
		return cfg.Names.Channels.Name(event.Channel)
	}
	return "shortwire"
}
