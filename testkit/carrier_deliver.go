package testkit

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	defaultWindow = 256
	// resendDelay follows a refused receipt or reply, and a failed dial back.
	resendDelay = time.Second
	// delayStep lets one timer release many delayed receipts.
	delayStep = time.Millisecond
)

// account is a login's connections, and what the carrier owes it.
type account struct {
	Account
	connections, peak int
	receivers         []*peer
	dialing           bool

	// first goes ahead of ready: replies, and what must be sent again.
	first []delivery
	ready fifo
	// delayed has a queue for each delay, so that each is in order of time.
	delayed map[time.Duration]*fifo
}

// bind is a connection that has logged in.
type bind struct {
	account                  *account
	counted, sends, receives bool
	// ready holds the receipts that are for this connection while it lasts.
	ready fifo
}

// delivery is a packed receipt, or a reply.
type delivery struct {
	receipt []byte
	reply   *protocol.Message
}

// Reply is a message from a phone.
type Reply struct {
	// Login may be empty when the carrier knows only one.
	Login          string
	From, To, Text string
	// Order lists the parts to send, from 1, with any repeats or gaps. Empty
	// sends them all in order.
	Order []int
}

// SendReply queues a reply, split if it is long.
func (c *Carrier) SendReply(reply Reply) error {
	parts, err := c.Compose(reply.From, reply.To, text.Content{Body: reply.Text})
	if err != nil {
		return err
	}
	var ordered []protocol.Message
	for _, number := range reply.Order {
		if number < 1 || number > len(parts) {
			return fmt.Errorf("the reply has no part %d: it has %d", number, len(parts))
		}
		ordered = append(ordered, parts[number-1])
	}
	if ordered == nil {
		ordered = parts
	}
	return c.SendReplyParts(reply.Login, ordered...)
}

// SendReplyParts queues replies as they are, and keeps the slices in them.
func (c *Carrier) SendReplyParts(login string, parts ...protocol.Message) error {
	return c.owe(login, func(a *account) {
		for _, part := range parts {
			part.Receipt = protocol.NoReceipt
			a.first = append(a.first, delivery{reply: &part})
			c.counts.Owed++
		}
	})
}

// SendReceipt queues a receipt for a submit that was seen, or is made up.
func (c *Carrier) SendReceipt(submit Part, receipt Receipt) error {
	id := receipt.ID
	if id == "" {
		id = submit.ID
	}
	return c.owe(submit.Login, func(a *account) {
		c.queueReceipt(a, c.peers[submit.Connection], []byte(id), submit.From, []byte(submit.Recipient()), &receipt)
	})
}

func (c *Carrier) owe(login string, queue func(*account)) (err error) {
	c.do(func() {
		if login == "" {
			if len(c.accounts) != 1 {
				err = fmt.Errorf("name a login: the carrier knows %d", len(c.accounts))
				return
			}
			login = slices.Collect(maps.Keys(c.accounts))[0]
		}
		queue(c.account(login))
		c.deliver(c.account(login))
	})
	return err
}

func (c *Carrier) account(login string) *account {
	if c.accounts[login] == nil {
		c.accounts[login] = &account{Account: Account{Login: login}, delayed: map[time.Duration]*fifo{}}
	}
	return c.accounts[login]
}

func (c *Carrier) attach(p *peer, b *bind) {
	p.bind = b
	a := b.account
	if b.counted {
		a.connections++
		c.counts.Connections++
		a.peak, c.counts.Peak = max(a.peak, a.connections), max(c.counts.Peak, c.counts.Connections)
	}
	if b.receives {
		a.receivers = append(a.receivers, p)
	}
	c.deliver(a)
}

func (c *Carrier) lost(p *peer) {
	if p.bind == nil {
		return
	}
	a := p.bind.account
	if p.bind.counted {
		a.connections--
		c.counts.Connections--
	}
	a.receivers = slices.DeleteFunc(a.receivers, func(other *peer) bool { return other == p })
	for _, seq := range slices.Sorted(maps.Keys(p.calls)) {
		if p.calls[seq].done == nil {
			a.first = append(a.first, p.calls[seq].delivery)
		}
	}
	for p.bind.ready.length > 0 {
		a.ready.push(p.bind.ready.pop())
	}
	// Not at once, since the other connections may be ending too.
	c.later(0, func() { c.deliver(a) })
}

// queueReceipt takes the connection that the submit came by, or nil.
func (c *Carrier) queueReceipt(a *account, p *peer, id, from, to []byte, receipt *Receipt) {
	c.counts.Owed++
	c.record = appendReceipt(c.record[:0], c.now, id, from, to, receipt)
	switch delay := receipt.Delay; {
	case delay <= 0:
		a.queueFor(p, receipt.Elsewhere).push(c.record)
	case receipt.Elsewhere:
		record := slices.Clone(c.record)
		c.later(delay, func() { a.queueFor(p, true).push(record); c.deliver(a) })
	default:
		if a.delayed[delay] == nil {
			a.delayed[delay] = &fifo{}
			c.later(delay, func() { c.release(a, delay) })
		}
		a.delayed[delay].push(c.record)
	}
}

func (a *account) queueFor(p *peer, elsewhere bool) *fifo {
	if elsewhere {
		if i := slices.IndexFunc(a.receivers, func(other *peer) bool { return other != p }); i >= 0 {
			p = a.receivers[i]
		}
	}
	if p == nil || p.ended || p.bind == nil || !p.bind.receives {
		return &a.ready
	}
	return &p.bind.ready
}

// release sends the receipts that have waited out a delay.
func (c *Carrier) release(a *account, delay time.Duration) {
	defer c.deliver(a)
	for queue := a.delayed[delay]; queue.length > 0; a.ready.push(queue.pop()) {
		if left := delay - c.now.Sub(queuedAt(queue.peek())); left > 0 {
			c.later(max(left, delayStep), func() { c.release(a, delay) })
			return
		}
	}
	delete(a.delayed, delay)
}

func (c *Carrier) batchDone(p *peer) {
	if p.bind != nil {
		c.deliver(p.bind.account)
	}
}

// deliver fills the windows of an account's connections.
func (c *Carrier) deliver(a *account) {
	for _, p := range a.receivers {
		for len(p.calls) < c.config.Window {
			d, ok := p.bind.next()
			if !ok {
				break
			}
			c.send(p, d)
		}
	}
	waiting := len(a.first)+a.ready.length > 0
	if waiting && a.DialBack != "" && c.dialect.Traits().DialBack && !a.dialing && c.listener != nil && len(a.receivers) < max(a.DialBackConnections, 1) {
		a.dialing = true
		c.running.Go(func() { c.dialBack(a) })
	}
}

func (b *bind) next() (d delivery, ok bool) {
	switch a := b.account; {
	case len(a.first) > 0:
		d, a.first = a.first[0], a.first[1:]
	case b.ready.length > 0:
		d.receipt = b.ready.pop()
	case a.ready.length > 0:
		d.receipt = a.ready.pop()
	default:
		return d, false
	}
	return d, true
}

func (c *Carrier) send(p *peer, d delivery) {
	pdu := &c.scratch
	pdu.Reset()
	if d.reply == nil {
		unpackReceipt(d.receipt, pdu, c.now)
	} else {
		c.recipientID = c.dialect.AppendID(c.recipientID[:0], c.ids.Next(c.now, 1))
		pdu.Kind, pdu.ID = protocol.Reply, c.recipientID
		setMessage(pdu, d.reply)
	}
	if err := p.request(pdu, call{delivery: d}); err != nil {
		c.note(err)
		c.counts.Owed--
	}
}

func (c *Carrier) answered(p *peer, sent call, response *protocol.PDU) {
	if a, d := p.bind.account, sent.delivery; response.Status != 0 || response.Kind == protocol.Nack {
		c.resend(a, d)
		return
	}
	c.counts.Owed--
	if sent.kind == protocol.Reply {
		c.counts.Replies++
	} else {
		c.counts.Receipts++
	}
}

func (c *Carrier) resend(a *account, d delivery) {
	c.later(resendDelay, func() {
		a.first = append(a.first, d)
		c.deliver(a)
	})
}

func (c *Carrier) dialBack(a *account) {
	login := protocol.Credentials{Name: []byte(a.Login), Password: []byte(a.Password)}
	var pause time.Duration
	if c.dial(c.ctx, a.DialBack, &login, func(p *peer) { c.attach(p, &bind{account: a, receives: true}) }) != nil {
		pause = resendDelay
	}
	c.later(pause, func() {
		a.dialing = false
		c.deliver(a)
	})
}
