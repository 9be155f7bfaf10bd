package lifecycle

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Accounts that keep turning a message away must not make its record grow for ever.
const maxAttempts = 64

// Claim is how one account would send a message.
type Claim struct {
	Channel, Account string
	// From is the sender as it goes to the carrier.
	From  string
	Parts int
	// Ref ties the parts of a new attempt together.
	Ref uint16
	// Cost is for each part, in Currency.
	Cost     model.Money
	Currency string
	Terms    message.Terms
	// Reports and Segments are as in message.Attempt.
	Reports  supplier.Reporting
	Segments int
}

// Claimed gives a message to an account. With Stay, the parts of its current attempt
// that are Sending are to be sent.
func (lc *Machine) Claimed(m *message.Message, c *Claim) Next {
	attempt := m.Current()
	goesOn := attempt != nil && attempt.Account == c.Account && attempt.From == c.From && len(attempt.Parts) == c.Parts
	switch restored := lc.restoredInDoubt(m); {
	case restored && lc.class(m).InDoubt == model.EndUnknown:
		return lc.end(m, message.Unknown, "it may have left after the backup was taken, and this class is not sent again")
	case goesOn:
		m.MaybeDuplicate = m.MaybeDuplicate || restored || countParts(attempt).inDoubt > 0
	case attempt != nil && countParts(attempt).taken > 0 && !lc.mayStartAgain(m):
		return lc.failStep(m, message.Unknown, "some parts have left, and the rest cannot follow them")
	default:
		m.MaybeDuplicate = m.MaybeDuplicate || restored || attemptsThatMayHaveSent(m) > 0
		attempt = lc.startAttempt(m, c)
	}
	for i := range attempt.Parts {
		if part := &attempt.Parts[i]; !part.Taken() {
			part.State, part.CarrierID, part.Key = message.Sending, "", 0
		}
	}
	return Next{}
}

// startAttempt begins again with every part, since a phone cannot join parts sent two ways.
func (lc *Machine) startAttempt(m *message.Message, c *Claim) *message.Attempt {
	if current := m.Current(); current != nil {
		lc.noteEnd(current, message.Failed)
		if !mayHaveSent(*current) && (!wasRefused(current) || len(m.Attempts) >= maxAttempts) {
			if wasRefused(current) {
				lc.Effects.Dropped = new(*current)
			}
			m.Attempts = m.Attempts[:len(m.Attempts)-1]
		}
	}
	m.Attempts = append(m.Attempts, message.Attempt{
		Channel: c.Channel, Account: c.Account, Step: m.Step, Started: lc.Now, From: c.From,
		Ref: c.Ref, Cost: c.Cost, Currency: c.Currency, Parts: make([]message.Part, c.Parts),
		Reports: c.Reports, Segments: c.Segments, Terms: c.Terms,
	})
	return m.Current()
}

// Fate is how one request ended.
type Fate uint8

// Every part that is claimed ends in exactly one of these ways.
const (
	// Answered has a Result.
	Answered Fate = iota
	// TimedOut was written and not answered in time.
	TimedOut
	// Lost was written on a link that then broke.
	Lost
	// Unsent was never written. Use it too for a part past its validity.
	Unsent
)

// Answer is how one request ended.
type Answer struct {
	Fate   Fate
	Result protocol.Result
	// Status and Code are the number and the name of a result other than success.
	// For a webhook, or a part that cannot be encoded, Code describes the error.
	Status uint32
	Code   string
	// Reason is what a supplier made of Code.
	Reason reason.Code
	// CarrierID is the id in the response or, where the sender chooses it, the
	// one that was sent, whatever the Fate.
	CarrierID string
}

// Taken reports whether the peer took the request.
func (a *Answer) Taken() bool { return a.Fate == Answered && a.Result == protocol.Success }

// PartID names one part of one attempt, by their indexes.
type PartID struct {
	Attempt, Part int
	Account       string
}

// part returns nil if that attempt is over.
func (id PartID) part(m *message.Message) *message.Part {
	attempt := m.Current()
	if m.Done != 0 || attempt == nil || id.Attempt != len(m.Attempts)-1 || id.Part >= len(attempt.Parts) || attempt.Account != id.Account {
		return nil
	}
	return &attempt.Parts[id.Part]
}

// earlierPart returns nil unless the attempt is one of an earlier step.
func (id PartID) earlierPart(m *message.Message) *message.Part {
	if id.Attempt >= len(m.Attempts) || len(m.Steps) == 0 {
		return nil
	}
	if attempt := &m.Attempts[id.Attempt]; attempt.Step < m.Step && attempt.Account == id.Account && id.Part < len(attempt.Parts) {
		return &attempt.Parts[id.Part]
	}
	return nil
}

// Answered records how a part in flight ended. key is that of the answer's CarrierID.
func (lc *Machine) Answered(m *message.Message, id PartID, a *Answer, key message.ReceiptKey) {
	switch part := id.part(m); {
	case part == nil || part.State != message.Sending:
	case a.Taken():
		lc.bill(m, id.Attempt, part, 1)
		lc.take(m, id.Attempt, part, a.CarrierID, key)
	case a.Fate == Answered:
		lc.refuse(m, m.Current(), part, a)
	case a.Fate == Unsent:
		part.State = message.Pending
	default:
		lc.doubt(m, part)
		lc.setCarrierID(m, m.Current(), part, a.CarrierID, key)
		if a.Fate == TimedOut || a.CarrierID != "" {
			part.Answered = lc.Now
		}
	}
}

// AnsweredLate takes an answer that comes after the part was put in doubt. If it is an acceptance, and the part
// has not been sent again yet, it now need not be. It reports whether that changed anything.
func (lc *Machine) AnsweredLate(m *message.Message, id PartID, a *Answer, key message.ReceiptKey) bool {
	earlier := id.earlierPart(m)
	part := cmp.Or(earlier, id.part(m))
	if part == nil || part.State != message.InDoubt {
		return false
	}
	switch attempt := &m.Attempts[id.Attempt]; {
	case a.Taken():
		lc.take(m, id.Attempt, part, a.CarrierID, key)
	case earlier == nil || a.Fate == TimedOut || a.Fate == Lost:
		return false
	default: // The doubt came only from the end of the step's wait.
		part.State, part.Doubts = message.Pending, part.Doubts-1
		if lc.bill(m, id.Attempt, part, -1); a.Fate == Answered {
			lc.refuse(m, attempt, part, a)
		}
	}
	return true
}

// Divided adds a part to an attempt whose supplier has cut the message, and given each part an id.
func (lc *Machine) Divided(m *message.Message, id PartID, carrierID string, key message.ReceiptKey) {
	if part := cmp.Or(id.earlierPart(m), id.part(m)); part != nil && part.Taken() {
		attempt := &m.Attempts[id.Attempt]
		attempt.Parts = append(attempt.Parts, message.Part{})
		lc.take(m, id.Attempt, &attempt.Parts[len(attempt.Parts)-1], carrierID, key)
	}
}

// Abandoned takes back a message whose sender has gone, and may have written its parts.
func (lc *Machine) Abandoned(m *message.Message, mayBeWritten bool) Next {
	for i := range m.Current().Parts {
		if part := &m.Current().Parts[i]; part.State == message.Sending && mayBeWritten {
			lc.doubt(m, part)
		} else if part.State == message.Sending {
			part.State = message.Pending
		}
	}
	return lc.Settled(m)
}

func (lc *Machine) take(m *message.Message, index int, part *message.Part, carrierID string, key message.ReceiptKey) {
	attempt := &m.Attempts[index]
	lc.rebill(m, index, func() { part.State, part.Answered = message.Accepted, lc.Now })
	lc.setCarrierID(m, attempt, part, carrierID, key)
	if m.AsksForReceipt(attempt) && attempt.Reports == supplier.Outcomes {
		lc.Effects.Facts = append(lc.Effects.Facts, Fact{Kind: PartAccepted, Account: attempt.Account})
	}
}

func (lc *Machine) setCarrierID(m *message.Message, attempt *message.Attempt, part *message.Part, id string, key message.ReceiptKey) {
	if part.CarrierID, part.Key = id, 0; id == "" {
		return
	}
	lc.Effects.CarrierIDs = append(lc.Effects.CarrierIDs, id)
	if m.AsksForReceipt(attempt) && attempt.Reports != supplier.Nothing {
		part.Key = key
	}
}

func (lc *Machine) noteReason(attempt *message.Attempt, why reason.Code) {
	if why == reason.NoSuchAddress {
		lc.Effects.Dead |= 1 << attempt.Step
	}
}

func (lc *Machine) refuse(m *message.Message, attempt *message.Attempt, part *message.Part, a *Answer) {
	part.State, part.Answered, part.Code, part.Status, part.Result = message.Pending, lc.Now, a.Code, a.Status, a.Result
	part.Reason = a.Reason
	lc.noteReason(attempt, a.Reason)
	m.AddSetback(message.Setback{
		Kind: message.CarrierRefusal, At: lc.Now, Channel: attempt.Channel, Account: attempt.Account,
		Code: a.Code, Status: a.Status, Result: a.Result,
	})
	switch a.Result {
	case protocol.Retry:
		part.Retries++
	case protocol.Throttle, protocol.SessionInvalid:
		// Neither is the message's fault, so both have the generous limit.
		part.Throttles++
	case protocol.AccountFatal:
	default:
		part.State = message.Refused
	}
}

func (lc *Machine) doubt(m *message.Message, part *message.Part) {
	attempt := m.Current()
	part.State, part.Answered = message.InDoubt, 0
	part.Doubts++
	lc.bill(m, len(m.Attempts)-1, part, 1)
	m.AddSetback(message.Setback{Kind: message.NoAnswer, At: lc.Now, Channel: attempt.Channel, Account: attempt.Account})
}
