package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

var silence = testkit.Outcome{Silent: true}

func TestS1ThePathDiesSilently(t *testing.T) {
	stories(t, probing, setup{}, func(t *testing.T, w *world) {
		w.net.BlackHole(carrierAddress(0))
		var ids []string
		for range 10 { // Our own writes are no sign of life.
			ids = append(ids, w.send("into the void"))
			testkit.Advance(5 * time.Second)
		}
		assert.Equal(t, 1.0, w.metric("disconnects_total", `"unresponsive"`))
		w.net.Heal(carrierAddress(0))
		w.allDelivered(ids...)
		assert.True(t, w.record(ids[0]).PossibleDuplicate)
	})
}

func TestS1ATenantsPathDiesSilently(t *testing.T) {
	stories(t, probing, setup{shop: "max_connections: 1"}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Delay: time.Second}))
		ids := w.submitText(w.bind(shop), "hello")
		w.net.BlackHole(listeners[w.in])
		testkit.Advance(time.Minute)
		w.net.Heal(listeners[w.in])
		w.receipts(w.bind(shop), protocol.Delivered, ids...)
	})
}

func TestS2TheLoginIsNeverAnswered(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.smsc.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Silent: true} })
		w.smsc.Cut()
		id := w.send("hello")
		w.smsc.ExpectLogins(t, 2)
		if w.out == "smpp" {
			w.inject(smppPDU(enquireLink, 0, 900, ""))
		}
		testkit.Advance(11 * time.Second)
		assert.Equal(t, 1.0, w.metric("login_failures_total", `"login_timeout"`))
		assert.Zero(t, w.metric("sessions_bound"))
		assert.Zero(t, w.smsc.Counts().Probes+w.smsc.Counts().Submits)
		w.smsc.OnLogin(nil)
		w.allDelivered(id)
	})
}

func TestS3TheCarrierStillCountsOurOldLogin(t *testing.T) {
	t.Parallel()
	for name, statuses := range map[string][]uint32{
		"smpp": {0x05, 0x0D, 0x0F}, "cmpp2": {5}, "cmpp3": {3}, "sgip": {2, 1},
		"smgp": {2, 3, 5, 21}, // Some SMGP gateways refuse with CMPP's codes.
	} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{out: name}, func(t *testing.T, w *world) {
				until, refusals := time.Now().Add(2*time.Minute), 0
				w.smsc.OnLogin(func(l testkit.Login) (r testkit.Response) {
					if l.Time.Before(until) {
						r.Status = statuses[refusals%len(statuses)]
						refusals++
					}
					return r
				})
				w.smsc.Cut()
				w.allDelivered(w.send("kept"))
				logins := w.smsc.Logins()
				assert.Less(t, len(logins), 25, "the delays grow")
				assert.Equal(t, float64(len(logins)-2), w.metric("login_failures_total"))
			})
		})
	}
}

func TestS4AGenericNackAnswersASubmit(t *testing.T) {
	story(t, setup{account: "window: 1"}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{Nack: true, Status: 0x01}, testkit.Outcome{Nack: true, Status: 0x58}, testkit.Outcome{Delay: 3 * time.Second})
		refused, throttled := w.send("refused"), w.send("throttled")
		testkit.Advance(2 * time.Second)
		assert.Equal(t, "failed", w.record(refused).Status)
		w.inject(smppPDU(genericNack, 0x01, 0, ""))
		w.becomes(throttled, "delivered")
		assert.Len(t, w.smsc.Submits(), 3)
		assert.Empty(t, w.sequences(genericNack))
		w.neverRebound()
	})
}

func TestS5ARefusalOfAnyLength(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(silence))
		for i, body := range []string{"", "\x00", "00000000\x00", "no end"} {
			id := w.send("hello")
			w.smsc.ExpectSubmits(t, i+1)
			w.inject(smppPDU(submitSM|response, 0x0B, w.sequences(submitSM)[i], body))
			part := w.becomes(id, "failed").firstPart()
			assert.Equal(t, recordedPart{CodeNumber: 0x0B}, part)
		}
		w.neverRebound()
	})
}

// Our own numbers cannot be brought to their end from outside; package actors does that.
func TestS6SequenceNumbersWrapAndAreNeverReused(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{}, testkit.Outcome{Status: 0x58})
		w.allDelivered(w.send(threeParts))
		numbers := w.sequences(submitSM)
		assert.Len(t, numbers, 4)
		assert.IsIncreasing(t, numbers)

		w.inject(smppPDU(enquireLink, 0, 0x7FFFFFFF, "") + smppPDU(enquireLink, 0, 1, "") + smppPDU(enquireLink, 0, 0xFFFFFFFF, ""))
		w.neverRebound()
		assert.Equal(t, []uint32{0x7FFFFFFF, 1, 0xFFFFFFFF}, w.sequences(enquireLink|response))
	})
}

func TestS7TheCarrierLogsOutInMidTraffic(t *testing.T) {
	stories(t, everyDialect, setup{account: "rate: 20"}, func(t *testing.T, w *world) {
		ids := w.sendMany(40, "transactional")
		w.smsc.ExpectSubmits(t, 10)
		w.smsc.Unbind()
		w.allDelivered(ids...)
		assert.Len(t, w.smsc.Texts(), 40)
		assert.Positive(t, w.metric("disconnects_total", `"peer_logout"`))
	})
}

func TestS7OurLogoutIsNeverAnswered(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.net.BlackHole(carrierAddress(0))
		start := time.Now()
		require.NoError(t, w.Stop(t.Context()))
		assert.InDelta(t, 5, time.Since(start).Seconds(), 1)
		assert.NotContains(t, w.Log(), `"level":"error"`)
	})
}

func TestS8VendorFieldsAndCodes(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		id := w.sentAs("77")
		w.inject(receiptPDU(4, "id:77 stat:DELIVRD", tlv(0x1501, "vendor")))
		w.allDelivered(id)
		w.neverRebound()
	})
}

func TestS8AnUndefinedStatusAffectsOneMessage(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		status := uint32(0xD2)
		if w.out == "smpp" {
			status = 0x22
		}
		w.script(testkit.Outcome{Status: status})
		assert.Equal(t, status, w.becomes(w.send("refused"), "failed").firstPart().CodeNumber)
		w.becomes(w.send("next"), "delivered")
		w.neverRebound()
	})
}

func TestS9FramingFollowsTheLengthAlone(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		reply := smppPDU(deliverSM, 0, 900, shortMessage(fromPhone, 0, 0, "hi"))
		w.inject(reply + reply + reply[:3])
		w.events("shop", 2)
		w.inject(reply[3:])
		w.events("shop", 3)
	})
}

func TestS9ACarriersPortSpeaksHTTP(t *testing.T) {
	stories(t, everyDialect, setup{account: "connections: 2"}, func(t *testing.T, w *world) {
		w.inject("HTTP/1.1 400 Bad Request\r\n\r\n")
		testkit.Advance(10 * time.Millisecond)
		assert.Equal(t, 1.0, w.metric("disconnects_total"))
		assert.Regexp(t, `protocol_error.*(HTTP|port)`, w.Log())
		w.allDelivered(w.send("by the other link"))
	})
}

func TestS10TheSessionTurnsInvalid(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		good := w.send("good")
		testkit.Advance(20 * time.Second)
		stale, invalid := w.smsc.Submits()[0].Connection, w.meaning(protocol.SessionInvalid)
		w.smsc.OnSubmit(func(p testkit.Part) (o testkit.Outcome) {
			if p.Connection == stale {
				o.Status = invalid
			}
			return o
		})
		for _, e := range w.allDelivered(append(w.sendMany(30, "otp"), good)...) {
			assert.False(t, e.PossibleDuplicate)
		}
		assert.Len(t, w.smsc.Texts(), 31)
	})
}

func TestS11AQueryThatTeachesNothing(t *testing.T) {
	t.Parallel()
	for name, outcome := range map[string]testkit.QueryOutcome{
		"nack":    {Response: testkit.Response{Nack: true, Status: 0x03}},
		"0x67":    {Response: testkit.Response{Status: 0x67}},
		"0x0C":    {Response: testkit.Response{Status: 0x0C}},
		"state 7": {State: protocol.Unknown},
		"silence": {Response: testkit.Response{Silent: true}},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{}, func(t *testing.T, w *world) {
				w.smsc.OnQuery(func(string) testkit.QueryOutcome { return outcome })
				id := w.sentAs("31")
				for range 2 {
					w.smsc.Cut()
					testkit.Advance(70 * time.Second)
				}
				assert.Positive(t, w.smsc.Counts().Queries)
				if outcome.Nack {
					assert.EqualValues(t, 1, w.smsc.Counts().Queries)
				}
				assert.Len(t, w.smsc.Logins(), 3)
				require.Len(t, w.smsc.Submits(), 1)
				require.NoError(t, w.smsc.SendReceipt(w.smsc.Submits()[0], testkit.Receipt{}))
				w.allDelivered(id)
			})
		})
	}
}

func TestAStableLinkCutWithItsWindowUnansweredIsBackIn200ms(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		testkit.Advance(11 * time.Second)
		w.smsc.OnSubmit(always(silence))
		ids := w.sendMany(40, "transactional")
		w.smsc.ExpectSubmits(t, 16)
		testkit.Advance(time.Millisecond)
		w.smsc.OnSubmit(nil)
		cut := time.Now()
		w.smsc.Cut()
		assert.Less(t, w.smsc.ExpectLogins(t, 2)[1].Time.Sub(cut), 200*time.Millisecond)
		assert.Equal(t, 16, marked(w.allDelivered(ids...)))
	})
}

// marked counts the possible duplicates.
func marked(events []event) (n int) {
	for _, e := range events {
		if e.PossibleDuplicate {
			n++
		}
	}
	return n
}

func TestSystemErrorsOpenTheBreakerAndNothingIsLost(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(testkit.Outcome{Status: w.meaning(protocol.Retry)}))
		ids := w.sendMany(100, "transactional")
		testkit.Advance(time.Second)
		assert.Equal(t, 1.0, w.metric("breaker_state"))
		tried := len(w.smsc.Submits())
		w.smsc.OnSubmit(nil)
		testkit.Advance(3 * time.Second)
		assert.Len(t, w.smsc.Submits(), tried, "an open breaker sends nothing")
		w.allDelivered(ids...)
	})
}
