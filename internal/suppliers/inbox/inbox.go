// Package inbox is the gateway's own in-app inbox. The commit that records a message
// as accepted also puts it in its box, so taking it is all that there is to do here.
package inbox

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Protocol is "inbox".
var Protocol = &supplier.Protocol{
	Name: "inbox", Endpoint: supplier.NoEndpoint, Window: 256,
	NewOptions: func() supplier.Options { return new(options) },
	New:        func(*supplier.Account) supplier.Supplier { return inbox{} },
}

// options has no keys, as nothing calls it back and it refuses nothing.
type options struct{ supplier.Common }

func (*options) Validate() error { return nil }

func (*options) Traits(bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.Inbox}}
}

type inbox struct{}

func (inbox) Connect(context.Context) error { return nil }

func (inbox) Close() {}

func (inbox) Send(_ context.Context, m *supplier.Message) supplier.Answer {
	answer := supplier.Accepted(m.Reference)
	if m.Receipt {
		answer.News.Receipts = []supplier.Receipt{{ID: m.Reference, State: protocol.Delivered, Word: "stored"}}
	}
	return answer
}
