package actors

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (w *world) requireRate(limit int) {
	w.Helper()
	times := w.submitTimes()
	require.LessOrEqual(w, busiestSecond(times), limit)
	reached := float64(len(times)-1) / times[len(times)-1].Sub(times[0]).Seconds()
	require.GreaterOrEqual(w, reached, 0.98*float64(limit))
}

func TestTheRateIsReachedAndNeverExceeded(t *testing.T) {
	for _, limit := range []int{3, 100, 1000} {
		run(t, setup{account: fmt.Sprintf("connections: 4, rate: %d", limit)}, func(w *world) {
			tenant := w.tenant()
			w.stream(tenant, 3*limit)
			w.expectDelivered(tenant, 3*limit)
			w.requireRate(limit)
		})
	}
}

func TestT4TheRateIsReachedThoughResponsesAreSlow(t *testing.T) {
	run(t, setup{account: "rate: 100, window: 20"}, func(w *world) {
		tenant := w.tenant()
		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Delay: 200 * time.Millisecond} })
		w.stream(tenant, 500)
		w.expectDelivered(tenant, 500)
		w.requireRate(100)
		times := w.submitTimes()
		for i := 20; i < len(times); i++ {
			require.GreaterOrEqual(w, times[i].Sub(times[i-20]), 200*time.Millisecond, "the window holds")
		}
	})
}

func TestAnOTPOvertakesABacklog(t *testing.T) {
	run(t, setup{
		account: "connections: 4, rate: 1000", tenant: "class: marketing",
		more: ", {name: bank, login: '900002', password: secret12, class: otp, sender: '10690002'}",
	}, func(w *world) {
		w.stream(w.tenant(), 2000)
		bank, err := w.connect(func(c *testkit.TenantConfig) { c.Login = "900002" })
		require.NoError(w, err)
		for i := range 20 {
			testkit.Advance(37 * time.Millisecond)
			asked := time.Now()
			_, err := bank.SubmitText("10690002", phone, "1234")
			require.NoError(w, err)
			bank.ExpectReceipts(w.T, i+1)
			require.Less(w, time.Since(asked), 20*time.Millisecond)
		}
	})
}

func TestT1AThrottleSlowsTheAccountWhichThenRecovers(t *testing.T) {
	for _, code := range []uint32{0x58, 0x14} {
		run(t, setup{account: "rate: 100"}, func(w *world) {
			tenant := w.tenant()
			testkit.Advance(time.Second) // A new account's first part would wait.
			w.refuseFirst(2, testkit.Outcome{Status: code})
			id := w.submit(tenant, "third time")
			require.Less(w, w.node("mobile/main").Rate, 100.0)
			w.expectDelivered(tenant, 1)
			require.Equal(w, id, tenant.Receipts()[0].ID)
			testkit.Advance(15 * time.Second)
			require.EqualValues(w, 100, w.node("mobile/main").Rate)
		})
	}
}

func TestT1AMessageThatIsAlwaysThrottledEndsInFailure(t *testing.T) {
	run(t, setup{tenant: "class: otp"}, func(w *world) {
		tenant := w.tenant()
		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Status: 0x58} })
		w.submit(tenant, "never")
		testkit.Advance(11 * time.Minute)
		require.Contains(w, []protocol.State{protocol.Expired, protocol.Rejected}, tenant.ExpectReceipts(w.T, 1)[0].State)
	})
}

func TestAnAccountWithNoRateFindsTheCarriersLimit(t *testing.T) {
	run(t, setup{}, func(w *world) {
		perSecond := map[int64]int{}
		w.carrier.OnSubmit(func(p testkit.Part) testkit.Outcome {
			if perSecond[p.Time.Unix()]++; perSecond[p.Time.Unix()] > 100 {
				return testkit.Outcome{Status: 0x58}
			}
			return testkit.Outcome{}
		})
		tenant, start := w.tenant(), time.Now()
		w.stream(tenant, 1500)
		w.expectDelivered(tenant, 1500)
		require.Less(w, time.Since(start), 22*time.Second)
		require.Less(w, w.carrier.Counts().Submits, int64(1650))
	})
}

func TestT2OnlyTheThrottledPartIsSentAgain(t *testing.T) {
	run(t, setup{account: "rate: 10"}, func(w *world) {
		tenant := w.tenant()
		w.carrier.OnSubmit(func(p testkit.Part) testkit.Outcome {
			return testkit.Outcome{Status: map[int64]uint32{2: 0x58}[p.Number]}
		})
		for range 5 {
			w.submit(tenant, strings.Repeat("a", 400))
		}
		w.carrier.ExpectTexts(w.T, 5)
		require.Len(w, w.carrier.Submits(), 16)
		require.LessOrEqual(w, busiestSecond(w.submitTimes()), 10)
	})
}

func TestALongDeliveryStopsAtTwoWindowsWhileOutcomesCannotBeStored(t *testing.T) {
	run(t, setup{account: "window: 2"}, func(w *world) {
		tenant := w.tenant()
		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Delay: time.Second} })
		w.submit(tenant, strings.Repeat("a", 153*8))
		synctest.Wait()
		w.rig.Faults.Fail(errors.New("the disk is full"))
		testkit.Advance(20 * time.Second)
		require.Len(w, w.carrier.Submits(), 4)
		require.Zero(w, w.carrier.Counts().Receipts, "receipts are not acknowledged")

		w.rig.Faults.Fail(nil)
		w.expectDelivered(tenant, 8)
		require.Len(w, w.carrier.Submits(), 8)
	})
}

func TestQ5ReceiptsWaitForABindThatReceivesAndAcknowledges(t *testing.T) {
	run(t, setup{}, func(w *world) {
		transmitter, err := w.connect(func(c *testkit.TenantConfig) { c.Mode = protocol.Transmitter })
		require.NoError(w, err)
		w.submit(transmitter, "later")
		testkit.Advance(time.Minute)
		require.Empty(w, transmitter.Receipts())

		vanishing, err := w.connect(func(c *testkit.TenantConfig) {
			c.OnDelivery = func(*protocol.PDU) testkit.Response { return testkit.Response{Close: true} }
		})
		require.NoError(w, err)
		vanishing.ExpectClosed(w.T)
		receiver, err := w.connect(func(c *testkit.TenantConfig) { c.Mode = protocol.Receiver })
		require.NoError(w, err)
		w.expectDelivered(receiver, 1)

		answer, err := receiver.Submit(w.compose(receiver, "wrong way"))
		require.NoError(w, err)
		require.EqualValues(w, 0x04, answer.Status)
	})
}

func TestQ3AStaleMessageIsReportedAsExpiredAndNeverSent(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.carrier.Down()
		synctest.Wait()
		stale := w.compose(tenant, "stale")
		stale.ValidUntil = time.Now().Add(time.Minute)
		_, err := tenant.Submit(stale)
		require.NoError(w, err)
		w.submit(tenant, "fresh")
		require.Equal(w, protocol.Expired, tenant.ExpectReceipts(w.T, 1)[0].State)
		require.NoError(w, w.carrier.Up())
		tenant.ExpectReceipts(w.T, 2)
		require.Len(w, w.carrier.Submits(), 1)
	})
}
