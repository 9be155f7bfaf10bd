package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Rules are the decisions that the committer leaves to routing and admission. It
// calls them on its own goroutine, for most messages, so they do no I/O. A
// commit that fails makes it repeat calls.
type Rules interface {
	// Tiers returns a route's channels, best tier first, less those that are
	// paused. ok is false when the route no longer exists. The committer asks again
	// several times a second.
	Tiers(route, zone string) (tiers [][]model.Share, ok bool)
	// Route finds the route of a message's current step afresh.
	Route(m *message.Message) *message.Refusal
	// Complete admits the content of a long message whose parts have been
	// joined, and sets its Parts.
	Complete(m *message.Message) *message.Refusal
	// Release decides whether a message at the head of its queue may leave.
	Release(m *message.Message, now message.Time) lifecycle.Verdict
	// Depart returns a message as it leaves by a channel, on an account that has a profile.
	Depart(m *message.Message, channel *model.Channel, profile *text.Profile) Departure
	// Unfit lists the channels that cannot carry a step of a message, as for its sender, its price or the want of a template.
	Unfit(m *message.Message, step int, now message.Time) []string
	// Clear decides, at the prices of the moment, whether a message leaves by a channel.
	Clear(m *message.Message, channel *model.Channel, now message.Time) Clearance
	// Operator says who serves a number.
	Operator(number string) phone.Operator
	// Suppress returns what to store so that a tenant no longer writes to an address that does not exist.
	Suppress(tenant, address string, now message.Time) []store.EntryWrite

	// Phone normalises a phone's number as a channel wrote it.
	Phone(channel *model.Channel, number string) string
	// Conversation says whether Receive needs to know who last wrote from a number that
	// a phone wrote to, and returns that number as it was sent.
	Conversation(channel *model.Channel, number string) (ours string, needed bool)
	// Receive gives a whole reply its tenant, and its addresses as that tenant knows
	// them. channel is nil if it has been removed.
	Receive(reply *message.Message, channel *model.Channel, last store.Conversation) Reception
	// FixedAnswer admits a keyword's own text as the answer to a reply.
	FixedAnswer(reply *message.Event, settings *model.Answer, now message.Time) *Answer

	// Observe is told, after each commit, how many parts a channel accepted with
	// a receipt asked for, and how many it reported as delivered and as not.
	Observe(channel string, accepted, delivered, undelivered int, now message.Time)
}

// Clearance is what prices say of a message that is about to leave.
type Clearance struct {
	// Cost is what the channel charges for one part.
	Cost model.Money
	// Failure, unless empty, is the reason for which the message ends.
	Failure string
	// Moves is set when the message belongs in another queue, under Zone.
	Moves bool
	Zone  string
}

// Departure is a message as one channel wants it, after the rewrite rules.
type Departure struct {
	From, To string
	Content  text.Content
	// Rewritten is nil unless a rule applied.
	Rewritten *message.Rewritten
	// Phone is the normal form of To. Refusal is set when a rule has made it one that must not be written to.
	Phone   string
	Refusal *message.Refusal
	// Remember is set when a reply would not reach the tenant by its numbers alone.
	Remember bool
}

// Reception is what else comes of a reply.
type Reception struct {
	// Keyword is the one that took it, or nil. FixedAnswer is set when its text is to be sent back.
	Keyword     *model.Keyword
	FixedAnswer bool
	// Writes are to be stored with it, such as an opt-out.
	Writes []store.EntryWrite
}
