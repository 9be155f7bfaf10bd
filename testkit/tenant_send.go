package testkit

import (
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Answer is the response to a submit.
type Answer struct {
	// ID is what receipts will name, whichever side chose it.
	ID      string
	Status  uint32
	Refused []protocol.RefusedRecipient
}

// Request sends any request and waits for its response.
func (t *Tenant) Request(request *protocol.PDU) (*protocol.PDU, error) {
	p := read(&t.endpoint, func() *peer { return t.link })
	if p == nil {
		return nil, ErrNotConnected
	}
	ctx, cancel := context.WithTimeout(t.ctx, t.patience)
	defer cancel()
	return p.ask(ctx, request, nil)
}

// Submit sends one part and waits for its answer. A refusal is not an error.
func (t *Tenant) Submit(message protocol.Message) (Answer, error) {
	request := &protocol.PDU{Kind: protocol.Submit, Message: message}
	response, err := t.Request(request)
	if err != nil {
		return Answer{}, err
	}
	t.do(func() {
		t.counts.Submits++
		t.count(response.Status)
	})
	return t.answerOf(request.ID, response), nil
}

// SubmitText sends a text that asks for receipts, and returns each part's answer.
func (t *Tenant) SubmitText(from, to, body string) ([]Answer, error) {
	parts, err := t.Compose(from, to, text.Content{Body: body})
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(parts))
	for i, part := range parts {
		if answers[i], err = t.Submit(part); err != nil {
			return answers[:i], err
		}
	}
	return answers, nil
}

// Query asks for the state of a message.
func (t *Tenant) Query(id, from string) (*protocol.PDU, error) {
	return t.Request(&protocol.PDU{Kind: protocol.Query, ID: []byte(id), Message: protocol.Message{From: []byte(from)}})
}

// Cancel asks that a message be dropped.
func (t *Tenant) Cancel(id, from string) (*protocol.PDU, error) {
	return t.Request(&protocol.PDU{Kind: protocol.Cancel, ID: []byte(id), Message: protocol.Message{From: []byte(from)}})
}

// Totals asks for the counts of a day, written YYYYMMDD.
func (t *Tenant) Totals(day string) (*protocol.PDU, error) {
	return t.Request(&protocol.PDU{Kind: protocol.Totals, Totals: protocol.DayTotals{Day: []byte(day)}})
}

// Logout says goodbye, waits for the answer and closes the connection.
func (t *Tenant) Logout() error {
	_, err := t.Request(&protocol.PDU{Kind: protocol.Logout})
	if err == nil {
		t.do(func() { t.link.close() })
	}
	return err
}

// SendRaw writes bytes on the connection.
func (t *Tenant) SendRaw(data []byte) error {
	return read(&t.endpoint, func() error { return t.link.writeRaw(data) })
}

// Stream submits what next returns, as fast as the window allows, until that is
// nil. next may reuse its message, and must neither block nor call the tenant.
// Stream returns when the last is written; Drain waits for the answers.
func (t *Tenant) Stream(ctx context.Context, next func() *protocol.Message) error {
	var failure error
	err := t.Wait(ctx, func() (finished bool) {
		t.locked(func() { finished, failure = t.fill(next) })
		return finished
	})
	if err != nil {
		return err
	}
	return failure
}

func (t *Tenant) fill(next func() *protocol.Message) (finished bool, err error) {
	if !t.connected() {
		return true, ErrNotConnected
	}
	for pdu := &t.scratch; len(t.link.calls) < t.config.Window; t.counts.Submits++ {
		message := next()
		if message == nil {
			return true, nil
		}
		pdu.Reset()
		pdu.Kind = protocol.Submit
		setMessage(pdu, message)
		if err := t.link.request(pdu, call{}); err != nil {
			return true, err
		}
		if !t.config.CountOnly {
			c := t.link.calls[pdu.Seq]
			c.id = slices.Clone(pdu.ID)
			t.link.calls[pdu.Seq] = c
		}
	}
	return false, nil
}

// Drain waits until every submit has been answered or lost.
func (t *Tenant) Drain(ctx context.Context) error {
	return t.Wait(ctx, func() bool {
		c := t.Counts()
		return c.Accepted+c.Refused+c.Lost == c.Submits
	})
}

// Answers returns the answers to Stream, as they came.
func (t *Tenant) Answers() []Answer {
	return read(&t.endpoint, func() []Answer { return slices.Clip(t.answers) })
}

func (t *Tenant) answered(_ *peer, c call, response *protocol.PDU) {
	t.count(response.Status)
	if t.config.OnAnswer != nil {
		t.config.OnAnswer(response.Status, t.now.Sub(c.sent))
	}
	if !t.config.CountOnly {
		t.answers = append(t.answers, t.answerOf(c.id, clonePDU(response)))
	}
}

func (t *Tenant) count(status uint32) {
	if status == 0 {
		t.counts.Accepted++
	} else {
		t.counts.Refused++
	}
}

func (t *Tenant) answerOf(ownID []byte, response *protocol.PDU) Answer {
	id := response.ID
	if t.dialect.Traits().SenderIDs {
		id = ownID
	}
	return Answer{ID: string(id), Status: response.Status, Refused: response.Refused}
}
