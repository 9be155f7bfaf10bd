package webhook

import (
	"fmt"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The bits of Kannel's dlr-mask, which are also the values of %d.
const (
	dlrDelivered = 1 << iota
	dlrFailed
	dlrPending
	dlrAccepted
	dlrRefused
	dlrExpired

	dlrReceipts = dlrDelivered | dlrFailed | dlrPending | dlrExpired
)

// KannelOrigin returns the origin of a message with a dlr-mask and a dlr-url.
func KannelOrigin(mask uint16, dlrURL string) message.Origin {
	origin := message.Origin{Via: message.ViaKannel}
	if mask&dlrReceipts != 0 {
		// With receipts for failures only, a delivery would look like a lost receipt.
		origin.Receipt = protocol.Always
	}
	if mask&dlrPending != 0 {
		origin.Receipt |= protocol.OnProgress
	}
	if mask != 0 && dlrURL != "" {
		origin.Callback, origin.Flags = dlrURL, mask
		origin.Accepted, origin.Progress = mask&(dlrAccepted|dlrRefused) != 0, mask&dlrPending != 0
	}
	return origin
}

// CheckKannelURL is CheckURL for a URL with Kannel's escapes.
func CheckKannelURL(pattern string, settings *model.Webhooks) error {
	if len(pattern) > MaxURL {
		return CheckURL(pattern, settings)
	}
	bare, err := expand(pattern, func(string) string { return "" })
	if err != nil {
		return err
	}
	return CheckURL(bare, settings)
}

// kannel is a call of a URL whose escapes have been expanded.
var kannel = format{
	fill: func(request *fasthttp.Request, target string, event *message.Event, tenant *model.Tenant, cfg *model.Config) error {
		values := newEscapes(target, event, tenant, cfg)
		expanded, err := expand(target, values.value)
		if err != nil {
			return err
		}
		if event.Kind == message.Reply && tenant.Webhook.Method == model.Post {
			values.post(request)
		}
		request.Header.SetUserAgent("Kannel/1.4.5 (Shortwire)")
		return setURL(request, expanded)
	},
	taken: standard.taken,
}

// kannelType returns an event's %d, or 0 if its mask does not ask for it.
func kannelType(event *message.Event) uint16 {
	var value, bits uint16
	switch {
	case event.Kind == message.CarrierAccepted:
		value, bits = dlrAccepted, dlrAccepted
	case event.Kind == message.Progress:
		value, bits = dlrPending, dlrPending
	case event.Status == message.Delivered:
		value, bits = dlrDelivered, dlrDelivered
	case neverTaken(event, event.Flags&dlrReceipts != 0):
		value, bits = dlrRefused, dlrRefused|dlrFailed
	case event.Status == message.Expired:
		value, bits = dlrExpired|dlrFailed, dlrExpired|dlrFailed
	default:
		value, bits = dlrFailed, dlrFailed
	}
	if event.Flags&bits == 0 {
		return 0
	}
	return value
}

// kannelText returns a receipt's %A.
func kannelText(event *message.Event) string {
	switch kind := kannelType(event); {
	case kind == dlrAccepted:
		return "ACK/"
	case event.Refused:
		return fmt.Sprintf("NACK/0x%08x/%s", event.RefusalStatus, event.Report.Error)
	case kind == dlrRefused:
		return "NACK/" + event.Reason
	}
	r := receiptOf(event)
	return strings.Join([]string{
		"id:" + event.CarrierID, "sub:001", "dlvrd:" + r.delivered, "submit date:" + r.submitted,
		"done date:" + r.done, "stat:" + r.word, "err:" + r.err, "text:",
	}, " ")
}
