// Package supplier is the interface of whatever takes whole messages and is not a TCP
// dialect: an HTTP API, a mail server, our own inbox. Each is a folder beside this one,
// and one line in package suppliers.
//
// A supplier only translates. Windows, rates, retries, the breaker and the backoff belong
// to the worker actor that calls it.
package supplier

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Supplier is one account at a provider. It is safe for concurrent use.
type Supplier interface {
	// Connect finds out whether the provider can be reached, before any message is
	// given to it. An error that wraps ErrCredentials says that it refused the login.
	Connect(ctx context.Context) error
	// Send makes one try, and returns when ctx ends at the latest.
	Send(ctx context.Context, m *Message) Answer
	// Close ends the connections that are idle.
	Close()
}

// CallbackReader is a Supplier whose provider calls Account.CallbackURL.
type CallbackReader interface {
	// ReadCallback verifies and reads a call, with no I/O. The response is sent once the news
	// is stored. An error that wraps ErrSignature is answered with 403, and any other with 400.
	ReadCallback(c *Callback) (News, Response, error)
}

// Poller is a Supplier whose news may have to be fetched. One worker in the cluster polls.
type Poller interface {
	// PollEvery is 0 for an account that is not polled.
	PollEvery() time.Duration
	// Poll fetches what is new. When there was any, it is called again at once.
	Poll(ctx context.Context) (News, error)
}

// Server is a Supplier that takes news on a port of its own, on every node.
type Server interface {
	// Serve returns once the listener, which is that of Traits.Listen, is closed.
	// When store returns nil, the news has been synced and may be acknowledged.
	Serve(listener net.Listener, store func(News) error)
}

// Fate is how far a request came.
type Fate uint8

const (
	// Answered has a Result.
	Answered Fate = iota
	// InDoubt was written, and the provider may have acted on it.
	InDoubt
	// NotSent never reached the provider, which counts as unreachable.
	NotSent
)

// Answer is how a Send ended. The zero value is an acceptance with no id.
type Answer struct {
	Fate   Fate
	Result protocol.Result
	// IDs are those under which receipts will come: one, or one for each part. Give
	// Message.Reference here, even when in doubt, if the provider reports under it.
	IDs []string
	// Code is the provider's name for a refusal, and Reason ours, if that is known.
	// reason.NoSuchAddress also keeps the tenant from using the address again.
	Code   string
	Reason reason.Code
	// Err is the cause of a Fate other than Answered, or of a refusal of our own. It is logged, so it holds no secret and no user's text.
	Err error
	// News is stored with the answer, for a provider that knows the outcome at once.
	News News
}

// Accepted is the answer of a provider that took the message.
func Accepted(ids ...string) Answer { return Answer{IDs: ids} }

// Refused is the answer of a provider that did not. why may be empty.
func Refused(result protocol.Result, code string, why reason.Code) Answer {
	return Answer{Result: result, Code: code, Reason: why}
}

// Unmade is the answer for a message of which no request can be made. Another channel may do better.
func Unmade(cause error) Answer {
	return Answer{Result: protocol.Reroute, Code: "the request cannot be made", Reason: reason.NotSendable, Err: cause}
}

// Doubt is the answer when it cannot be told whether the provider took it.
func Doubt(cause error) Answer { return Answer{Fate: InDoubt, Err: cause} }

// News is what a provider tells us. Any of it may be repeated, or come before the answer that it is about.
type News struct {
	Receipts []Receipt
	Replies  []Reply
}

// Empty reports whether there is none.
func (n *News) Empty() bool { return len(n.Receipts)+len(n.Replies) == 0 }

// Receipt is a report on a message that was accepted under ID.
type Receipt struct {
	ID    string
	State protocol.State
	// Read says that the person has opened it. State is then Delivered.
	Read bool
	// Optional drops it if nothing awaits it now. Any other final receipt is kept a while, as it may have overtaken its answer.
	Optional bool
	// Word and Error are the provider's own status and error code. Reason is as in Answer.
	Word, Error string
	Reason      reason.Code
	// At is zero if the provider gives no time.
	At time.Time
}

// Reply is an SMS from a phone, or one piece of a long one.
type Reply struct {
	// ID, if the provider gives one, lets a repeated call be told from a second reply.
	ID       string
	From, To string
	// Text is UTF-8, unless Binary is set.
	Text   string
	Binary bool
	// Ref, Index and Total are set for a piece. Index counts from 1.
	Ref          uint16
	Index, Total uint8
}

// Callback is a provider's call. Its fields are valid until ReadCallback returns.
type Callback struct {
	Method string
	// URL is the public one, with the query as it was sent.
	URL string
	// Path is what follows Account.CallbackURL, such as "/replies", or is empty.
	Path   string
	Query  url.Values
	Header func(name string) string
	Body   []byte
}

// Response answers a callback. The zero value is an empty 200.
type Response struct{ ContentType, Body string }

// Previewer is a Supplier that can show the request that it would make, for shortwire check.
type Previewer interface {
	// Request does no I/O, so it has Mask for any token that would be fetched or signed.
	Request(ctx context.Context, m *Message) (*http.Request, error)
}

// ReportedUnder lets a request that is in doubt be settled by a receipt that repeats our reference.
func (a Answer) ReportedUnder(reference string) Answer {
	if a.Fate == InDoubt {
		a.IDs = []string{reference}
	}
	return a
}

// AddReceipt adds a receipt and, for a request that is in doubt, the same under our reference, unless that is empty.
func (n *News) AddReceipt(receipt Receipt, reference string) {
	if n.Receipts = append(n.Receipts, receipt); reference != "" {
		receipt.ID, receipt.Optional = reference, true
		n.Receipts = append(n.Receipts, receipt)
	}
}
