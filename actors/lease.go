package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/pacer"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// A session whose account is paced borrows lookahead of its rate beyond what it
	// has in flight, and at least minLookahead parts.
	lookahead    = 100 * time.Millisecond
	minLookahead = 2
	// recheckEvery spaces the tests of a store that has failed.
	recheckEvery = time.Second
)

// part is one request of a delivery.
type part struct {
	delivery *committer.Delivery
	index    int
}

func (p part) lent() *committer.Part { return &p.delivery.Parts[p.index] }

// lease is a session's link to the committer. It outlasts a connection that rests.
type lease struct {
	link   *committer.Link
	lanes  *mailbox.Lanes[part]
	credit int
	// unstored counts the parts written whose outcomes are not yet stored.
	unstored int
	// stranded are those of them whose commit failed; recheckAt is when to test the store.
	stranded  int
	recheckAt time.Time

	// resumeAt is when the pacer or the breaker lets sending go on.
	resumeAt time.Time
	place    pacer.Waiter
	// paused is set while the session will send nothing.
	paused bool
}

// Send implements committer.Sender.
func (l *lease) Send(deliveries []*committer.Delivery) {
	l.lanes.Post(func(yield func(config.Class, part) bool) {
		for _, delivery := range deliveries {
			for i := range delivery.Parts {
				if !yield(delivery.Class, part{delivery, i}) {
					return
				}
			}
		}
	})
}

// stored notes the end of a commit. One that succeeds also holds the outcomes
// that earlier ones failed to store.
func (l *lease) stored(written int, err error, now time.Time) {
	l.stranded += written
	if err == nil {
		l.unstored, l.stranded, l.recheckAt = l.unstored-l.stranded, 0, time.Time{}
	} else if l.stranded > 0 {
		l.recheckAt = now.Add(recheckEvery)
	}
}

// recheckStore posts an empty batch, to learn whether the store works again.
func (s *session) recheckStore() {
	if l := s.lease; l != nil && s.due(l.recheckAt) {
		l.recheckAt = time.Time{}
		s.batch()
	}
}

func (s *session) openLease() {
	g, current := s.account.gateway, s.turn.settings
	l := &lease{lanes: s.box.NewLanes()}
	s.postBatch()
	s.lease = l
	s.allowance()
	l.credit = s.wantedCredit()
	g.unsettled.Add(1)
	if key := current.key; key.isCarrier() {
		l.link = g.env.Committer.OpenCarrier(key.id, l, l.credit)
	} else {
		l.link = g.env.Committer.OpenTenant(key.id, current.wire.dialect.Family(), current.wire.options.Text(), l, l.credit)
	}
}

// closeLease leaves every part that has no outcome for the committer to settle.
func (s *session) closeLease() {
	l := s.lease
	if l == nil {
		return
	}
	s.lease = nil
	s.box.DropLanes()
	s.leaveLine(l)
	l.link.Close(s.account.gateway.unsettled.Done)
}

func (s *session) leaveLine(l *lease) {
	if limits := s.account.carrier; limits != nil {
		limits.pacer.Leave(&l.place)
	}
}

// allowance returns how much of the window may be used now, and notes a pause in the lease.
func (s *session) allowance() int {
	l, allowed := s.lease, s.windowSize(s.turn.settings)
	l.resumeAt = time.Time{}
	if s.leavingForGood() || s.emptyingWindow() {
		allowed = 0
	} else if limits := s.account.carrier; limits != nil {
		allowed, l.resumeAt = limits.breaker.Allow(s.turn.now, allowed)
	}
	l.paused = allowed == 0
	return allowed
}

// wantedCredit is two windows, or less when the rate would leave them waiting
// here, out of reach of other accounts.
func (s *session) wantedCredit() int {
	l, most := s.lease, 2*s.windowSize(s.turn.settings)
	if l.paused {
		return 0
	}
	if s.account.carrier == nil {
		return most
	}
	share := s.account.carrier.pacer.Rate(s.turn.now) / float64(max(s.account.up.Load(), 1))
	ahead := int(min(max(share*lookahead.Seconds(), minLookahead), float64(most)))
	// Rounding keeps the credit from changing with every part.
	step := max(ahead/4, 1)
	return min((l.unstored+ahead)/step*step, most)
}

func (s *session) adjustCredit() {
	if l := s.lease; l != nil {
		if wanted := s.wantedCredit(); wanted != l.credit {
			// A refusal that bans the account must come first, or its marketing would fail over.
			s.postBatch()
			l.credit = wanted
			l.link.SetCredit(wanted)
		}
	}
}

// settle reports the one outcome of a part.
func (s *session) settle(p part, outcome committer.Outcome) {
	b := s.batch()
	outcome.Delivery, outcome.Part = p.delivery, p.index
	b.work.Outcomes = append(b.work.Outcomes, outcome)
}

// settleWritten is settle for a part that reached the socket.
func (s *session) settleWritten(p part, outcome committer.Outcome) {
	if s.conn.traits.SenderIDs && p.kind() == protocol.Submit {
		outcome.CarrierID = p.lent().SentID
	}
	if !outcome.Late {
		s.batch().written++
	}
	s.settle(p, outcome)
}
