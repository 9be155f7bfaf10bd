package webhook

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// format is one style of callback.
type format struct {
	fill func(request *fasthttp.Request, target string, event *message.Event, tenant *model.Tenant, cfg *model.Config) error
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

// deliver makes one call, and says how it went. Throttle means that it made none, as the
// endpoint is down.
func (s *Sender) deliver(event *message.Event, down *outages) (protocol.Result, string) {
	cfg := s.config.Load()
	keyword := cfg.KeywordOf(event.Tenant, event.Keyword)
	tenant := withKeywordsWebhook(cfg.Tenant(event.Tenant), keyword)
	if tenant == nil || event.Callback == "" && tenant.Webhook == nil {
		return protocol.Retry, "no_webhook: the tenant has no webhook"
	}
	if event.Notice != nil && tenant.Webhook.Format != model.StandardWebhook {
		return protocol.Permanent, "no_webhook: a webhook in Kannel's or Jasmin's format takes no notices"
	}
	client, target := s.clients.guarded, event.Callback
	if target == "" {
		client, target = s.clients.trusted, tenant.Webhook.URL
	}
	request, answer := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(answer)
	style, retry := formatOf(event, tenant), event.Failures > 0
	if err := style.fill(request, target, event, withCallbackSecret(cfg, tenant), cfg); err != nil {
		return protocol.Permanent, "bad_url: " + withoutURL(err).Error()
	}
	if cause := down.cause(request.URI(), retry, time.Now()); cause != "" {
		return protocol.Throttle, cause
	}
	request.SetTimeout(cfg.Webhooks.Timeout)
	body, err := exchange(client, request, answer)
	status := answer.StatusCode()
	if err == nil && style.taken(status, body) {
		s.succeeded.Inc()
		down.noteSuccess(request.URI())
		return s.sendAnswer(cfg, keyword, event, Response{&answer.Header, body})
	}
	s.failed.Inc()
	var cause string
	switch {
	case err == nil:
		cause = fmt.Sprintf("http_status: the endpoint answered %d %s%s", status, http.StatusText(status), style.lacking)
	case errors.Is(err, ErrPrivateAddress):
		return protocol.Permanent, "private_address: " + ErrPrivateAddress.Error()
	case s.clients.ctx.Err() != nil:
		return protocol.Retry, "shutdown: the gateway stopped during the call"
	default:
		cause = describe(err, cfg.Webhooks.Timeout)
	}
	down.noteFailure(request.URI(), cause, err == nil, retry)
	return protocol.Retry, cause
}
