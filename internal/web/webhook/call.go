package webhook

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Reading this much of an answer lets its connection be used again.
const maxAnswer = 64 << 10

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func newClient(dial dialFunc) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			DialContext: dial, ForceAttemptHTTP2: true, DisableCompression: true,
			MaxIdleConns: 2048, MaxIdleConnsPerHost: 256, IdleConnTimeout: 30 * time.Second,
			MaxResponseHeaderBytes: maxAnswer,
		},
		// Following one would turn a signed POST into a GET, or send it somewhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// format is one style of callback.
type format struct {
	request func(ctx context.Context, target string, event *message.Event, tenant *model.Tenant) (*http.Request, error)
	// taken reports whether an answer acknowledges the event.
	taken func(status int, body []byte) bool
	// lacking ends the description of an answer that was not taken.
	lacking string
}

// formatOf follows the way that a message came in or, for a reply, the tenant's choice.
func formatOf(event *message.Event, tenant *model.Tenant) format {
	if event.Kind == message.Reply {
		return [...]format{
			model.StandardWebhook: standard, model.KannelWebhook: kannel, model.JasminWebhook: jasmin,
		}[tenant.Webhook.Format]
	}
	switch event.Via {
	case message.ViaKannel:
		return kannel
	case message.ViaJasmin:
		return jasmin
	}
	return standard
}

// wanted reports whether the sender asked for an event. A mask or a level can be
// narrower than what the committer was asked for.
func wanted(event *message.Event) bool {
	switch {
	case event.Kind == message.Reply:
		return true
	case event.Via == message.ViaKannel:
		return kannelType(event) != 0
	case event.Via == message.ViaJasmin:
		return jasminLevel(event)&event.Flags != 0
	}
	return true
}

// neverTaken reports whether a final event ends a message that no carrier accepted.
// receipts says whether any was asked for; without them nothing else is told.
func neverTaken(event *message.Event, receipts bool) bool {
	return event.Kind == message.Final && (event.Refused || event.CarrierID == "" || !receipts)
}

// deliver makes one call, and says how it went. It changes the event.
func (s *Sender) deliver(event *message.Event) (protocol.Result, string) {
	cfg := s.config.Load()
	tenant := cfg.Tenant(event.Tenant)
	if tenant == nil || event.Callback == "" && tenant.Webhook == nil {
		return protocol.Retry, "no_webhook: the tenant has no webhook"
	}
	client, target := s.guarded, event.Callback
	if target == "" {
		client, target = s.trusted, tenant.Webhook.URL
	}
	ctx, cancel := context.WithTimeout(s.ctx, cfg.Webhooks.Timeout)
	defer cancel()
	event.Channel = cfg.Names.Channels.Name(event.Channel)
	style := formatOf(event, tenant)
	request, err := style.request(ctx, target, event, tenant)
	if err != nil {
		return protocol.Permanent, "bad_url: " + withoutURL(err).Error()
	}
	answer, err := client.Do(request)
	if errors.Is(err, ErrPrivateAddress) {
		return protocol.Permanent, "private_address: " + withoutURL(err).Error()
	}
	if err != nil {
		return protocol.Retry, describe(err, cfg.Webhooks.Timeout)
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(answer.Body, maxAnswer)) // The status has come, and decides.
	if !style.taken(answer.StatusCode, body) {
		return protocol.Retry, "http_status: the endpoint answered " + answer.Status + style.lacking
	}
	return protocol.Success, ""
}
