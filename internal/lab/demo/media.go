package demo

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// silentPhone's receipts never come, so that its codes fall back to email.
	silentPhone = "13800138444"
	// mediaEvery is the number of messages between those that go by a provider.
	mediaEvery = 3
	codePlan   = "code"
	appleToken = "740f4707bebcf74f9b7c25d48e3358945f6aa01da5ddb387462c7eaf61bb78ad"
)

// provider is a channel of the gateway, and the simulated provider behind it.
type provider struct {
	Name, protocol string
	medium         medium.Medium
	// Prefix routes SMS to it, and to is a recipient that leads to it.
	Prefix, to string
	// Channel is its line of the configuration.
	Channel string

	running *providers.Provider
}

func newProviders() []*provider {
	return []*provider{
		{Name: "mail", protocol: "smtp", medium: medium.Email, to: "ann@example.com"},
		{Name: "aliyun", protocol: "aliyun", Prefix: "86150", to: "+8615000150000"},
		{Name: "tencent", protocol: "tencent", Prefix: "86151", to: "+8615100151000"},
		{Name: "twilio", protocol: "twilio", Prefix: "1", to: "+12025550143"},
		{Name: "vonage", protocol: "vonage", Prefix: "61", to: "+61491570156"},
		{Name: "kannel", protocol: "kannel", Prefix: "49", to: "+4915100000000"},
		{Name: "jasmin", protocol: "jasmin", Prefix: "33", to: "+33639980000"},
		{Name: "web", protocol: "http", Prefix: "34", to: "+34600000000"},
		{Name: "calls", protocol: "twilio", medium: medium.Voice, to: "+447700900123"},
		{Name: "rcs", protocol: "twilio", medium: medium.Rich, to: "+447700900123"},
		{Name: "wechat", protocol: "wechat", medium: medium.WeChat, to: "oDemoUser01"},
		{Name: "android", protocol: "fcm", medium: medium.Push, to: "demo:device-01"},
		{Name: "iphone", protocol: "apns", medium: medium.Push, to: appleToken},
		{Name: "inbox", medium: medium.Inbox, to: "user-42", Channel: "{name: inbox, protocol: inbox, accounts: [{name: main}]}"},
	}
}

func (p *provider) start(w *World) (err error) {
	if p.protocol == "" {
		return nil
	}
	secret := "the-demo-callback-of-" + p.Name
	config := providers.Config{Protocol: p.protocol, Callback: "http://" + w.API + model.CallbackPath + secret, ReceiptDelay: receiptDelay, CountOnly: true}
	if p.medium == medium.Email {
		config.Callback = w.Bounces
	}
	if p.running, err = providers.Start(config); err == nil {
		p.Channel = p.running.Channel(p.Name, "", "callback_secret: "+secret)
	}
	return err
}

// sendByProvider sends a code that falls back to email, and then one by each provider in turn.
func (w *World) sendByProvider(ctx context.Context, turn int) {
	code := view.Draft{Template: "code", Variables: view.Variables{"code": "482913"}}
	text := "A code by SMS, or by email if no receipt comes in 3 s"
	if turn %= len(w.Providers) + 1; turn == 0 {
		code.Plan, code.To, code.Addresses = codePlan, []string{"+86" + silentPhone}, map[medium.Medium]string{medium.Email: "ann@example.com"}
	} else {
		p := w.Providers[turn-1]
		code.Medium, code.To, text = &p.medium, []string{p.to}, fmt.Sprintf("A code by %v, through %s", p.medium, p.Name)
	}
	e, err := w.post(ctx, &code)
	w.noteSent(ctx, e, code.To[0], text, err)
}

// approveTemplates gives the visitor a template to try a campaign with, and one that every provider knows.
func (w *World) approveTemplates(ctx context.Context) error {
	var ids []string
	for _, p := range w.Providers {
		if p.protocol == "aliyun" || p.protocol == "tencent" || p.medium == medium.WeChat || p.medium == medium.Rich {
			ids = append(ids, fmt.Sprintf(`{"channel": %q, "medium": %q, "id": "1001"}`, p.Name, p.medium))
		}
	}
	for _, call := range [][3]string{
		{"POST", w.API + "/v1/templates", `{"name": "offer", "class": "marketing", "text": "Hello {name}, your voucher is {code}. Reply STOP to opt out."}`},
		{"POST", w.API + "/v1/templates", `{"name": "code", "class": "otp", "text": "Your code is {code}.",
			"bodies": {"email": {"subject": "Your code", "html": "<p>Your code is <b>{code}</b>.</p>"}}}`},
		{"POST", w.Admin + "/admin/templates/review", `{"tenant": "shop", "name": "offer", "approve": true}`},
		{"POST", w.Admin + "/admin/templates/review", `{"tenant": "shop", "name": "code", "approve": true}`},
		{"PUT", w.Admin + "/admin/templates/suppliers", `{"tenant": "shop", "name": "code", "suppliers": [` + strings.Join(ids, ",") + `]}`},
	} {
		request, err := http.NewRequestWithContext(ctx, call[0], "http://"+call[1], strings.NewReader(call[2]))
		if err != nil {
			return err
		}
		if request.Header.Set("Content-Type", "application/json"); strings.Contains(call[1], "/v1/") {
			request.Header.Set("Authorization", "Bearer "+w.Shop.APIKey)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s was answered with %s", request.URL.Path, response.Status)
		}
	}
	return nil
}
