package webhook

import (
	"context"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Response is what a keyword's URL made of a reply. It is valid only during a call of an Answerer.
type Response struct {
	Header *fasthttp.ResponseHeader
	Body   []byte
}

// Answerer stores the message that a response holds for a reply's phone, unless the reply has had one.
type Answerer func(ctx context.Context, cfg *model.Config, reply *message.Event, settings *model.Answer, response Response) error

// withKeywordsWebhook returns the tenant as one of its keywords, which may be nil, has it.
func withKeywordsWebhook(tenant *model.Tenant, keyword *model.Keyword) *model.Tenant {
	if tenant == nil || keyword == nil || keyword.Webhook == nil {
		return tenant
	}
	changed := *tenant
	changed.Webhook = keyword.Webhook
	return &changed
}

// sendAnswer ends a call that was taken. The reply's event is kept until its answer has been stored.
func (s *Sender) sendAnswer(cfg *model.Config, keyword *model.Keyword, reply *message.Event, response Response) (protocol.Result, string) {
	if keyword == nil || keyword.Answer == nil || !keyword.Answer.FromURL {
		return protocol.Success, ""
	}
	if len(response.Body) < min(response.Header.ContentLength(), maxAnswerBody) {
		return protocol.Retry, "answer_cut_short: the response ended before its body did"
	}
	if err := s.answerer(s.clients.ctx, cfg, reply, keyword.Answer, response); err != nil {
		return protocol.Retry, "answer_not_stored: " + err.Error()
	}
	return protocol.Success, ""
}
