package bench

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const dialectConnections = 4

func (l *load) runDialect(ctx context.Context, dialect protocol.Dialect) error {
	if dialect.Traits().DialBack && l.DialBack == "" && !l.NoReceipts {
		return fmt.Errorf("%s sends receipts by dialling back: give a dial-back address, or ask for no receipts", dialect.Name())
	}
	config := testkit.TenantConfig{
		Dialect: dialect, Address: l.Address, Login: l.Login, Password: l.Password, DialBack: l.DialBack,
		Window: l.Window, CountOnly: true, Patience: l.Patience,
		OnDelivery: func(pdu *protocol.PDU) testkit.Response {
			if pdu.Kind == protocol.Receipt && pdu.Report.State.Final() {
				l.receipts.Add(1)
			}
			return testkit.Response{}
		},
		OnAnswer: func(status uint32, latency time.Duration) {
			l.answers.add(latency)
			if status == 0 {
				l.accepted.Add(1)
			} else {
				l.refuse(1, func() string { return dialect.StatusName(protocol.Submit, status) })
			}
		},
	}
	tenants, err := connect(ctx, config, cmp.Or(l.Connections, dialectConnections))
	defer tenants.close()
	if err != nil {
		return err
	}
	l.begin()
	group, sending := errgroup.WithContext(ctx)
	for _, tenant := range tenants {
		group.Go(func() error { return l.submit(sending, tenant) })
	}
	if err = group.Wait(); err == nil && !l.NoReceipts {
		err = awaitCount(ctx, l.Patience, "receipts came", l.accepted.Load(), l.receipts.Load)
	}
	// A logout follows the last acknowledgements, so that none is lost in closing.
	for i := 0; err == nil && i < len(tenants); i++ {
		err = tenants[i].Logout()
	}
	return err
}

// submit sends on one connection until the load is over and all is answered.
func (l *load) submit(ctx context.Context, tenant *testkit.Tenant) error {
	parts, err := tenant.Compose(l.From, firstRecipient, text.Content{Body: l.Text})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go l.watch(ctx, tenant, cancel)
	f := feed{load: l, parts: parts, sent: len(parts)}
	for err == nil && !f.over {
		if err = pause.For(ctx, f.early); err == nil {
			err = tenant.Stream(ctx, f.next)
		}
	}
	if err == nil {
		err = tenant.Drain(ctx)
	}
	if lost := tenant.Counts().Lost; err == nil && lost > 0 {
		return fmt.Errorf("a connection ended with %d submits unanswered", lost)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// watch gives up on a connection whose submits are no longer answered.
func (l *load) watch(ctx context.Context, tenant *testkit.Tenant, giveUp context.CancelCauseFunc) {
	var before testkit.TenantCounts
	for pause.For(ctx, l.Patience) == nil {
		now := tenant.Counts()
		if answered := now.Accepted + now.Refused; answered == before.Accepted+before.Refused && answered < before.Submits {
			giveUp(fmt.Errorf("no submit was answered in %v", l.Patience))
		}
		before = now
	}
}

// feed gives one connection the parts of its messages.
type feed struct {
	*load
	parts   []protocol.Message
	sent    int
	message int64
	// It pauses when the load is over, or its next message is not yet due.
	over  bool
	early time.Duration
}

func (f *feed) next() *protocol.Message {
	if f.sent == len(f.parts) {
		var count int
		if f.message, count = f.claim(1); count == 0 {
			f.over = true
			return nil
		}
		f.sent = 0
	}
	if f.Rate > 0 && f.sent == 0 {
		if f.early = time.Until(f.due(f.message)); f.early > 0 {
			return nil
		}
	}
	part := &f.parts[f.sent]
	f.sent++
	setRecipient(part.To[0], f.message)
	if f.NoReceipts {
		part.Receipt = protocol.NoReceipt
	}
	return part
}

// tenants are the connections of one login.
type tenants []*testkit.Tenant

// connect logs in n times. The caller closes what it returns, even with an error.
func connect(ctx context.Context, config testkit.TenantConfig, n int) (all tenants, err error) {
	for range n {
		tenant, err := testkit.StartTenant(config)
		if err != nil {
			return all, err
		}
		all = append(all, tenant)
		if err := tenant.Connect(ctx); err != nil {
			return all, err
		}
		// One listener serves them all.
		config.DialBack = ""
	}
	return all, nil
}

func (all tenants) reconnect(ctx context.Context) error {
	for _, tenant := range all {
		if err := tenant.Connect(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (all tenants) close() {
	for _, tenant := range all {
		tenant.Close()
	}
}
