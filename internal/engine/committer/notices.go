package committer

import (
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// SendNotices has the notices that store.OweNotice stored sent now. It never blocks. Those
// of a node that died first are found at a start, or by any node within a minute.
func (c *Committer) SendNotices() { signal(c.noticesOwed) }

func (c *Committer) watchNotices(log zerolog.Logger) {
	check := time.NewTicker(sweepEvery)
	defer check.Stop()
	for {
		owed, err := store.OwedNotices(c.ctx, c.store, batchLimit)
		if len(owed) > 0 {
			_, err = ask(c.ctx, c, func(r *round) (none struct{}, _ error) {
				offerOwed(r, owed)
				return none, nil
			})
		}
		if err == nil && len(owed) == batchLimit {
			continue
		}
		if err != nil && c.ctx.Err() == nil && !errors.Is(err, ErrStopped) {
			log.Warn().Err(err).Msg("tenants' notices could not be queued; it will be tried again")
		}
		select {
		case <-c.ctx.Done():
			return
		case <-c.noticesOwed:
		case <-check.C:
		}
	}
}

// offerOwed reads each notice again, as another node may have taken it.
func offerOwed(r *round, owed []store.Fact[store.OwedNotice]) {
	for _, fact := range owed {
		r.draft.Want(fact.Key)
	}
	for _, fact := range owed {
		if each, found := fact.Get(&r.draft); found {
			fact.Delete(&r.draft)
			offerNotice(r, each.Tenant, each.Notice, each.At)
		}
	}
}

// offerNotice queues a notice for a tenant's webhook. A removed tenant's wait for its return, as its other events do.
func offerNotice(r *round, tenant string, notice message.Notice, at message.Time) {
	if t := r.config.Tenant(tenant); t == nil || t.Webhook != nil && t.Webhook.Format == model.StandardWebhook {
		r.offerNew(&message.Event{Kind: message.AccountNotice, Tenant: tenant, Notice: &notice, Created: at, Offered: r.now}, model.Transactional)
	}
}
