package ledger

import (
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// conversationLife is how long a phone's replies to a shared number go to the
// tenant that last wrote to it.
const conversationLife = 30 * 24 * time.Hour

var unclaimedKey = dispatch.Key{Kind: dispatch.Unclaimed}

func conversationKey(ours, phone string) store.Key {
	return entryKey(store.Conversations, strings.TrimPrefix(ours, "+"), phone)
}

func (r *round) noteConversation(m *message.Message, sentAs string) {
	r.blind(conversationKey(sentAs, m.To)).set([]byte(m.Tenant+"\x00"+m.From), r.now.Add(conversationLife))
}

// inbound returns a reply as a message with no tenant and no id yet.
func (r *round) inbound(reply *Reply) *message.Message {
	m := &message.Message{
		Inbound: true, From: reply.From, To: reply.To, Service: reply.Account, Created: r.now,
		Origin: message.Origin{Via: r.channelOf(reply.Account)}, Fragments: []text.Segment{reply.Segment},
	}
	if a := r.account(reply.Account); a != nil {
		m.From = r.rules.Phone(a.channel, reply.From)
	}
	return m
}

func (r *round) keysOfReply(reply *Reply, keys []store.Key) []store.Key {
	m := r.inbound(reply)
	if reply.Segment.Concat.Total > 1 {
		keys = append(keys, assemblyKey(m))
	}
	if tenant, _ := r.owner(m); tenant == "" {
		keys = append(keys, conversationKey(m.To, m.From))
	}
	return keys
}

func (r *round) owner(reply *message.Message) (tenant, known string) {
	if a := r.account(reply.Service); a != nil {
		return r.rules.Owner(a.channel, reply.To)
	}
	return "", ""
}

func (r *round) receiveReplies(replies []Reply) {
	for i := range replies {
		m := r.inbound(&replies[i])
		m.ID = r.newID()
		if replies[i].Segment.Concat.Total > 1 {
			r.assemble(m)
		} else {
			r.join(r.create(m.ID, message.Stored{Message: m}))
		}
	}
}

// deliverReply finds a whole reply's tenant, or keeps the reply where an operator
// can see it.
func (r *round) deliverReply(it *item) {
	m := it.Message
	m.Status, m.Done = message.Received, r.now
	tenant, known := r.owner(m)
	if tenant == "" {
		if e := r.entry(conversationKey(m.To, m.From)); e.present {
			tenant, known, _ = strings.Cut(string(e.Value), "\x00")
		}
	}
	if tenant == "" {
		m.Reason = "no tenant has this number, or has written to this phone from it"
		r.enqueue(it, &unclaimedKey, r.now.Add(r.config.Messages.TenantWait))
		r.postings.AddMessage(m)
		r.counts.unclaimed++
		return
	}
	if m.Tenant = tenant; known != "" {
		m.To = known
	}
	r.put(it, store.Place{Stage: store.History})
	r.postings.AddMessage(m)
	r.count(m, usage.Replies)
	r.counts.finished[message.Received]++
	for _, write := range r.rules.Replied(m) {
		if e := r.blind(write.Key); write.Delete {
			e.stored = true
			e.delete()
		} else {
			e.set(write.Value, message.Time(write.Expires*1000))
		}
	}
	event := r.eventAbout(m, message.Reply)
	event.Channel, event.Content, event.Incomplete = m.Origin.Via, m.Content, m.Incomplete
	r.owe(event)
}
