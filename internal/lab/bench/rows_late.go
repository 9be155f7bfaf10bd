package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	lateRow = "late"

	lateMessages, coldMessages, postgresMessages = 2_000_000, 20_000_000, 500_000

	lateMemory = 600e6
	// receiptsAhead is how many receipts the carrier keeps ready: many windows, so that it never runs dry.
	receiptsAhead = 32 * binds * window
	// lastAnswersWait lets the gateway store the carrier's last answers before it is killed.
	lastAnswersWait = 500 * time.Millisecond
)

func init() {
	register(5, row{name: lateRow, times: 10, run: onRig(setup{}, late)})
	register(90, row{name: "cold", slow: true, times: 3, run: onRig(setup{}, cold)})
}

func late(ctx context.Context, r *rig) (measurement, error) {
	m, err := r.relayLate(ctx, lateMessages, nil)
	m.goals = []goal{within(m.peak, lateMemory)}
	return m, err
}

// cold kills the gateway while every receipt is outstanding, and afterwards searches its store.
func cold(ctx context.Context, r *rig) (measurement, error) {
	var restart time.Duration
	m, err := r.relayLate(ctx, coldMessages, func() (err error) {
		killed := time.Now()
		r.gateway.Kill()
		if err = r.startGateway(); err == nil {
			err = r.gateway.Await(ctx, "the gateway to be ready after a kill", r.ready)
		}
		restart = time.Since(killed)
		return err
	})
	if err != nil {
		return m, err
	}
	search, err := r.timeSearches(ctx, cmp.Or(r.suite.Messages, coldMessages))
	m.goals = []goal{
		within(m.peak, lateMemory),
		under("ready after kill -9 in", restart, 3*time.Second),
		under("p99 of a search by phone", search, 100*time.Millisecond),
	}
	return m, err
}

// relayLate has the carrier accept every message, and only then send their receipts,
// shuffled. restart, if any, replaces the gateway between the two phases: its CPU and
// memory count, and its time does not.
func (r *rig) relayLate(ctx context.Context, messages int64, restart func() error) (m measurement, err error) {
	messages = cmp.Or(r.suite.Messages, messages)
	order := shuffled(messages)
	ctx, a := newAudit(ctx, messages)
	defer a.fail(nil)
	defer func() { err = cmp.Or(context.Cause(ctx), err) }()
	r.Carrier.OnSubmit(func(submit testkit.Part) testkit.Outcome {
		return testkit.Outcome{ID: a.carrierID(keyOf(&submit)), NoReceipt: true}
	})
	connections, err := r.connectAudited(ctx, a, login, binds)
	defer connections.close()
	if err != nil {
		return m, err
	}
	before, err := r.gateway.Usage()
	if err != nil {
		return m, err
	}
	submits, err := metered(r.gateway, func() (int64, error) { return messages, r.submitAll(ctx, a, connections, messages) })
	if err != nil {
		return m, err
	}
	cpu := -before.CPU
	if restart != nil {
		_ = pause.For(ctx, lastAnswersWait) // What follows reports an ended context.
		killed, err := r.gateway.Usage()
		if err = cmp.Or(err, restart(), connections.reconnect(ctx)); err != nil {
			return m, err
		}
		cpu, submits.peak = cpu+killed.CPU, killed.Peak
	}
	receipts, err := metered(r.gateway, func() (int64, error) { return messages, r.reportAll(ctx, a, order) })
	if err != nil {
		return m, err
	}
	after, err := r.gateway.Usage()
	return measurement{
		rate: 1 / (1/submits.rate + 1/receipts.rate),
		cpu:  (cpu + after.CPU) / time.Duration(messages),
		peak: max(submits.peak, after.Peak),
		note: fmt.Sprintf("%d messages: submits %.0f/s at %s, receipts %.0f/s at %s; the load used %s",
			messages, submits.rate, micros(submits.cpu), receipts.rate, micros(receipts.cpu), micros(submits.loadCPU+receipts.loadCPU)),
	}, cmp.Or(err, a.verify())
}

func shuffled(messages int64) []uint32 {
	order := make([]uint32, messages)
	for i := range order {
		j := rand.N(i + 1)
		order[i], order[j] = order[j], uint32(i)
	}
	return order
}

// connectAudited logs a tenant in n times. The caller closes what it returns, even with an error.
func (r *rig) connectAudited(ctx context.Context, a *audit, login string, n int) (tenants, error) {
	return connect(ctx, testkit.TenantConfig{
		Dialect: r.In, Address: r.Listener, Login: login, Password: password, Window: window, CountOnly: true, OnDelivery: a.onDelivery,
	}, n)
}

// submitAll returns once the tenant has every answer and the carrier every message.
func (r *rig) submitAll(ctx context.Context, a *audit, connections tenants, messages int64) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, connection := range connections {
		group.Go(func() error {
			parts, err := connection.Compose(sender, firstRecipient, text.Content{Body: defaultText})
			if err != nil {
				return err
			}
			return connection.StreamTagged(ctx, func() (*protocol.Message, int64) {
				message := taken.Add(1) - 1
				if message >= messages {
					return nil, 0
				}
				setRecipient(parts[0].To[0], message)
				return &parts[0], message
			}, a.onAnswer)
		})
	}
	group.Go(func() error {
		if err := awaitCount(ctx, auditPatience, "submits were answered", messages, a.answers.Load); err != nil {
			return err
		}
		return awaitCount(ctx, auditPatience, "messages reached the carrier", messages, r.submitted)
	})
	return group.Wait()
}

// reportAll returns once the carrier's receipts have all been acknowledged, and the tenant has them.
func (r *rig) reportAll(ctx context.Context, a *audit, order []uint32) error {
	submit, receipt := &testkit.Part{Login: login, Message: protocol.Message{From: []byte(sender)}}, new(testkit.Receipt)
	var queued int64
	for batch := range slices.Chunk(order, receiptsAhead/8) {
		if err := awaitCount(ctx, auditPatience, "receipts were acknowledged", queued-receiptsAhead, r.reported); err != nil {
			return err
		}
		r.Carrier.SendReceipts(func(yield func(*testkit.Part, *testkit.Receipt) bool) {
			for _, message := range batch {
				if a.describe(partKey{message: int64(message)}, submit, receipt); !yield(submit, receipt) {
					return
				}
			}
		})
		queued += int64(len(batch))
	}
	return awaitCount(ctx, auditPatience, "receipts came", queued, func() int64 { return min(a.receipts.Load(), r.reported()) })
}
