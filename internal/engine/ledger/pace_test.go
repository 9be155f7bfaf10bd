package ledger_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
)

// timeToStore says how long a request for so many phones waits for its commit.
func (w *world) timeToStore(recipients int, c config.Class) time.Duration {
	start := time.Now()
	w.send("hello", to(phones(recipients)...), class(c))
	return time.Since(start)
}

func TestOnlyBulkWaitsForWhatIsUnderWay(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		w.carrier("a", 4000)
		require.Zero(t, w.timeToStore(2000, config.Marketing))
		require.Zero(t, w.timeToStore(10, config.Marketing))
		require.Zero(t, w.timeToStore(100, config.OTP))
		// The carrier is silent, so there is little to wait for.
		require.Equal(t, 2*time.Millisecond, w.timeToStore(100, config.Marketing))
	})
}

func TestAnswersMakeBulkWaitLonger(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 4000)
		w.timeToStore(3000, config.Marketing)
		loans := carrier.take()
		for _, loan := range loans[:500] {
			carrier.accept(loan)
		}
		require.Equal(t, 7*time.Millisecond, w.timeToStore(100, config.Marketing))
	})
}

func TestBulkDoesNotWaitBehindABacklog(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		w.timeToStore(9000, config.Marketing)
		synctest.Wait()
		require.Zero(t, w.timeToStore(100, config.Marketing))
	})
}
