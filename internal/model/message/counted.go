package message

import (
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
)

// Counted is what delivery reports hold of one attempt, so that a later change can take exactly that back.
type Counted struct {
	// These are as they were when it was first counted, whatever becomes of the number or the table of networks.
	Route, Template, Country, Network string
	Province                          phone.Province

	Standing
	Reason reason.Code
	// Delay is the bucket of its time to deliver, if it was delivered.
	Delay uint8
	// Charged is set when the price of its step is counted under it.
	Charged       bool
	BillableParts int
}

// Standing is how one attempt stands.
type Standing struct {
	// Status is Queued until the outcome is known, and Sent if no receipt is to come.
	Status Status
	// Retried marks a Failed or Unknown attempt whose step went on with another.
	Retried bool
}
