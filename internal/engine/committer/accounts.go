package committer

import (
	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// account is what the committer knows of one carrier account. It outlives its
// removal from the configuration, as answers and receipts may still come.
type account struct {
	id        string
	channel   *model.Channel
	settings  *model.Account
	profile   text.Profile
	carriage  protocol.Carriage
	questions questions
	// carried is when it was last given each stream of marketing.
	carried map[dispatch.Stream]message.Time

	// countsAt is its place in the round's counts, if it has one.
	countsAt       int
	metrics        *telemetry.Scope
	receiptSeconds *metrics.PrometheusHistogram
	orphans        *metrics.Counter
	attempts       [message.Received]*metrics.Counter
}

var receiptBounds = []float64{1, 2, 5, 10, 30, 60, 300, 1800, 7200, 86400}

// answerKey is the key of an id as responses write it, or 0 for no id.
func (a *account) answerKey(id string) message.ReceiptKey {
	if id == "" {
		return 0
	}
	return message.KeyOf(a.channel, a.settings, id, a.channel.MessageIDs.Response)
}

// receiptKey is 0, which nothing awaits, for an account that is nil.
func (a *account) receiptKey(receipt *message.Receipt) message.ReceiptKey {
	switch {
	case a == nil:
		return 0
	case receipt.Queried:
		return a.answerKey(receipt.CarrierID)
	}
	return message.KeyOf(a.channel, a.settings, receipt.CarrierID, a.channel.MessageIDs.Receipt)
}

type accounts struct {
	byID    map[string]*account
	metrics *telemetry.Metrics
}

// named returns an account, making it if need be: after a reload, a session may
// bind before the committer has the configuration. It is given nothing until then.
func (all *accounts) named(id string) *account {
	a := all.byID[id]
	if a == nil {
		a = &account{id: id, carried: map[dispatch.Stream]message.Time{}, metrics: all.metrics.Scope()}
		all.byID[id] = a
	}
	return a
}

// known returns an account, or nil if this process has never had its settings.
func (all *accounts) known(id string) *account {
	if a := all.byID[id]; a != nil && a.channel != nil {
		return a
	}
	return nil
}

func (all *accounts) configure(cfg *model.Config) {
	// A series that the new scopes share with the old keeps its value.
	for _, a := range all.byID {
		defer a.metrics.Close()
	}
	for i := range cfg.Channels {
		channel := &cfg.Channels[i]
		for j := range channel.Accounts {
			settings := &channel.Accounts[j]
			a := all.named(settings.ID)
			a.channel, a.settings, a.profile = channel, settings, channel.Text(settings)
			a.carriage = settings.Options.Carriage()
			a.metrics = all.metrics.Scope("channel", channel.Name, "account", settings.Name)
			a.receiptSeconds = a.metrics.Histogram("receipt_latency_seconds", receiptBounds)
			a.orphans = a.metrics.Counter("orphan_receipts_total")
			for status := message.Sent; status < message.Received; status++ {
				a.attempts[status] = a.metrics.Counter("attempts_total", "status", status.String())
			}
		}
	}
}
