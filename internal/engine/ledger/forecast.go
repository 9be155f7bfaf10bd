package ledger

import (
	"context"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Forecast is what the ledger would do with a message now.
type Forecast struct {
	// Refusal comes from the tenant's quota, credit or limit for one phone.
	Refusal *message.Refusal
	Verdict Verdict
	// Weights are those of the channels that could carry it, with 0 for one that stands by.
	Weights map[string]int
	// Unfit are the channels that cannot send it, as under its sender.
	Unfit []string
	// OnlyChannel is set when a ban keeps its marketing to one channel.
	OnlyChannel string
}

// Forecast puts an admitted message to the ledger's own checks, and stores nothing.
func (l *Ledger) Forecast(ctx context.Context, m *message.Message) (Forecast, error) {
	var f Forecast
	err := l.await(ctx, job{step: func(r *round) {
		giveBack, refusal := r.draw(m)
		if giveBack != nil {
			giveBack()
		}
		key := r.sendKey(m)
		f = Forecast{Refusal: refusal, Verdict: r.rules.Release(m, r.now), Weights: r.dispatcher.Outlook(&key), Unfit: r.rules.Unfit(m)}
		if m.Class == config.Marketing {
			f.OnlyChannel = r.channelOf(r.holds[dispatch.Stream{Route: m.Route, Tenant: m.Tenant}].Account)
		}
	}})
	if err != nil {
		return Forecast{}, err
	}
	return f, nil
}
