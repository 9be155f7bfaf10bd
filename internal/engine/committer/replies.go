package committer

import (
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// conversationLife is how long a phone's replies to a shared number go to the
// tenant that last wrote to it.
const conversationLife = 30 * 24 * time.Hour

// inbound returns a reply as a message with no tenant and no id yet.
func inbound(r *round, reply *Reply) *message.Message {
	m := &message.Message{
		Inbound: true, From: reply.From, To: reply.To, Service: reply.Account, Created: r.now,
		Fragments: []text.Segment{reply.Segment},
	}
	if a := r.accounts.known(reply.Account); a != nil {
		m.From, m.Origin.Via = r.rules.Phone(a.channel, reply.From), a.channel.ID
	}
	return m
}

func ownerOf(r *round, reply *message.Message) (tenant, known string) {
	if a := r.accounts.known(reply.Service); a != nil {
		return r.rules.Owner(a.channel, reply.To)
	}
	return "", ""
}

func receiveReplies(r *round, replies []Reply) {
	for i := range replies {
		m := inbound(r, &replies[i])
		if m.ID = r.newID(); replies[i].Segment.Concat.Total > 1 {
			assemble(r, m)
		} else {
			join(r, r.records.create(store.Record{ID: m.ID, Message: m}))
		}
	}
}

// deliverReply finds a whole reply's tenant: the owner of the number, or else the last to write to the phone.
func deliverReply(r *round, rec *record) {
	m := rec.Message
	tenant, known := ownerOf(r, m)
	if tenant == "" {
		last, _ := store.LastWriter(m.To, m.From).Get(&r.draft)
		tenant, known = last.Tenant, last.Sender
	}
	m.Tenant, m.To = tenant, cmp.Or(known, m.To)
	for _, write := range r.rules.Replied(m) {
		r.draft.Put(write)
	}
	r.apply(rec, r.life.Received(m))
}
