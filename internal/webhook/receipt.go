package webhook

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/internal/message"
)

// receipt holds the fields of an SMPP receipt's text, whatever the carrier spoke.
type receipt struct{ delivered, submitted, done, word, err string }

func receiptOf(event *message.Event) receipt {
	const minutes = "0601021504"
	r := receipt{
		delivered: "000",
		submitted: event.Submitted.Time().Format(minutes), done: event.Report.At.Time().Format(minutes),
		word: cmp.Or(event.Report.Word, event.Report.State.String()), err: cmp.Or(event.Report.Error, "000"),
	}
	if event.Status == message.Delivered {
		r.delivered = "001"
	}
	return r
}
