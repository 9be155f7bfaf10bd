// Package simulator runs the testkit's carrier for people: with faults by chance
// in place of a script, and with its counts printed.
package simulator

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// Options describe the carrier.
type Options struct {
	// Provider names one of providers.Names when Dialect is nil. Callback is where that sends its receipts.
	Dialect            protocol.Dialect
	Provider, Callback string
	Listen             string
	// Accounts are written LOGIN:PASSWORD. With none, any login is accepted.
	Accounts []string
	// MaxConnections is for each account; 0 is no limit.
	MaxConnections int
	// DialBack is where receipts go, in dialects that dial back: one for each account.
	DialBack     []string
	ReceiptDelay time.Duration
	// Throttled, Refused and Failed are fractions of all submits: those told to
	// slow down, those refused for good, and those reported undeliverable.
	Throttled, Refused, Failed float64
	// Seed fixes which submits those are.
	Seed uint64
	// Interval is how often the counts are printed, if they have changed.
	Interval time.Duration
}

// Counts are the carrier's totals.
type Counts struct {
	Address     string `json:"address"`
	Connections int    `json:"connections"`
	Submits     int64  `json:"submits"`
	Accepted    int64  `json:"accepted"`
	Receipts    int64  `json:"receipts"`
	// Owed receipts have yet to be acknowledged.
	Owed int64 `json:"owed"`
}

func (c Counts) String() string {
	return fmt.Sprintf("%s, %s, %d accepted, %s acknowledged, %d owed", printout.Count(c.Connections, "connection"),
		printout.Count(c.Submits, "submit"), c.Accepted, printout.Count(c.Receipts, "receipt"), c.Owed)
}

// Run is a carrier until ctx ends.
func Run(ctx context.Context, o Options, out *printout.Output) error {
	if !(min(o.Throttled, o.Refused, o.Failed) >= 0 && o.Throttled+o.Refused+o.Failed <= 1) {
		return errors.New("--throttle-rate, --refuse-rate and --fail-rate are fractions, such as 0.05, and add up to at most 1")
	}
	if o.Dialect == nil {
		return runProvider(ctx, o, out)
	}
	accounts, err := o.accounts()
	if err = errors.Join(err, o.check()); err != nil {
		return err
	}
	carrier, err := testkit.StartCarrier(testkit.CarrierConfig{
		Dialect: o.Dialect, Address: o.Listen, Accounts: accounts, ReceiptDelay: o.ReceiptDelay, CountOnly: true, OnSubmit: o.script(),
	})
	if err != nil {
		return err
	}
	defer carrier.Close()
	greeting := fmt.Sprintf("A simulated %s carrier is listening on %s.", o.Dialect.Name(), carrier.Address())
	return watch(ctx, o.Interval, out, greeting, func() Counts { return countsOf(carrier) })
}

// watch prints the counts whenever they have changed, until ctx ends.
func watch(ctx context.Context, interval time.Duration, out *printout.Output, greeting string, count func() Counts) error {
	shown := count()
	err := out.Print(shown, greeting)
	for ticks := time.Tick(interval); err == nil; {
		select {
		case <-ctx.Done():
			last := count()
			return out.Print(last, "In all: "+last.String())
		case now := <-ticks:
			if counts := count(); counts != shown {
				shown, err = counts, out.Print(counts, now.Format(time.TimeOnly)+"  "+counts.String())
			}
		}
	}
	return err
}

func countsOf(carrier *testkit.Carrier) Counts {
	c := carrier.Counts()
	return Counts{carrier.Address(), c.Connections, c.Submits, c.Accepted, c.Receipts, c.Owed}
}

func (o *Options) check() error {
	switch dials := o.Dialect.Traits().DialBack; {
	case o.Callback != "":
		return fmt.Errorf("--callback: a %s carrier reports on its connections", o.Dialect.Name())
	case !dials && len(o.DialBack) > 0:
		return fmt.Errorf("--dial-back: a %s carrier does not dial back", o.Dialect.Name())
	case len(o.DialBack) > 0 && len(o.DialBack) != len(o.Accounts):
		return errors.New("give one --dial-back for each --account, whose login it uses")
	case o.MaxConnections > 0 && len(o.Accounts) == 0:
		return errors.New("--max-connections needs an --account")
	}
	return nil
}

func (o *Options) accounts() (accounts []testkit.Account, _ error) {
	for i, written := range o.Accounts {
		login, password, ok := strings.Cut(written, ":")
		if !ok || login == "" {
			return nil, errors.New("--account is written LOGIN:PASSWORD")
		}
		accounts = append(accounts, testkit.Account{Login: login, Password: password, MaxConnections: o.MaxConnections})
		if i < len(o.DialBack) {
			accounts[i].DialBack = o.DialBack[i]
		}
	}
	return accounts, nil
}

// script is nil without faults, which keeps the carrier at its fastest.
func (o *Options) script() func(testkit.Part) testkit.Outcome {
	if o.Throttled+o.Refused+o.Failed == 0 {
		return nil
	}
	chance := rand.New(rand.NewPCG(o.Seed, 0))
	undeliverable := []testkit.Receipt{{State: protocol.Undeliverable, Delay: o.ReceiptDelay}}
	return func(part testkit.Part) (outcome testkit.Outcome) {
		switch drawn := chance.Float64(); {
		case drawn < o.Throttled:
			outcome.Status = o.Dialect.Status(protocol.Submit, protocol.RateExceeded)
		case drawn < o.Throttled+o.Refused:
			outcome.Status = o.Dialect.Status(protocol.Submit, protocol.BadRecipient)
		case drawn >= o.Throttled+o.Refused+o.Failed:
		case part.Receipt&protocol.OnFailure != 0:
			outcome.Receipts = undeliverable
		default:
			outcome.NoReceipt = true
		}
		return outcome
	}
}
