package webhook

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// An event that was not taken keeps its credit for a while. That bounds what a tenant's
// failures cost the node, however many events wait and however many endpoints they have.
const (
	failedPause   = time.Second
	uncalledPause = 100 * time.Millisecond
)

// creditPerCall lets calls go on while the outcomes of earlier ones are being stored.
const creditPerCall = 4

// tenantLink takes one tenant's events.
type tenantLink struct {
	sender  *Sender
	id      string
	outages outages

	// The sender's lock guards the rest.
	link *committer.Link
	// waiting are the events that no caller has begun. A caller is a goroutine that makes one call at a time.
	waiting [model.ClassCount][]*pending
	callers int
}

// pending has a copy of the event, as the link may be closed during the call, which gives the event back.
type pending struct {
	delivery *committer.Delivery
	event    message.Event
}

// Send implements committer.Sender.
func (t *tenantLink) Send(deliveries []*committer.Delivery) {
	s := t.sender
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, delivery := range deliveries {
		t.waiting[delivery.Class] = append(t.waiting[delivery.Class], &pending{delivery, *delivery.Event})
	}
	t.startCallers()
	cfg := s.config.Load()
	if t.callers < cfg.Webhooks.Concurrency && slices.ContainsFunc(t.waiting[:], func(w []*pending) bool { return len(w) > 0 }) {
		s.bound.Press(cfg.Names.Tenants.Name(t.id))
	}
}

// startCallers begins as many of the waiting calls as the tenant may have. It may always have one.
func (t *tenantLink) startCallers() {
	for t.callers == 0 || t.mayHave(t.callers+1) {
		next := t.takeWaiting()
		if next == nil {
			return
		}
		t.addCallers(1)
		t.sender.calls.Go(func() {
			for ; next != nil; next = t.next() {
				t.call(next)
			}
		})
	}
}

func (t *tenantLink) takeWaiting() *pending {
	for class, waiting := range t.waiting {
		if len(waiting) > 0 && !t.sender.stopping {
			t.waiting[class] = waiting[1:]
			return waiting[0]
		}
	}
	return nil
}

func (t *tenantLink) addCallers(n int) {
	t.sender.share.add(t.callers, n)
	t.callers += n
}

// next gives a caller another event, or ends it.
func (t *tenantLink) next() (next *pending) {
	t.sender.mu.Lock()
	defer t.sender.mu.Unlock()
	if t.callers == 1 || t.mayHave(t.callers) {
		next = t.takeWaiting()
	}
	if next == nil {
		t.addCallers(-1)
	}
	return next
}

func (t *tenantLink) mayHave(callers int) bool {
	return callers <= t.sender.config.Load().Webhooks.Concurrency && t.sender.share.allows(callers)
}

func (t *tenantLink) call(p *pending) {
	outcome, began := committer.Outcome{Delivery: p.delivery}, time.Now()
	if wanted(&p.event) {
		outcome.Result, outcome.Code = t.sender.deliver(&p.event, &t.outages)
	}
	post := func() { t.sender.committer.Post(&committer.Work{Outcomes: []committer.Outcome{outcome}}) }
	switch outcome.Result {
	case protocol.Success:
		post()
	case protocol.Throttle:
		time.AfterFunc(uncalledPause, post)
	default:
		time.AfterFunc(failedPause-time.Since(began), post)
	}
}

// share divides the node's calls among the tenants that have any under way.
type share struct{ limit, calls, tenants int }

// allows reports whether a tenant may have so many calls. A part is kept for tenants that have none.
func (s *share) allows(calls int) bool {
	return calls <= s.limit/(s.tenants+1) && s.calls < s.limit*3/4
}

// add changes the calls of a tenant that has so many.
func (s *share) add(has, calls int) {
	if s.calls += calls; has == 0 {
		s.tenants++
	} else if has+calls == 0 {
		s.tenants--
	}
}
