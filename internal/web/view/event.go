package view

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Event is a webhook's body, in the shape that Standard Webhooks recommends.
type Event struct {
	// Type is "message." and the status, or "message.corrected".
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      EventData `json:"data"`
}

// EventData is what happened to which message.
type EventData struct {
	ID                protocol.ID    `json:"id"`
	Status            message.Status `json:"status"`
	Medium            medium.Medium  `json:"medium"`
	From              string         `json:"from"`
	To                string         `json:"to"`
	Parts             int            `json:"parts"`
	Reference         string         `json:"reference,omitzero"`
	Reason            string         `json:"reason,omitzero"`
	CarrierStatus     string         `json:"carrier_status,omitzero"`
	CarrierError      string         `json:"carrier_error,omitzero"`
	PossibleDuplicate bool           `json:"possible_duplicate,omitzero"`
	Incomplete        bool           `json:"incomplete,omitzero"`
	Keyword           string         `json:"keyword,omitzero"`
	Failure           `json:",inline"`
	Content           `json:",inline"`
}

// OfEvent returns an event's view.
func OfEvent(e *message.Event) Event {
	data := EventData{
		ID: e.Message, Status: e.Status, Medium: e.Medium, From: e.From, To: e.To, Parts: e.Parts, Reference: e.Reference,
		Reason: e.Reason, Failure: ofFailure(e.ReasonCode), CarrierStatus: e.Report.Word, CarrierError: e.Report.Error,
		PossibleDuplicate: e.MaybeDuplicate, Incomplete: e.Incomplete, Keyword: e.Keyword,
	}
	if e.Kind == message.Reply {
		data.Content = ofContent(&e.Content, e.Extras)
	}
	what := e.Status.String()
	if e.Kind == message.Correction {
		what = "corrected"
	}
	return Event{Type: "message." + what, Timestamp: e.Created.Time(), Data: data}
}
