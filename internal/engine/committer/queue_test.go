package committer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
)

const seventyThirty = shop + twoChannels + "routes: [{channels: [{name: a, weight: 70}, {name: b, weight: 30}]}]"

// serve answers on every link until they have carried n messages in all.
func serve(t *testing.T, n int, links ...*sender) []int {
	t.Helper()
	carried := make([]int, len(links))
	for total := 0; total < n; {
		before := total
		for i, link := range links {
			deliveries := len(link.acceptAll())
			carried[i], total = carried[i]+deliveries, total+deliveries
		}
		require.Greater(t, total, before, "the queue has stopped")
	}
	return carried
}

func TestSharesHoldUnderBacklogAndThroughAFailover(t *testing.T) {
	run(t, seventyThirty, func(t *testing.T, w *world) {
		a, b := w.carrier("a", 16), w.carrier("b", 64)
		w.send("hello", to(phones(3000)...))
		carried := serve(t, 1000, a, b)
		require.InDelta(t, .7, float64(carried[0])/float64(carried[0]+carried[1]), .02)
		done := carried[0] + carried[1]

		a.lose()
		done += serve(t, 500, b)[0]
		a = w.carrier("a", 16)
		done += len(b.acceptAll())
		carried = serve(t, 3000-done, a, b)
		require.InDelta(t, .7, float64(carried[0])/float64(carried[0]+carried[1]), .03)
	})
}

func TestChannelThatStopsAnsweringDoesNotHoldUpItsRoute(t *testing.T) {
	run(t, seventyThirty, func(t *testing.T, w *world) {
		silent, b := w.carrier("a", 16), w.carrier("b", 16)
		w.send("hello", to(phones(200)...))
		held := len(b.drain())
		wait(3 * time.Second)
		require.Equal(t, 200, len(silent.take())+held+len(b.drain()))
	})
}

func TestBackupTierCarriesOnlyWhileTheFirstIsDownOrPaused(t *testing.T) {
	run(t, shop+withBackup, func(t *testing.T, w *world) {
		a, b := w.carrier("a", 2), w.carrier("b", 100)
		w.send("hello", to(phones(20)...))
		b.none()
		require.NoError(t, w.Catalog.Pause(t.Context(), "test", "a"))
		wait(time.Second)
		require.Equal(t, 20, len(a.take())+len(b.drain()))
	})
}

func TestCodeFindsCreditBehindAFullWindowOfMarketing(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 32)
		w.send("sale", class(model.Marketing), to(phones(500)...))
		require.LessOrEqual(t, len(carrier.take()), 32)
		code := w.send("code", class(model.OTP))
		require.Equal(t, code, carrier.one().ID)
	})
}

func TestLowerClassesKeepASmallShare(t *testing.T) {
	for _, credit := range []int{2, 32, 512} {
		run(t, shop+oneChannel, func(t *testing.T, w *world) {
			for c := range model.Class(model.ClassCount) {
				w.send("hello", class(c), to(phones(3000)...))
			}
			carrier := w.carrier("a", credit)
			var byClass [model.ClassCount]float64
			total := 0.0
			for total < 400+4*float64(credit) {
				for _, delivery := range carrier.acceptAll() {
					byClass[delivery.Class]++
					total++
				}
			}
			require.Greater(t, byClass[model.OTP]/total, .88)
			require.InDelta(t, .04, byClass[model.Transactional]/total, .02)
			require.InDelta(t, .04, byClass[model.Marketing]/total, .02)
		})
	}
}

func TestTenantsShareAClassFairly(t *testing.T) {
	run(t, shop+"  - {name: late, api_key: late-key}\n"+oneChannel, func(t *testing.T, w *world) {
		w.send("early", to(phones(2000)...))
		work, _ := w.work("late", "late", to(phones(50)...))
		w.do(work)
		carrier, late := w.carrier("a", 2), 0
		for range 100 {
			if string(carrier.acceptAll()[0].Parts[0].Segment.Body) == "late" {
				late++
			}
		}
		require.Equal(t, 50, late)
	})
}

func TestMarketingNeverLeavesByAnAccountReservedForCodes(t *testing.T) {
	accounts := "{name: main, login: a, password: p}, {name: codes, login: c, password: p, classes: [otp]}"
	run(t, shop+strings.Replace(oneChannel, "{name: main, login: a, password: p}", accounts, 1), func(t *testing.T, w *world) {
		codes := w.account("a", "codes", 8)
		sale, code := w.send("sale", class(model.Marketing)), w.send("code", class(model.OTP))
		wait(time.Minute)
		require.Equal(t, code, codes.one().ID)
		require.Equal(t, sale, w.carrier("a", 8).one().ID)
	})
}

func TestQueueOfARemovedRouteIsRoutedAgain(t *testing.T) {
	run(t, shop+twoChannels+"routes: [{name: old, channels: [{name: a}]}]", func(t *testing.T, w *world) {
		b := w.carrier("b", 100)
		w.send("hello", to(phones(2500)...))
		abroad := w.send("hello", to("+447700900123"))
		w.Reload(shop + twoChannels + `routes: [{name: new, match: {prefix: ["86"]}, channels: [{name: b}]}]`)
		require.Len(t, b.drain(), 2500)
		w.expectStatus(abroad, message.Failed)
	})
}

func TestShareOfAChannelOnAnotherNodeIsLeftForIt(t *testing.T) {
	run(t, seventyThirty, func(t *testing.T, w *world) {
		w.Committer.SetElsewhere([]string{"a/main"})
		b := w.carrier("b", 16)
		w.send("hello", to(phones(100)...))
		require.Len(t, b.drain(), 30)
		w.Committer.SetElsewhere(nil)
		wait(5 * time.Second)
		require.Len(t, b.drain(), 70)
	})
}

func TestPausedCampaignWaitsAndResumesAfterACrash(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		_, err := w.Catalog.StartCampaign(t.Context(), "shop", "spring", "")
		require.NoError(t, err)
		w.send("sale", to(phones(2500)...), func(r *admission.Request) { r.Campaign = "spring" })
		other := w.send("hello")
		_, err = w.Catalog.SetCampaignState(t.Context(), "test", "shop", "spring", catalog.Paused)
		require.NoError(t, err)
		require.Equal(t, other, w.carrier("a", 64).acceptAll()[0].ID)
		w.Crash()
		carrier := w.carrier("a", 64)
		wait(time.Minute)
		carrier.none()
		_, err = w.Catalog.SetCampaignState(t.Context(), "test", "shop", "spring", catalog.Running)
		require.NoError(t, err)
		wait(2 * time.Second)
		require.Len(t, carrier.drain(), 2500)
	})
}

func TestOverloadRefusesMarketingFirst(t *testing.T) {
	refused := func(l *committer.Committer) (classes []model.Class) {
		for c := range model.Class(model.ClassCount) {
			if refusal := l.Overloaded(c); refusal != nil {
				require.True(t, refusal.Why.Retryable())
				classes = append(classes, c)
			}
		}
		return classes
	}
	run(t, shop+oneChannel+"overload: {max_queued: 100, min_free_disk: 100MB}", func(t *testing.T, w *world) {
		w.send("hello", to(phones(80)...))
		require.Equal(t, []model.Class{model.Marketing}, refused(w.Committer))
		w.send("hello", to(phones(15)...))
		require.Equal(t, []model.Class{model.Transactional, model.Marketing}, refused(w.Committer))
		w.Faults.SetFree(180e6)
		w.carrier("a", 200).drain()
		wait(2 * time.Second)
		require.Equal(t, []model.Class{model.Marketing}, refused(w.Committer))
		w.Faults.SetFree(1e9)
		wait(2 * time.Second)
		require.Empty(t, refused(w.Committer))
	})
}

func TestOverlappingLongMessagesToOnePhoneGetDifferentReferences(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 1000)
		w.send(threeParts, to(append(append([]string{phone}, phones(255)...), phone)...))
		deliveries := carrier.take()
		require.Len(t, deliveries, 257)
		require.NotEqual(t, deliveries[0].Parts[0].Segment.Concat.Ref, deliveries[256].Parts[0].Segment.Concat.Ref)
		require.Equal(t, protocol.Always, deliveries[0].Receipt)
	})
}

func TestAnAccountsLinksTakeTurns(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		links := []*sender{w.carrier("a", 32), w.carrier("a", 32), w.carrier("a", 32)}
		claimed := func(burst int) (counts []int) {
			w.send("hello", to(phones(burst)...))
			for _, link := range links {
				counts = append(counts, len(link.acceptAll()))
			}
			return counts
		}
		require.Equal(t, []int{1, 2, 1}, claimed(4))
		require.Equal(t, []int{0, 0, 1}, claimed(1))
		require.Equal(t, []int{10, 10, 10}, claimed(30))
	})
}
