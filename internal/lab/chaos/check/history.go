// Package check judges a run by what its tenants and carriers saw. It knows nothing
// of the gateway's insides.
package check

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// History is one run, after it has settled. Each message and each reply has a phone
// of its own, by which everybody knows it.
type History struct {
	Tenants  []Tenant
	Accounts []Account

	// What tenants sent, heard and could read.
	Messages     []Message
	Finals       []Final
	RepliesHeard []ReplyHeard
	Records      map[string]Record

	// What carriers got and sent.
	Submits []Submit
	Replies []Reply
	// Unbroken are the connections that lasted to the end.
	Unbroken map[Connection]bool
	// Owed counts the receipts and replies that the gateway never acknowledged.
	Owed     int64
	Excesses []Excess

	// Breaks are the times at which a fault may have ended connections abruptly.
	Breaks []Span
	// Usage is the operator's report.
	Usage []view.UsageRow
	// Wallets are those of the prepaid tenants.
	Wallets []Wallet
	Books   Books
}

// Books are usage and the delivery report, read at the end. The latter has a row for each tenant.
type Books struct {
	Usage    []view.UsageRow
	Delivery []view.DeliveryRow
}

// Tenant is a tenant's contract.
type Tenant struct {
	Name   string
	Price  model.Money
	BillOn model.BillOn
}

// Account is the contract for one login at a carrier. Zero and empty limit nothing.
type Account struct {
	Channel, Login            string
	Connections, Window, Rate int
	Classes                   []model.Class
	Tenants                   []string
	Price                     model.Money
}

// Message is a text that a tenant tried to send.
type Message struct {
	Phone, Tenant, Text string
	Class               model.Class
	// IDs are what the gateway acknowledged: one for each part on a listener.
	IDs []string
	// Whole is set when all of it was acknowledged, as so many Parts.
	Whole bool
	Parts int
	// Refusals name the limits for which its tries were refused. That a node could not store is none.
	Refusals []string
}

// Final is a receipt or a webhook call with a final status.
type Final struct {
	Phone, Tenant, ID string
	Status            message.Status
}

// Record is what the tenant's API says of a message.
type Record struct {
	Status  message.Status
	Parts   int
	Marked  bool
	Charged bool
	// InDoubt names the channel of each try that went unanswered.
	InDoubt []string
}

// Connection is one of a login's connections.
type Connection struct {
	Login  string
	Number int
}

// Fate is what a carrier did with a submit.
type Fate uint8

// From Delivered on, the carrier took the part.
const (
	Throttled Fate = iota
	Refused
	Delivered
	Undelivered
	// Unreported was taken, and its receipt lost.
	Unreported
)

func (f Fate) String() string {
	return [...]string{"throttled", "refused", "delivered", "undelivered", "unreported"}[f]
}

// Submit is one part as it reached a carrier.
type Submit struct {
	Connection
	Time        time.Time
	Phone, Text string
	// Index counts from 1 to Total among the parts that share Ref.
	Ref, Index, Total int
	Fate              Fate
	// Unanswered is set when the carrier held its answer past the timeout, or for ever.
	Unanswered bool
}

func (s *Submit) taken() bool { return s.Fate >= Delivered }

// Reply is a text that a carrier sent to a tenant's number.
type Reply struct {
	Phone, Tenant string
	Parts         []string
}

// ReplyHeard is a reply as a tenant got it.
type ReplyHeard struct{ Phone, Tenant, Text string }

// Span is a stretch of time.
type Span struct{ From, To time.Time }

// Excess is a time in which a carrier counted more connections than a login may have.
type Excess struct {
	Login string
	Span
}
