package message

import "github.com/shortwire-sms/shortwire/internal/model"

// NoticeType is the type of a notice's webhook call. The values are stored.
type NoticeType string

// The types of notice.
const (
	TemplateApproved  NoticeType = "template.approved"
	TemplateRejected  NoticeType = "template.rejected"
	SignatureApproved NoticeType = "signature.approved"
	SignatureRejected NoticeType = "signature.rejected"
	BalanceLow        NoticeType = "balance.low"
	BalanceExhausted  NoticeType = "balance.exhausted"
	WebhookTest       NoticeType = "webhook.test"
)

// Notice is news of a tenant's account, and of no one message.
type Notice struct {
	Type NoticeType
	// Name and Version are those of a template or a signature, and Note is its reviewer's.
	Name    string
	Version int
	Note    string
	// Currency is set only in a notice about a balance.
	Balance, LowBalance model.Money
	Currency            string
}
