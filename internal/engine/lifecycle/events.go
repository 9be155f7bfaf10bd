package lifecycle

import (
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The delays between tries at a tenant that fails to take an event.
const (
	firstEventRetry = time.Second
	lastEventRetry  = 5 * time.Minute
)

// tell makes an event about a message, for the way that the message came in. attempt
// and part are those that it is about, if any.
func (lc *Machine) tell(m *message.Message, kind message.EventKind, attempt *message.Attempt, part *message.Part) {
	origin := &m.Origin
	if !origin.Bound() && origin.Callback == "" {
		// A removed tenant's events wait for its return.
		if t := lc.Config.Tenant(m.Tenant); origin.Via != message.ViaAPI || t != nil && t.Webhook == nil {
			return
		}
	}
	event := lc.eventAbout(m, kind)
	event.To, event.Report = cmp.Or(origin.To, m.To), message.Report{State: m.State(), At: lc.Now}
	if part != nil {
		event.Channel, event.CarrierID, event.Medium = attempt.Channel, part.CarrierID, m.MediumAt(attempt.Step)
		switch {
		case part.State == message.Refused:
			event.Refused, event.RefusalStatus, event.Report.Error = true, part.Status, part.Code
		case kind == message.Progress, kind != message.CarrierAccepted && part.State == message.Reported && part.Report.State == event.Report.State:
			event.Report = part.Report
		}
	}
	// A bound tenant gets one for each part that it submitted.
	for i, id := range origin.IDs {
		if i > 0 {
			lc.Effects.Events, event = append(lc.Effects.Events, event), new(*event)
		}
		event.TenantID, event.Service, event.Extras = id, m.Service, m.Echo(id)
	}
	lc.Effects.Events = append(lc.Effects.Events, event)
}

func (lc *Machine) eventAbout(m *message.Message, kind message.EventKind) *message.Event {
	return &message.Event{
		Kind: kind, Tenant: m.Tenant, Message: m.ID, From: m.From, To: m.To, Reference: m.Reference, Medium: m.Medium(),
		Via: m.Origin.Via, Callback: m.Origin.Callback, Flags: m.Origin.Flags,
		Status: m.Status, Reason: m.Reason, ReasonCode: m.ReasonCode, MaybeDuplicate: m.MaybeDuplicate, Parts: m.Parts,
		Submitted: m.Created, Created: lc.Now, Offered: lc.Now,
	}
}

// Received is the whole life of a reply. One that has no tenant is kept for an operator to see.
func (lc *Machine) Received(reply *message.Message) Next {
	reply.Status, reply.Done = message.Received, lc.Now
	lc.Effects.Accepted, lc.Effects.BodyChanged = true, true
	if reply.Tenant == "" {
		reply.Reason = "no tenant has this number, or has written to this phone from it"
		return Next{Move: SetAside, Wake: lc.Now.Add(lc.Config.Messages.TenantWait)}
	}
	event := lc.eventAbout(reply, message.Reply)
	event.Channel, event.Content, event.Incomplete = reply.Origin.Via, reply.Content, reply.Incomplete
	event.Extras = reply.Extras
	lc.Effects.Events = append(lc.Effects.Events, event)
	return Next{Move: Archive}
}

// Offer queues an event for its tenant, or sets it aside if it has waited too long.
func (lc *Machine) Offer(event *message.Event) Next {
	if deadline := event.Offered.Add(lc.Config.Messages.TenantWait); lc.Now < deadline {
		return Next{Move: Enqueue, Wake: deadline}
	}
	event.LastError = cmp.Or(event.LastError, "the tenant did not connect")
	return lc.setAside()
}

// Replay offers an event that was set aside as if it were new.
func (lc *Machine) Replay(event *message.Event) Next {
	event.Offered, event.Failures, event.LastError = lc.Now, 0, ""
	return lc.Offer(event)
}

// EventUnsendable sets aside a reply that the tenant's link cannot carry.
func (lc *Machine) EventUnsendable(event *message.Event, reason string) Next {
	event.LastError = reason
	return lc.setAside()
}

// EventFailed says where an event goes that its tenant did not take.
func (lc *Machine) EventFailed(event *message.Event, failure *Answer, byWebhook bool) Next {
	if failure.Fate == Lost || failure.Fate == Unsent {
		return lc.Offer(event)
	}
	event.Failures++
	if event.LastError = failure.Code; failure.Fate == TimedOut {
		event.LastError = "no answer in time"
	}
	if byWebhook && (failure.Result == protocol.Permanent || lc.Now.Sub(event.Offered) >= lc.Config.Webhooks.RetryFor) {
		return lc.setAside()
	}
	delay := doubling(firstEventRetry, lastEventRetry, event.Failures)
	// An event for an endpoint that is down waits as if it had been tried all along, so that others get past a backlog.
	if byWebhook && failure.Result == protocol.Throttle {
		delay = max(delay, min(lc.Now.Sub(event.Offered), lastEventRetry))
	}
	// The id spreads the tries of events that failed together.
	return waitUntil(lc.Now.Add(delay - delay/4*time.Duration(event.ID%64)/64))
}

func (lc *Machine) setAside() Next {
	return Next{Move: SetAside, Wake: lc.Now.Add(lc.Config.Store.Retention)}
}
