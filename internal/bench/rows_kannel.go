package bench

import (
	"context"
	"os"

	"github.com/shortwire-sms/shortwire/internal/kannel"
	"github.com/shortwire-sms/shortwire/testkit"
)

const yardstickRow = "kannel"

func init() { register(0, row{name: yardstickRow, run: yardstick}) }

// yardstick is Kannel at its fastest: no store, no receipts and no log, and
// whichever of its two ways to answer HTTP does better on this machine.
func yardstick(ctx context.Context, s *suite) (best measurement, err error) {
	for _, immediateReply := range []bool{false, true} {
		m, err := measureKannel(ctx, s, immediateReply)
		if err != nil {
			return m, err
		}
		if m.rate > best.rate {
			best = m
		}
	}
	return best, nil
}

func measureKannel(ctx context.Context, s *suite, immediateReply bool) (m measurement, err error) {
	smpp, err := dialectNamed("smpp")
	if err != nil {
		return m, err
	}
	carrier, err := testkit.StartCarrier(testkit.CarrierConfig{Dialect: smpp, CountOnly: true})
	if err != nil {
		return m, err
	}
	defer carrier.Close()
	dir, err := s.tempDir()
	if err != nil {
		return m, err
	}
	defer os.RemoveAll(dir)
	k, err := kannel.Start(ctx, kannel.Config{
		Dir: dir, SMSC: carrier.Address(), Login: login, Password: password, Binds: binds, Window: window, ImmediateReply: immediateReply,
	})
	if err != nil {
		return m, err
	}
	defer k.Stop()
	l := newLoad(LoadOptions{Protocol: Kannel, Address: k.Address, Login: kannel.Username, Password: kannel.Password, From: sender, Duration: s.Duration})
	return throughput(ctx, k, l, func() int64 { return carrier.Counts().Accepted })
}
