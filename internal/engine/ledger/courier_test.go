package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
)

// manyChannels share one route equally.
func manyChannels(n int) string {
	channels, route := "channels:\n", ""
	for i := range n {
		channels += fmt.Sprintf("  - {name: c%d, protocol: smpp, address: \"127.0.0.1:1\", accounts: [{name: main, login: c%[1]d, password: p}]}\n", i)
		route += fmt.Sprintf("{name: c%d},", i)
	}
	return channels + "routes: [{channels: [" + route + "]}]\n"
}

// bindAll gives each of manyChannels a link. arrived counts their loans since its last call.
func (w *world) bindAll(n, credit int) (arrived func() int) {
	var links []*borrower
	for i := range n {
		links = append(links, w.carrier(fmt.Sprint("c", i), credit))
	}
	return func() (count int) {
		for _, link := range links {
			count += len(link.take())
		}
		return count
	}
}

func TestLoansGatherOnlyWhileBulkKeepsComing(t *testing.T) {
	run(t, shop+manyChannels(32), func(t *testing.T, w *world) {
		arrived := w.bindAll(32, 512)
		batch := func() { w.send("hello", to(phones(64)...)) }
		for range 3 {
			batch()
			require.Equal(t, 64, arrived(), "a few batches go at once")
		}
		batch()
		batch()
		require.Zero(t, arrived())

		w.send("1234", class(config.OTP))
		require.Equal(t, 1+4, arrived(), "a code goes at once, with what its link had")

		wait(55 * time.Millisecond)
		require.Equal(t, 2*64-4, arrived())
		batch()
		require.Equal(t, 64, arrived())
	})
}

func TestGatheringLeavesALinkMostOfItsCredit(t *testing.T) {
	run(t, shop+manyChannels(32), func(t *testing.T, w *world) {
		const credit, batches = 32, 10
		arrived, total := w.bindAll(32, credit), 0
		for n := range batches {
			w.send("hello", to(phones(64)...))
			total += arrived()
			require.Less(t, 64*(n+1)-total, 32*credit/8)
		}
	})
}
