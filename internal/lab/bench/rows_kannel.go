package bench

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const yardstickRow = "kannel"

func init() { register(0, row{name: yardstickRow, run: yardstick}) }

// yardstick is Kannel at its fastest: no store, no receipts and no log, and
// whichever of its two ways to answer HTTP does better on this machine. The rows
// whose goals are multiples of it take turns with it.
func yardstick(ctx context.Context, s *suite) (measurement, error) {
	way := func(immediateReply bool) row {
		return row{name: yardstickRow, run: func(ctx context.Context, s *suite) (measurement, error) {
			return measureKannel(ctx, s, immediateReply, "", nil)
		}}
	}
	rivals := slices.DeleteFunc(slices.Clone(s.chosen), func(r row) bool { return !r.rival })
	found, err := s.inTurns(ctx, append([]row{way(false), way(true)}, rivals...)...)
	if err != nil && len(rivals) > 0 {
		// Each then runs alone, and so fails only its own row.
		rivals = nil
		found, err = s.inTurns(ctx, way(false), way(true))
	}
	if err != nil {
		return measurement{}, err
	}
	for i, r := range rivals {
		s.ahead[r.name] = found[2+i]
	}
	return fastest(found[:2]), nil
}

func fastest(found []measurement) measurement {
	return slices.MaxFunc(found, func(a, b measurement) int { return cmp.Compare(a.rate, b.rate) })
}

// measureKannel counts a message at the carrier or, given a dlr-url, with finished.
func measureKannel(ctx context.Context, s *suite, immediateReply bool, dlrURL string, finished func() int64) (m measurement, err error) {
	carrier, err := testkit.StartCarrier(testkit.CarrierConfig{Dialect: smpp.Dialect, CountOnly: true})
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
	l := newLoad(LoadOptions{Protocol: Kannel, Address: k.Address, Login: kannel.Username, Password: kannel.Password, From: sender, Duration: s.Duration, dlrURL: dlrURL})
	if dlrURL == "" {
		finished = func() int64 { return carrier.Counts().Accepted }
	}
	return throughput(ctx, k, l, finished)
}
