package storetest

import (
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Places for tests.
var (
	InFlight     = store.Place{Stage: message.InFlight, Claim: 7}
	ClaimedAgain = store.Place{Stage: message.InFlight, Claim: 8}
	Archived     = store.Place{Stage: message.Archived}
)

// Queued is a place in a queue, with a timer that no test reaches.
func Queued(queue string) store.Place {
	return store.Place{Stage: message.Waiting, Queue: queue, Wake: message.Never - 1}
}

// Timed is a place in no queue.
func Timed(wake message.Time) store.Place { return store.Place{Stage: message.Waiting, Wake: wake} }

// NewMessage returns a usual message that is not stored yet.
func NewMessage(id protocol.ID) store.Record {
	created := message.At(id.Time()) + 250
	return store.Record{ID: id, Message: &message.Message{
		ID: id, Tenant: "acme", Class: model.Transactional, From: "10690001", To: "+86138" + strconv.Itoa(int(1e7+id%9e7)),
		Content: text.Content{Body: "您的订单 " + id.String() + " 已发货"}, Parts: 1, Route: "main",
		Origin:  message.Origin{Via: "cmpp", Receipt: protocol.Always, IDs: []string{id.String()}},
		Created: created, ValidUntil: created + 72*3600*1000,
	}}
}

// NewEvent returns a usual event that is not stored yet.
func NewEvent(id protocol.ID) store.Record {
	created := message.At(id.Time()) + 250
	return store.Record{ID: id, Event: &message.Event{
		ID: id, Tenant: "acme", Message: id - 1, TenantID: id.String(), Via: "cmpp", From: "10690001", To: "+8613800000000",
		Status: message.Delivered, Parts: 1, Channel: "up", CarrierID: id.String(), Submitted: created, Created: created, Offered: created,
		Report: message.Report{State: protocol.Delivered, Word: "DELIVRD", At: created},
	}}
}

// NewReceipt returns a receipt that is not stored yet.
func NewReceipt(id protocol.ID) store.Record {
	return store.Record{ID: id, Receipt: &message.Receipt{
		Account: "up/main", CarrierID: id.String(), Arrived: message.At(id.Time()), Report: message.Report{State: protocol.Delivered, Word: "DELIVRD"},
	}}
}

// Accept gives a message an attempt, with a part that awaits each key.
func Accept(m *message.Message, keys ...message.ReceiptKey) {
	attempt := message.Attempt{Channel: "up", Account: "up/main", From: m.From, Started: m.Created + 1}
	for _, key := range keys {
		attempt.Parts = append(attempt.Parts, message.Part{
			State: message.Accepted, CarrierID: strconv.FormatUint(uint64(key), 16), Key: key, Answered: m.Created + 2, Billable: 1,
		})
	}
	m.Attempts, m.Status = append(m.Attempts, attempt), message.Sent
}

// Move returns a change of a copy of r, which it creates if r is Absent.
func Move(r store.Record, to store.Place) *store.Change {
	c := store.Edit(clone(r), nil)
	if c.Place = to; c.Was.Stage == message.Absent {
		c.WasAwaiting = nil
	}
	return &c
}

// clone shares nothing that a test changes, and makes empty lists nil.
func clone(r store.Record) store.Record {
	if r.Event != nil {
		r.Event = new(*r.Event)
	}
	if r.Receipt != nil {
		r.Receipt = new(*r.Receipt)
	}
	if r.Message != nil {
		m := *r.Message
		m.Origin.IDs, m.Steps, m.Setbacks = list(m.Origin.IDs), list(m.Steps), list(m.Setbacks)
		m.Fragments, m.Attempts = list(m.Fragments), list(m.Attempts)
		for i := range m.Attempts {
			m.Attempts[i].Parts = list(m.Attempts[i].Parts)
		}
		r.Message = &m
	}
	return r
}

func list[T any](items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return slices.Clone(items)
}
