package view

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Event is a webhook's body, in the shape that Standard Webhooks recommends.
type Event struct {
	// Type is "message." and the status, "message.corrected", or a notice's type.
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
	return Event{Type: typeOf(e), Timestamp: e.Created.Time(), Data: data}
}

func typeOf(e *message.Event) string {
	switch {
	case e.Notice != nil:
		return string(e.Notice.Type)
	case e.Kind == message.Correction:
		return "message.corrected"
	}
	return "message." + e.Status.String()
}

// Notice is the body of a webhook's call about the tenant's account.
type Notice struct {
	Type      message.NoticeType `json:"type"`
	Timestamp time.Time          `json:"timestamp"`
	Data      NoticeData         `json:"data"`
}

// NoticeData has the fields of a decision, or those of a balance.
type NoticeData struct {
	Name       string `json:"name,omitzero"`
	Version    int    `json:"version,omitzero"`
	Note       string `json:"note,omitzero"`
	Balance    string `json:"balance,omitzero"`
	LowBalance string `json:"low_balance,omitzero"`
	Currency   string `json:"currency,omitzero"`
}

// WebhookBody returns what a standard webhook is posted for any event.
func WebhookBody(e *message.Event) ([]byte, error) {
	n := e.Notice
	if n == nil {
		return JSON(OfEvent(e))
	}
	data := NoticeData{Name: n.Name, Version: n.Version, Note: n.Note, Currency: n.Currency}
	if n.Currency != "" {
		data.Balance, data.LowBalance = n.Balance.String(), n.LowBalance.String()
	}
	return JSON(Notice{n.Type, e.Created.Time(), data})
}

// Reply is a message from a phone that waits to be acknowledged.
type Reply struct {
	// ID is what acknowledges it.
	ID         protocol.ID `json:"id"`
	MessageID  protocol.ID `json:"message_id"`
	From       string      `json:"from"`
	To         string      `json:"to"`
	Content    `json:",inline"`
	Incomplete bool      `json:"incomplete,omitzero"`
	ReceivedAt time.Time `json:"received_at"`
}

// OfReply returns the view of a reply's event.
func OfReply(e *message.Event) Reply {
	return Reply{e.ID, e.Message, e.From, e.To, ofContent(&e.Content, e.Extras), e.Incomplete, e.Created.Time()}
}

// FailedEvent is a receipt, a reply or a notice whose retries have run out.
type FailedEvent struct {
	ID   protocol.ID `json:"id"`
	Type string      `json:"type"`
	// Message is absent for a notice.
	Message   protocol.ID `json:"message,omitzero"`
	CreatedAt time.Time   `json:"created_at"`
	Failures  int         `json:"failures"`
	Cause     string      `json:"cause,omitzero"`
	LastError string      `json:"last_error"`
}

// OfFailedEvent returns the view of an event that has been set aside.
func OfFailedEvent(e *message.Event) FailedEvent {
	cause, sentence := timeline.SplitFailure(e.LastError)
	return FailedEvent{e.ID, typeOf(e), e.Message, e.Created.Time(), e.Failures, cause, sentence}
}
