package simulator

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/lab/providers"
)

// runProvider is Run for a supplier that is not a TCP dialect.
func runProvider(ctx context.Context, o Options, out *printout.Output) error {
	if len(o.Accounts)+len(o.DialBack)+o.MaxConnections > 0 {
		return fmt.Errorf("a simulated %s provider takes no --account, --max-connections or --dial-back; it prints the channel that uses it", o.Provider)
	}
	chance := rand.New(rand.NewPCG(o.Seed, 0))
	provider, err := providers.Start(providers.Config{
		Protocol: o.Provider, Address: o.Listen, Callback: o.Callback, ReceiptDelay: o.ReceiptDelay, CountOnly: true,
		Script: func(*providers.Message) providers.Fate {
			switch drawn := chance.Float64(); {
			case drawn < o.Throttled:
				return providers.Throttled
			case drawn < o.Throttled+o.Refused:
				return providers.Refused
			case drawn < o.Throttled+o.Refused+o.Failed:
				return providers.Undelivered
			}
			return providers.Delivered
		},
	})
	if err != nil {
		return err
	}
	defer provider.Close()
	greeting := fmt.Sprintf("A simulated %s provider is listening on %s. Add this under channels:\n  - %s", o.Provider, provider.Address, provider.Channel(o.Provider, "", ""))
	return watch(ctx, o.Interval, out, greeting, func() Counts {
		c := provider.Counts()
		return Counts{Address: provider.Address, Submits: c.Requests, Accepted: c.Accepted, Receipts: c.Receipts, Owed: c.Owed}
	})
}
