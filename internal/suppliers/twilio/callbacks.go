package twilio

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// finalStates has messages' and calls'. Any other status is progress.
var finalStates = map[string]protocol.State{
	"delivered": protocol.Delivered, "read": protocol.Delivered, "completed": protocol.Delivered,
	"undelivered": protocol.Undeliverable, "busy": protocol.Undeliverable, "no-answer": protocol.Undeliverable,
	"failed": protocol.Rejected, "canceled": protocol.Deleted,
}

var reasons = map[string]reason.Code{
	"30003": reason.Unreachable, "30004": reason.BlockedByCarrier, "30005": reason.NoSuchNumber, "30007": reason.ContentRefused,
	"busy": reason.Unreachable, "no-answer": reason.Unreachable,
}

func (c *client) ReadCallback(call *supplier.Callback) (news supplier.News, _ supplier.Response, _ error) {
	form, err := url.ParseQuery(string(call.Body))
	if err != nil {
		return news, supplier.Response{}, errors.New("the body is not a form")
	}
	given := call.Header("X-Twilio-Signature")
	if !slices.ContainsFunc(signedForms(call.URL), func(u string) bool { return supplier.Same(given, signature(string(c.account.Password), u, form)) }) {
		return news, supplier.Response{}, supplier.ErrSignature
	}
	sid, status := cmp.Or(form.Get("MessageSid"), form.Get("CallSid")), cmp.Or(form.Get("MessageStatus"), form.Get("CallStatus"))
	switch {
	case sid == "":
		return news, supplier.Response{}, errors.New("it has no MessageSid or CallSid")
	case status != "" && status != "received":
		news.AddReceipt(supplier.Receipt{
			ID: sid, State: finalStates[status], Read: status == "read", Optional: status == "read",
			Word: status, Error: form.Get("ErrorCode"), Reason: cmp.Or(reasons[form.Get("ErrorCode")], reasons[status]),
		}, call.Query.Get("ref"))
	default:
		news.Replies = []supplier.Reply{{ID: sid, From: form.Get("From"), To: form.Get("To"), Text: form.Get("Body")}}
	}
	return news, supplier.Response{ContentType: "text/xml", Body: "<Response/>"}, nil
}

// signedForms returns the ways in which Twilio may have written a URL when it signed it.
func signedForms(public string) []string {
	forms := []string{public, public + retries}
	if u, err := url.Parse(public); err == nil {
		host := strings.TrimSuffix(u.Host, ":"+u.Port())
		if u.Port() == "" {
			host += map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		}
		forms = append(forms, strings.Replace(public, u.Host, host, 1))
	}
	return forms
}

func signature(token, public string, form url.Values) string {
	var signed strings.Builder
	signed.WriteString(public)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			signed.WriteString(name + value)
		}
	}
	return base64.StdEncoding.EncodeToString([]byte(supplier.HMAC(sha1.New, token, signed.String())))
}
