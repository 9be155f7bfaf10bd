package ledger

import (
	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// account is what the ledger knows of one carrier account. It outlives its
// removal from the configuration, as answers and receipts may still come.
type account struct {
	id      string
	channel *config.Channel
	profile text.Profile
	// idScope is where its carrier's ids are unique.
	idScope   string
	questions questions
	// reportsPromptly says whether its last receipt came soon enough to linger for.
	reportsPromptly bool
	// carried is when it was last lent each stream of marketing.
	carried map[dispatch.Stream]message.Time

	// countsAt and lentAt are its places in the round's counts, if it has any.
	countsAt, lentAt int
	// labels are the names that metrics was made with.
	labels         [2]string
	metrics        *telemetry.Scope
	receiptSeconds *metrics.PrometheusHistogram
	orphans        *metrics.Counter
}

var receiptBounds = []float64{1, 2, 5, 10, 30, 60, 300, 1800, 7200, 86400}

func (l *Ledger) learnAccounts() {
	configured := map[*account]bool{}
	for i := range l.config.Channels {
		channel := &l.config.Channels[i]
		for j := range channel.Accounts {
			a := l.accountWithID(channel.Accounts[j].ID)
			l.learnAccount(a, channel, &channel.Accounts[j])
			configured[a] = true
		}
	}
	for _, a := range l.accounts {
		if !configured[a] {
			a.metrics.Close()
		}
	}
	l.monitor.flows.relabel(&l.config.Names)
}

// accountWithID returns an account, making it if need be: after a reload, a session
// may bind before the ledger has the configuration. Nothing is lent to it until then.
func (l *Ledger) accountWithID(id string) *account {
	a := l.accounts[id]
	if a == nil {
		a = &account{id: id, carried: map[dispatch.Stream]message.Time{}, metrics: l.monitor.metrics.Scope()}
		l.accounts[id] = a
	}
	return a
}

func (l *Ledger) learnAccount(a *account, channel *config.Channel, settings *config.Account) {
	a.channel, a.profile = channel, channel.Text(settings)
	a.idScope = settings.ReceiptScope + "\x00" + settings.Login + "\x00"
	if labels := [2]string{channel.Name, settings.Name}; labels != a.labels {
		a.metrics.Close()
		a.labels, a.metrics = labels, l.monitor.metrics.Scope("channel", channel.Name, "account", settings.Name)
	}
	a.receiptSeconds = a.metrics.Histogram("receipt_latency_seconds", receiptBounds)
	a.orphans = a.metrics.Counter("orphan_receipts_total")
}

// account returns the account with an id, or nil if this process has never had
// its settings.
func (l *Ledger) account(id string) *account {
	if a := l.accounts[id]; a != nil && a.channel != nil {
		return a
	}
	return nil
}

// channelOf returns the id of the channel that has an account, or had it.
func (l *Ledger) channelOf(account string) string {
	if a := l.account(account); a != nil {
		return a.channel.ID
	}
	channel, _ := config.SplitAccountPath(account)
	return channel
}
