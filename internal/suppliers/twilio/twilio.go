// Package twilio sends SMS, rich messages and spoken codes through Twilio's API of 2010-04-01.
package twilio

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/tidwall/gjson"
)

// Protocol is "twilio".
var Protocol = &supplier.Protocol{
	Name: "twilio", Address: "https://api.twilio.com", Login: "the account SID", Password: "the auth token",
	NewOptions: func() supplier.Options { return new(options) },
	New: func(a *supplier.Account) supplier.Supplier {
		return &client{supplier.NewWeb(a), a, a.Options.(*options)}
	},
}

type options struct {
	supplier.Common `key:",inline"`
	// From is for a message that has no sender. MessagingService chooses the sender of every message, and VoiceFrom is that of every call.
	From             string `key:"from"`
	MessagingService string `key:"messaging_service"`
	VoiceFrom        string `key:"voice_from"`
}

func (*options) Validate() error { return nil }

func (*options) Traits(callbacks bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.SMS, medium.Voice, medium.Rich}, Reports: supplier.OutcomesIf(callbacks)}
}

type client struct {
	*supplier.Web
	account *supplier.Account
	options *options
}

// retries asks Twilio to call again when we could not store a callback. By default it would not.
const retries = "#rc=3&rp=5xx,ct,rt"

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	resource, form := "Messages.json", url.Values{"To": {m.To}}
	if m.Medium == medium.Voice {
		resource = "Calls.json"
		form.Set("From", cmp.Or(c.options.VoiceFrom, m.From, c.options.From))
		form.Set("Twiml", twiml(m))
	} else {
		c.fillMessage(form, m)
	}
	if m.Receipt {
		form.Set("StatusCallback", c.account.CallbackURL+"?ref="+m.Reference+retries)
	}
	target := c.account.Address + "/2010-04-01/Accounts/" + url.PathEscape(c.account.Login) + "/" + resource
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, strings.NewReader(form.Encode()))
	if err == nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.SetBasicAuth(c.account.Login, string(c.account.Password))
	}
	return request, err
}

func (c *client) fillMessage(form url.Values, m *supplier.Message) {
	const longestValidity = 36_000
	if c.options.MessagingService != "" {
		form.Set("MessagingServiceSid", c.options.MessagingService)
	} else {
		form.Set("From", cmp.Or(m.From, c.options.From))
	}
	if m.Template == "" {
		form.Set("Body", m.Text)
	} else {
		named, _ := json.Marshal(m.NamedVariables()) // Strings always encode.
		form.Set("ContentSid", m.Template)
		form.Set("ContentVariables", string(named))
	}
	if !m.ValidUntil.IsZero() {
		form.Set("ValidityPeriod", strconv.Itoa(min(max(int(time.Until(m.ValidUntil).Seconds()), 1), longestValidity)))
	}
}

func twiml(m *supplier.Message) string {
	type say struct {
		Language string `xml:"language,attr,omitempty"`
		Loop     int    `xml:"loop,attr"`
		Text     string `xml:",chardata"`
	}
	document, _ := xml.Marshal(struct { // Strings always encode.
		XMLName xml.Name `xml:"Response"`
		Say     say
	}{Say: say{m.Language, 2, m.Spoken()}})
	return string(document)
}

var meanings = supplier.Meanings{
	"20429": supplier.SlowDown, "21611": supplier.SlowDown,
	"20003": supplier.BadAccount, "10001": supplier.BadAccount,
	"21606": supplier.BadSender, "21608": supplier.NotHere, "21612": supplier.NotHere, "21408": supplier.NotHere,
	"21211": supplier.BadNumber, "21614": supplier.BadNumber, "21610": supplier.Barred,
}

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	request, err := c.Request(ctx, m)
	answer := c.Exchange(request, err, func(response *supplier.WebAnswer) supplier.Answer {
		switch sid := gjson.GetBytes(response.Body, "sid").String(); {
		case response.Status/100 == 2 && sid != "":
			return supplier.Accepted(sid)
		case response.Status/100 == 4:
			return meanings.Refusal(gjson.GetBytes(response.Body, "code").String(), response)
		}
		return supplier.Doubt(fmt.Errorf("HTTP %d, with no sid", response.Status))
	})
	return answer.ReportedUnder(m.Reference)
}
