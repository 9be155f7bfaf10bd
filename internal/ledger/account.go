package ledger

import (
	"github.com/VictoriaMetrics/metrics"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/dispatch"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// account is what the ledger knows of one carrier account. It outlives its
// removal from the configuration, as answers and receipts may still come.
type account struct {
	dispatch.Account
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
	metrics          *telemetry.Scope
	receiptSeconds   *metrics.PrometheusHistogram
	orphans          *metrics.Counter
}

var receiptBounds = []float64{1, 2, 5, 10, 30, 60, 300, 1800, 7200, 86400}

func (l *Ledger) learnAccounts() {
	for name, a := range l.accounts {
		if c := l.config.Channel(name.Channel); c == nil || c.Account(name.Name) == nil {
			a.metrics.Close()
		}
	}
	for i := range l.config.Channels {
		channel := &l.config.Channels[i]
		for j := range channel.Accounts {
			l.learnAccount(channel, &channel.Accounts[j])
		}
	}
}

// named returns an account, making it if need be: after a reload, a session may
// bind before the ledger has the configuration. Nothing is lent to it until then.
func (l *Ledger) named(name dispatch.Account) *account {
	a := l.accounts[name]
	if a == nil {
		a = &account{Account: name, carried: map[dispatch.Stream]message.Time{}}
		a.metrics = l.monitor.metrics.Scope("channel", name.Channel, "account", name.Name)
		l.accounts[name] = a
	}
	return a
}

func (l *Ledger) learnAccount(channel *config.Channel, settings *config.Account) {
	a := l.named(dispatch.Account{Channel: channel.Name, Name: settings.Name})
	a.channel, a.profile = channel, channel.Text(settings)
	a.idScope = channel.Name + "\x00" + settings.Login + "\x00"
	a.receiptSeconds = a.metrics.Histogram("receipt_latency_seconds", receiptBounds)
	a.orphans = a.metrics.Counter("orphan_receipts_total")
}

// account returns the account with a name, or nil if this process has never had
// its settings.
func (l *Ledger) account(channel, name string) *account {
	if a := l.accounts[dispatch.Account{Channel: channel, Name: name}]; a != nil && a.channel != nil {
		return a
	}
	return nil
}
