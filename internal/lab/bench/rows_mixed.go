package bench

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	// mixedMessages only sizes the audit: the row ends by time.
	mixedMessages = 20_000_000
	// mixedBacklog bounds the parts on their way to the carriers, so that the gateway sends as fast as it accepts.
	mixedBacklog = 20_000
)

func init() { register(15, row{name: "mixed", run: mixed}) }

// mixed is many tenants and channels at once, as fast as the gateway goes. It counts parts.
func mixed(ctx context.Context, s *suite) (m measurement, err error) {
	ctx, a := newAudit(ctx, mixedMessages)
	defer a.fail(nil)
	a.unreportedPercent = mixedUnreportedPercent
	traffic := newMix(a)
	hooks, err := serveHTTP(traffic.onWebhook)
	if err != nil {
		return m, err
	}
	defer hooks.Close()
	m, err = onRig(traffic.setup(hooks.Addr().String()), traffic.measure)(ctx, s)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return m, err
	}
	if kannel, err := s.result(ctx, yardstickRow); err == nil {
		got := 100 * m.cpu.Seconds() / kannel.cpu.Seconds()
		m.goals = []goal{{fmt.Sprintf("a part costs %.0f%% of Kannel's CPU for a message", got), "under 20%", got < 20}}
	}
	return m, nil
}

func (m *mix) measure(ctx context.Context, r *rig) (found measurement, err error) {
	receipts := newReceiptSchedule(m)
	r.Carrier.OnSubmit(receipts.onSubmit)
	go receipts.run(ctx, r.Carrier)
	var senders errgroup.Group
	send := func(sender func() error) {
		senders.Go(func() error {
			err := sender()
			if err != nil {
				m.fail(err)
			}
			return err
		})
	}
	var bound tenants
	defer func() { bound.close() }()
	for _, t := range m.tenants {
		if t.overHTTP {
			for range t.connections() {
				send(func() error { return m.post(ctx, t, r.API) })
			}
			continue
		}
		connections, err := r.connectAudited(ctx, m.audit, t.login, t.connections())
		if bound = append(bound, connections...); err != nil {
			m.fail(err)
			break
		}
		for _, connection := range connections {
			send(func() error { return m.submit(ctx, t, connection) })
		}
	}

	dealing, stopDealing := context.WithCancel(ctx)
	var dealt dealtCounts
	send(func() (err error) {
		dealt, err = m.deal(dealing, r)
		return err
	})
	found, err = r.measureSteadyState(ctx)
	stopDealing()
	// A sender waits for answers, so one that has not ended by now never will.
	defer time.AfterFunc(auditPatience, func() { m.fail(fmt.Errorf("the last messages did not finish in %v", auditPatience)) }).Stop()
	if err = cmp.Or(err, senders.Wait()); err != nil {
		return found, err
	}
	return found, m.finish(ctx, r, dealt, receipts)
}

// dealtCounts are the parts that tenants were given to send, and the answers that those should get.
type dealtCounts struct{ parts, answers int64 }

// deal gives each message to its tenant, in one order for all, so that every tenant
// keeps its share however fast the others could go. It closes the queues when ctx ends.
func (m *mix) deal(ctx context.Context, r *rig) (dealt dealtCounts, _ error) {
	const checkEvery = 256
	defer func() {
		for _, t := range m.tenants {
			close(t.queue)
		}
	}()
	for message := range int64(len(m.balances)) {
		for message%checkEvery == 0 && dealt.parts-r.submitted() > mixedBacklog {
			if pause.For(ctx, tick) != nil {
				break
			}
		}
		t, parts := m.tenantOf(message), m.textOf(message).parts()
		select {
		case t.queue <- message:
		case <-ctx.Done():
			return dealt, nil
		}
		if dealt.parts += parts; t.overHTTP {
			dealt.answers++
		} else {
			dealt.answers += parts
		}
	}
	return dealt, fmt.Errorf("the row has only %d messages: give it a shorter duration", len(m.balances))
}

// measureSteadyState waits twice the duration for the flow of receipts to build up, and then
// measures for the duration. It credits the slower flow, of submits or of receipts.
func (r *rig) measureSteadyState(ctx context.Context) (measurement, error) {
	if err := pause.For(ctx, 2*r.suite.Duration); err != nil {
		return measurement{}, err
	}
	var submits, receipts int64
	m, err := metered(r.gateway, func() (int64, error) {
		before := r.Carrier.Counts()
		err := pause.For(ctx, r.suite.Duration)
		after := r.Carrier.Counts()
		submits, receipts = after.Accepted-before.Accepted, after.Receipts-before.Receipts
		return min(submits, receipts*100/(100-mixedUnreportedPercent)), err
	})
	m.note = fmt.Sprintf("%d submits and %d receipts in %v; the load used %s", submits, receipts, r.suite.Duration, micros(m.loadCPU))
	return m, err
}

// finish sends the receipts that are not yet due, and checks all that the tenants heard.
func (m *mix) finish(ctx context.Context, r *rig, dealt dealtCounts, receipts *receiptSchedule) error {
	if err := awaitCount(ctx, defaultPatience, "submits were answered", dealt.answers, m.answers.Load); err != nil {
		return err
	}
	if err := awaitCount(ctx, defaultPatience, "parts reached a carrier", dealt.parts, r.submitted); err != nil {
		return err
	}
	if err := pause.For(ctx, 2*answerDelay); err != nil {
		return err
	}
	receipts.sendDueWithin(maxReceiptDelay+answerDelay, r.Carrier)
	if err := awaitCount(ctx, defaultPatience, "receipts were acknowledged", receipts.scheduled.Load(), r.reported); err != nil {
		return err
	}
	if err := awaitCount(ctx, defaultPatience, "receipts came", m.due.Load(), m.receipts.Load); err != nil {
		return err
	}
	return m.verify()
}
