package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Rules are the decisions that the committer leaves to routing and admission. It
// calls them on its own goroutine, for most messages, so they do no I/O. A
// commit that fails makes it repeat calls.
type Rules interface {
	// Tiers returns a route's channels, best tier first, less those that are
	// paused. ok is false when the route no longer exists. The committer asks again
	// several times a second.
	Tiers(route, zone string) (tiers [][]model.Share, ok bool)
	// Route sets a message's Route and Zone afresh.
	Route(m *message.Message) *message.Refusal
	// Complete admits the content of a long message whose parts have been
	// joined, and sets its Parts.
	Complete(m *message.Message) *message.Refusal
	// Release decides whether a message at the head of its queue may leave.
	Release(m *message.Message, now message.Time) lifecycle.Verdict
	// Address returns a message's addresses as a channel wants them. shared is
	// true when a reply to from would not reach the tenant by the number alone.
	Address(m *message.Message, channel *model.Channel) (from, to string, shared bool)
	// Unfit lists the channels of a message's route that cannot carry its sender.
	Unfit(m *message.Message) []string
	// Cost is what a channel charges for one part of the message.
	Cost(m *message.Message, channel *model.Channel, now message.Time) model.Money

	// Phone normalises a phone's number as a channel wrote it.
	Phone(channel *model.Channel, number string) string
	// Owner returns the tenant with the longest number matching one that a phone
	// wrote to, and that number as the tenant knows it; or "".
	Owner(channel *model.Channel, number string) (tenant, known string)
	// Replied is told of each whole reply, and returns what is to be stored with
	// it, such as an opt-out.
	Replied(reply *message.Message) []store.EntryWrite

	// Observe is told, after each commit, how many parts a channel accepted with
	// a receipt asked for, and how many it reported as delivered and as not.
	Observe(channel string, accepted, delivered, undelivered int, now message.Time)
}
