package migration

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/released"
	"github.com/shortwire-sms/shortwire/protocol"
)

// recordsAt is the step that converts the records at a stage.
func recordsAt(stage message.Stage) func(*migration, *page) error {
	return func(m *migration, p *page) (err error) {
		var records []released.Record
		if records, p.At, err = m.from.Records(p.ctx, stage, p.At); err != nil || len(records) == 0 {
			return err
		}
		p.Items, p.reached = p.Items+len(records), records[len(records)-1].ID.Time()
		if err := m.inlineBodies(p, records); err != nil {
			return err
		}
		for i := range records {
			m.convertRecord(p, &records[i])
		}
		m.index(p)
		if err := m.giveIndexedKeys(p); err != nil || stage != message.InFlight {
			return err
		}
		return m.giveUnindexedKeys(p)
	}
}

// inlineBodies gives each message the text that it shared. A text outlived its messages'
// validity, so one that has gone is never sent.
func (m *migration) inlineBodies(p *page, records []released.Record) error {
	sharing := map[store.Key][]*message.Message{}
	for i := range records {
		if r := &records[i]; r.SharedBody != 0 {
			key := released.BodyKey(r.SharedBody)
			sharing[key] = append(sharing[key], r.Message)
		}
	}
	if len(sharing) == 0 {
		return nil
	}
	entries, err := m.to.Entries(p.ctx, slices.Collect(maps.Keys(sharing)))
	for _, e := range entries {
		text := string(e.Value)
		for _, each := range sharing[e.Key] {
			each.Content.Body = text
		}
	}
	return err
}

func (m *migration) convertRecord(p *page, r *released.Record) {
	switch {
	case r.Message != nil:
		m.convertMessage(r.Message)
		r.Queue = convertQueue(r.Queue, r.Message)
	case r.Receipt != nil:
		r.Receipt.Account = model.AccountPath(r.ReceiptChannel, r.Receipt.Account)
	case r.Event != nil:
		r.Event.ReasonCode = r.Event.FindReason(m.config)
	default:
		expires := message.At(r.ID.Time().Add(m.config.Store.Retention))
		p.Entries = append(p.Entries, store.JoinedInto(r.ID).Write([]protocol.ID{r.PartOf}, expires))
		return
	}
	if r.Stage == message.Waiting {
		r.Wake = cmp.Or(r.Wake, message.At(time.Now()))
		r.Queue = cmp.Or(r.Queue, timedQueue(&r.Record))
	}
	p.Changes = append(p.Changes, &store.Change{Record: r.Record})
}

func (m *migration) convertMessage(msg *message.Message) {
	if msg.Inbound {
		msg.Service = model.AccountPath(msg.Origin.Via, msg.Service)
		return
	}
	for i := range msg.Attempts {
		attempt := &msg.Attempts[i]
		attempt.Account = model.AccountPath(attempt.Channel, attempt.Account)
	}
	class := m.config.Classes.Of(msg.Class)
	msg.ValidityAsked = msg.ValidUntil != max(msg.Created, msg.SendAt).Add(class.Validity)
	if msg.Done != 0 {
		// A long message that was cancelled kept the parts that had come.
		msg.Fragments, msg.ReasonCode = nil, msg.FindReason(m.config)
	}
	if msg.Ephemeral = !class.KeepText; msg.Ephemeral && msg.Done != 0 {
		msg.Content.Body, msg.TextDropped = "", true
	}
}

// timedQueue returns the queue that counts a record which is on a timer, if there is one.
func timedQueue(r *store.Record) string {
	switch {
	case r.Event != nil:
		return dispatch.TimedKey(r.Event.Tenant, model.Transactional, dispatch.Retrying).String()
	case r.Message != nil && r.Message.Status == message.Queued:
		return dispatch.UnsentKey(r.Message, message.At(time.Now())).String()
	}
	return ""
}

// convertQueue returns the name of the queue that the committer would put a message in.
func convertQueue(name string, m *message.Message) string {
	key, ok := dispatch.ParseKey(name)
	if !ok || key.Kind != dispatch.Send {
		return name
	}
	if key.Account != "" {
		key.Account = model.AccountPath(key.Channel, key.Account)
	}
	key.Channel = ""
	for i := range m.Attempts {
		if attempt := &m.Attempts[i]; attempt.GivenUp {
			key.Except = key.Except.With(attempt.Channel)
		}
	}
	return key.String()
}

// index adds the page's messages to the search journal.
func (m *migration) index(p *page) {
	var postings search.Postings
	for _, c := range p.Changes {
		// A long message is indexed when its parts are joined.
		if c.Message == nil || len(c.Message.Fragments) > 0 {
			continue
		}
		postings.AddMessage(c.Message)
		for _, attempt := range c.Message.Attempts {
			for i := range attempt.Parts {
				part := &attempt.Parts[i]
				if postings.AddCarrierID(part.CarrierID, c.ID); part.ReceiptID != part.CarrierID {
					postings.AddCarrierID(part.ReceiptID, c.ID)
				}
			}
		}
	}
	if postings.Len() > 0 {
		p.Entries, m.unfolded = append(p.Entries, postings.Journal(m.ids.Next(time.Now(), 1))), m.unfolded+postings.Len()
	}
}
