package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
)

// sessionRefusals names, for their records, the refusals of a submit that a session makes itself.
var sessionRefusals = map[protocol.Refusal]*message.Refusal{
	protocol.WrongState:   {Why: protocol.WrongState, Code: "bound_to_receive"},
	protocol.Unavailable:  {Why: protocol.Unavailable, Code: "session_closing"},
	protocol.QueueFull:    {Why: protocol.QueueFull, Code: "too_many_requests"},
	protocol.RateExceeded: {Why: protocol.RateExceeded, Code: "too_many_requests"},
	protocol.BadRecipient: {Why: protocol.BadRecipient, Code: "bad_request"},
	protocol.BadContent:   {Why: protocol.BadContent, Code: "bad_content"},
}

// recordRefused records the refused recipients of the step's request.
func (t *step) recordRefused(decisions []admission.Decision, whole *message.Refusal) {
	t.session.account.gateway.env.Admission.RecordRefused(t.settings.tenant.ID, &t.request, decisions, whole, t.now)
}

// recordUnread counts a tenant's submit that could not be decoded.
func (t *step) recordUnread() {
	if _, ofTenant := t.session.side.(*tenantSession); ofTenant {
		t.session.account.gateway.env.Admission.Refusals().AddUnread(t.settings.tenant.ID, t.now)
	}
}

// recordRefused records the submits that the committer did not store.
func (b *batch) recordRefused(a *admission.Admission, now time.Time) {
	for _, submit := range b.work.Submits {
		if b.err != nil {
			a.RecordRefusedMessage(submit.Message, admission.StoreUnavailable, now)
		} else if submit.Refusal != nil {
			a.RecordRefusedMessage(submit.Message, submit.Refusal, now)
		}
	}
}
