package committer

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// conversationLife is how long a phone's replies to a shared number go to the
// tenant that last wrote to it.
const conversationLife = 30 * 24 * time.Hour

// replyIDLife is longer than suppliers go on repeating a callback.
const replyIDLife = 48 * time.Hour

// inbound returns a reply as a message with no tenant and no id yet.
func inbound(r *round, reply *Reply) *message.Message {
	m := &message.Message{
		Inbound: true, From: reply.From, To: reply.To, Service: reply.Account, Created: r.now,
		Fragments: []text.Segment{reply.Segment}, Extras: reply.Extras,
	}
	if a := r.accounts.known(reply.Account); a != nil {
		m.From, m.Origin.Via = r.rules.Phone(a.channel, reply.From), a.channel.ID
		m.BelievePhone(reply.From, a.channel.Country)
	}
	return m
}

// rememberWriter lets the phone's replies find a message's tenant. A carrier may give the phone
// by the number that it was sent, or without the digits that a rule put before it.
func rememberWriter(r *round, m *message.Message, out *Departure) {
	remember := func(phone string) {
		conversation := store.Conversation{Tenant: m.Tenant, Sender: m.From}
		if known := m.KnownPhone(); known != phone {
			conversation.Phone = known
		}
		store.LastWriter(out.From, phone).Set(&r.draft, conversation, r.now.Add(conversationLife))
	}
	if remember(m.To); out.Phone != m.To {
		remember(out.Phone)
	}
}

// channelOf returns the channel that a reply came by, or nil if that has been removed.
func channelOf(r *round, reply *message.Message) *model.Channel {
	if a := r.accounts.known(reply.Service); a != nil {
		return a.channel
	}
	return nil
}

// conversationsOf returns the facts that may say who last wrote to a reply's phone, the later first. It returns none if that does not matter.
func conversationsOf(r *round, reply *message.Message) []store.Fact[store.Conversation] {
	ours, needed := reply.To, true
	if channel := channelOf(r, reply); channel != nil {
		ours, needed = r.rules.Conversation(channel, reply.To)
	}
	if !needed {
		return nil
	}
	return []store.Fact[store.Conversation]{store.LastWriter(ours, reply.From), store.ErasedWriter(ours, reply.From)}
}

func receiveReplies(r *round, replies []Reply) {
	for i := range replies {
		if replies[i].ID != "" {
			seen := store.ReplySeen(replies[i].Account, replies[i].ID)
			if _, repeated := seen.Get(&r.draft); repeated {
				continue
			}
			seen.Set(&r.draft, []byte{1}, r.now.Add(replyIDLife))
		}
		m := inbound(r, &replies[i])
		if m.ID = r.newID(); replies[i].Segment.Concat.Total > 1 {
			assemble(r, m)
		} else {
			join(r, r.records.create(store.Record{ID: m.ID, Message: m}))
		}
	}
}

// deliverReply gives a whole reply to its tenant, and sends its keyword's fixed answer in the same commit.
func deliverReply(r *round, rec *record) {
	m := rec.Message
	var last store.Conversation
	for _, fact := range conversationsOf(r, m) {
		if last.Tenant == "" {
			last, _ = fact.Get(&r.draft)
		}
	}
	reception := r.rules.Receive(m, channelOf(r, m), last)
	for _, write := range reception.Writes {
		r.draft.Put(write)
	}
	next := r.life.Received(m)
	var answer *Answer
	if keyword, events := reception.Keyword, &r.life.Effects.Events; keyword != nil {
		event := (*events)[0]
		if event.Keyword = keyword.Name; reception.FixedAnswer {
			answer = r.rules.FixedAnswer(event, keyword.Answer, r.now)
		}
		if keyword.Answer != nil && keyword.Answer.Only {
			*events = (*events)[:0]
		}
	}
	if r.apply(rec, next); answer != nil {
		sendAnswer(r, answer)
	}
}
