package webhook

import (
	"bytes"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// A Jasmin message's flags are its dlr-level, which is a set of the first two, and its method.
const (
	levelSubmit = 1 << iota
	levelHandset
	methodGet
)

// JasminOrigin returns the origin of a message that asks for receipts at a level
// from 1 to 3, or for none at 0.
func JasminOrigin(level uint16, get bool, dlrURL string) message.Origin {
	origin := message.Origin{Via: message.ViaJasmin}
	if level&levelHandset != 0 || level != 0 && dlrURL == "" {
		origin.Receipt = protocol.Always
	}
	if level != 0 && dlrURL != "" {
		origin.Callback, origin.Flags = dlrURL, level
		origin.Accepted, origin.Progress = level&levelSubmit != 0, level&levelHandset != 0
		if get {
			origin.Flags |= methodGet
		}
	}
	return origin
}

// UUID writes an id as a UUID, whose first eight and last eight digits are the id's.
func UUID(id protocol.ID) string {
	digits := id.Append(make([]byte, 0, 16))
	return string(digits[:8]) + "-0000-4000-8000-0000" + string(digits[8:])
}

// jasmin is a form, which the endpoint must acknowledge in its answer's body.
var jasmin = format{
	fill: fillJasmin,
	taken: func(status int, body []byte) bool {
		return status < http.StatusBadRequest && string(bytes.TrimSpace(body)) == "ACK/Jasmin"
	},
	lacking: ", not a success with the body ACK/Jasmin",
}

func fillJasmin(request *fasthttp.Request, target string, event *message.Event, tenant *model.Tenant, cfg *model.Config) error {
	fields, err := jasminFields(event, linkName(event, tenant, cfg))
	if err != nil {
		return err
	}
	request.Header.SetContentType("application/x-www-form-urlencoded")
	request.Header.Set("Accept", "text/plain")
	request.Header.SetUserAgent("Jasmin gateway/1.0 (Shortwire)")
	if err := setURL(request, target); err != nil {
		return err
	}
	if uri := request.URI(); event.Flags&methodGet != 0 || event.Kind == message.Reply && tenant.Webhook.Method == model.Get {
		uri.SetQueryString(strings.TrimPrefix(string(uri.QueryString())+"&"+fields.Encode(), "&"))
	} else {
		request.Header.SetMethod(http.MethodPost)
		request.SetBodyString(fields.Encode())
	}
	return nil
}

// jasminLevel returns the level that a receipt belongs to.
func jasminLevel(event *message.Event) uint16 {
	if event.Kind == message.CarrierAccepted || neverTaken(event, event.Flags&levelHandset != 0) {
		return levelSubmit
	}
	return levelHandset
}

func jasminFields(event *message.Event, connector string) (url.Values, error) {
	if event.Kind == message.Reply {
		return jasminReply(event, connector)
	}
	level := jasminLevel(event)
	fields := url.Values{"id": {UUID(event.Message)}, "level": {strconv.Itoa(int(level))}, "connector": {connector}}
	if level == levelSubmit {
		fields.Set("message_status", submitStatus(event))
		return fields, nil
	}
	r := receiptOf(event)
	fields.Set("message_status", r.word)
	fields.Set("id_smsc", strings.TrimLeft(strings.ToUpper(event.CarrierID), "0"))
	fields.Set("sub", "001")
	fields.Set("dlvrd", r.delivered)
	fields.Set("subdate", r.submitted)
	fields.Set("donedate", r.done)
	fields.Set("err", r.err)
	fields.Set("text", "")
	return fields, nil
}

// submitStatus is always an SMPP name, whatever the carrier spoke.
func submitStatus(event *message.Event) string {
	switch {
	case event.Kind == message.CarrierAccepted:
		return "ESME_ROK"
	case event.Refused && strings.HasPrefix(event.Report.Error, "ESME_"):
		return event.Report.Error
	case event.Status == message.Unknown:
		return "ESME_RUNKNOWNERR"
	}
	return "ESME_RSUBMITFAIL"
}

// jasminReply gives the content as the bytes of a PDU.
func jasminReply(event *message.Event, connector string) (url.Values, error) {
	segment, err := text.Whole(event.Content)
	if err != nil {
		return nil, err
	}
	coding, _ := text.CodingByte(segment.Coding, text.Marks{})
	fields := url.Values{
		"id": {UUID(event.Message)}, "from": {strings.TrimPrefix(event.From, "+")}, "to": {event.To},
		"origin-connector": {connector}, "priority": {strconv.Itoa(int(event.Extras.Octet(protocol.ReplyPriority)))}, "coding": {string([]byte{coding})},
		"content": {string(segment.Body)}, "binary": {hex.EncodeToString(segment.Body)},
	}
	return fields, addJasminTLVs(fields, smppTLVs(event.Extras))
}
