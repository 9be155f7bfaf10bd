package bench

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

func init() { register(50, row{name: "replies", run: onRig(setup{}, replies)}) }

// connect logs the tenant in n times on the listener.
func (r *rig) connect(ctx context.Context, n int) (tenants, error) {
	return connect(ctx, testkit.TenantConfig{Dialect: r.In, Address: r.Listener, Login: login, Password: password, CountOnly: true}, n)
}

// replies counts a message from a phone when a bound tenant has it.
func replies(ctx context.Context, r *rig) (measurement, error) {
	bound, err := r.connect(ctx, binds)
	defer bound.close()
	if err != nil {
		return measurement{}, err
	}
	return metered(r.gateway, func() (int64, error) {
		sent, err := r.sendReplies(ctx)
		if err != nil {
			return 0, err
		}
		return sent, awaitCount(ctx, defaultPatience, "replies reached the tenant", sent, func() (total int64) {
			for _, tenant := range bound {
				total += tenant.Counts().Replies
			}
			return total
		})
	})
}

// sendReplies keeps the carrier's windows full for the length of a row.
func (r *rig) sendReplies(ctx context.Context) (sent int64, err error) {
	sample, err := r.Carrier.Compose(firstRecipient, sender, text.Content{Body: "Thursday suits me, thank you."})
	if err != nil {
		return 0, err
	}
	batch := make([]protocol.Message, binds*window)
	for end := time.Now().Add(r.suite.Duration); err == nil && time.Now().Before(end); {
		for i := range batch {
			batch[i] = sample[0]
			batch[i].From = []byte(firstRecipient)
			setRecipient(batch[i].From, sent)
			sent++
		}
		if err = r.Carrier.SendReplyParts(login, batch...); err == nil {
			err = awaitCount(ctx, defaultPatience, "replies were acknowledged", sent-2*int64(len(batch)), func() int64 { return r.Carrier.Counts().Replies })
		}
	}
	return sent, err
}
