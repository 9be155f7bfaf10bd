package api

import (
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
)

// viaUpload is the via that is recorded when a row of an uploaded file is refused.
const viaUpload = "upload"

// recordRefused records the recipients that were refused. p is the answer if the whole request was.
func (sub *submission) recordRefused(a *admission.Admission, tenant, via string, p *problem) {
	whole, decisions, now := sub.refusalOfRest(p), sub.decisions, time.Now()
	for i := range sub.drafts {
		d := &sub.drafts[i]
		req := admission.Request{
			From: d.From, To: d.To, Class: d.Class, Medium: d.Medium, Plan: strings.TrimSpace(d.Plan), Addresses: d.Addresses,
			Origin: message.Origin{Via: via},
		}
		a.RecordRefused(tenant, &req, decisions, whole, now)
		decisions = decisions[min(len(decisions), len(d.To)):]
	}
}

// refusalOfRest returns what is recorded for the recipients who were refused only because the whole request was.
func (sub *submission) refusalOfRest(p *problem) *message.Refusal {
	if p == nil {
		return nil
	}
	for _, d := range sub.decisions {
		if d.Refusal != nil && d.Refusal.Code == p.Code {
			return admission.ForOthers(d.Refusal)
		}
	}
	if p.retryable() {
		return &message.Refusal{Why: protocol.Unavailable, Code: p.Code}
	}
	return &message.Refusal{Why: protocol.Malformed, Code: p.Code}
}

// recordUnread counts a tenant's request to send that was refused before its recipients were known.
func recordUnread(s *Server, c *call) {
	if c.recipientsRead || !c.IsPost() || string(c.URI().PathOriginal()) != "/v1/messages" {
		return
	}
	if tenant, _, _ := s.keys.identify(c.config, &c.Request.Header); tenant != nil {
		s.admission.Refusals().AddUnread(tenant.ID, time.Now())
	}
}
