package testkit

import (
	"context"
	"iter"

	"github.com/shortwire-sms/shortwire/protocol"
)

// SendReceipts is SendReceipt for many at once, each with its submit's Login.
// receipts may reuse what it yields, and must neither block nor call the carrier.
func (c *Carrier) SendReceipts(receipts iter.Seq2[*Part, *Receipt]) {
	c.do(func() {
		for submit, receipt := range receipts {
			id := receipt.ID
			if id == "" {
				id = submit.ID
			}
			c.id = append(c.id[:0], id...)
			c.queueReceipt(c.account(submit.Login), c.peers[submit.Connection], c.id, submit.From, submit.To[0], receipt)
		}
		for _, a := range c.accounts {
			c.deliver(a)
		}
	})
}

// StreamTagged is Stream for a caller that must know which submit an answer is for:
// answered gets the tag that next gave, and must not keep the PDU. These submits
// are left out of Counts, Answers and Drain.
func (t *Tenant) StreamTagged(ctx context.Context, next func() (*protocol.Message, int64), answered func(tag int64, response *protocol.PDU)) error {
	var failure error
	fill := func() (finished bool) {
		if !t.connected() {
			failure = ErrNotConnected
		}
		for pdu := &t.scratch; failure == nil && len(t.link.calls) < t.config.Window; {
			message, tag := next()
			if message == nil {
				return true
			}
			pdu.Reset()
			pdu.Kind = protocol.Submit
			setMessage(pdu, message)
			failure = t.link.request(pdu, call{done: func(response *protocol.PDU) { answered(tag, response) }})
		}
		return failure != nil
	}
	if err := t.Wait(ctx, func() bool { return read(&t.endpoint, fill) }); err != nil {
		return err
	}
	return failure
}
