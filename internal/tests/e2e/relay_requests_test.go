package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestProgressReachesTheTenantThatAsksForIt(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		for registered, want := range map[string][]string{"\x11": {"\x20ENROUTE", "\x04DELIVRD"}, "\x01": {"\x04DELIVRD"}, "\x10": {"\x20ENROUTE"}} {
			w.script(testkit.Outcome{ID: "7", NoReceipt: true})
			assert.Equal(t, octet(int(registered[0]|1)), only(t, r.submits(smppSubmit.with(pdu{"registered": registered})))["registered"])
			var heard []string
			for _, receipt := range append(r.delivers(smppReceipt("7", "ENROUTE").with(pdu{"esm_class": "\x20"})), r.delivers(smppReceipt("7", "DELIVRD"))...) {
				_, state, _ := strings.Cut(receipt["content"], "stat:")
				heard = append(heard, receipt["esm_class"]+state[:7])
			}
			assert.Equal(t, want, heard)
		}
	})
}

func TestReplaceIfPresentIsCarriedOrRefused(t *testing.T) {
	t.Parallel()
	replacing := smppSubmit.with(pdu{"replace": "\x01"})
	t.Run("smpp", func(t *testing.T) {
		story(t, setup{}, func(t *testing.T, w *world) {
			assert.Equal(t, "\x01", only(t, w.relay().submits(replacing))["replace"])
		})
	})
	t.Run("cmpp", func(t *testing.T) {
		story(t, setup{out: "cmpp3"}, func(t *testing.T, w *world) {
			status, _ := w.relay().smppAnswer(submitLayouts["smpp"], replacing)
			assert.Equal(t, 0x42, status)
		})
	})
}

func (r *relay) replace(id string, changes pdu) (status int) {
	r.t.Helper()
	status, _ = r.smppAnswer(smppReplace, smppSubmit.with(pdu{"id": id}).with(changes))
	return status
}

func TestAWaitingMessageIsReplaced(t *testing.T) {
	t.Parallel()
	for name, priority := range map[string]string{"a text that is kept": "", "an otp": "\x03"} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{out: "cmpp3"}, func(t *testing.T, w *world) {
				r := w.relay()
				_, id := r.smppAnswer(submitLayouts["smpp"], smppSubmit.with(pdu{
					"schedule": "000000010000000R", "coding": "\x08", "content": "\x04\x34", "priority": priority,
				}))
				assert.Equal(t, 0x0C, r.replace("ffffffffffffffff", nil), "an unknown id")
				assert.NotZero(t, r.replace(id, pdu{"content": strings.Repeat("\x04\x34", 71)}), "more parts than were paid for")
				for range 2 {
					require.Zero(t, r.replace(id, pdu{"content": "\x04\x3d\x04\x35\x04\x42", "schedule": "000000000500000R"}))
				}
				w.Restart()
				testkit.Advance(4 * time.Minute)
				require.Empty(t, w.smsc.Texts())
				testkit.Advance(2 * time.Hour)
				assert.Equal(t, "нет", only(t, w.smsc.Texts()).Body)
				assert.Equal(t, 0x13, w.relay().replace(id, pdu{"content": "\x04\x34"}), "CMPP cannot replace what has left")
			})
		})
	}
}

func TestAReplacementPassesTheChecksOfASubmit(t *testing.T) {
	story(t, setup{top: "compliance: {forbidden_words: [casino]}"}, func(t *testing.T, w *world) {
		r := w.relay()
		_, id := r.smppAnswer(submitLayouts["smpp"], smppSubmit.with(pdu{"schedule": "000000000100000R"}))
		assert.NotZero(t, r.replace(id, pdu{"content": "casino"}))

		other := &relay{world: w, atTenant: &tap{Transport: w.net}, seq: 1000}
		other.tenant = w.bind(bank, func(c *testkit.TenantConfig) { c.Network = diallingTap{other.atTenant} })
		assert.Equal(t, 0x0C, other.replace(id, pdu{"content": "ours"}), "another tenant's")
		testkit.Advance(time.Minute)
		assert.Equal(t, "hi", only(t, w.smsc.Texts()).Body)
	})
}

func TestAMessageThatHasLeftIsReplacedAtItsCarrier(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{ID: "7", NoReceipt: true})
		r := w.relay()
		_, id := r.smppAnswer(submitLayouts["smpp"], smppSubmit.with(pdu{"registered": "\x01"}))
		for _, refusal := range []testkit.Response{{Status: 0x13}, {Nack: true}} {
			w.smsc.OnReplace(func(string) testkit.Response { return refusal })
			assert.Equal(t, 0x13, r.replace(id, pdu{"content": "late"}))
		}
		w.smsc.OnReplace(func(string) testkit.Response { return testkit.Response{Silent: true} })
		r.tenantWrites(smppReplace, smppSubmit.with(pdu{"id": id}))
		testkit.Advance(2 * time.Minute)
		assert.Equal(t, u32(0x08), only(t, r.atTenant.frames(response|replaceSM))[8:12], "one that the carrier never answers")
		w.wire.frames(0)

		w.smsc.OnReplace(nil)
		require.Zero(t, r.replace(id, pdu{"content": "new"}))
		got := only(t, w.wire.take("smpp", smppReplace))
		assert.Equal(t, []string{"7", shop.sender, "new", "\x01"}, []string{got["id"], got["from"], got["content"], got["registered"]})
		assert.Contains(t, string(w.API(shop.key, "GET", "/v1/messages/"+id, "").Body), `"text":"new"`)

		assert.Contains(t, only(t, r.delivers(smppReceipt("7", "DELIVRD")))["content"], "id:"+id)
		assert.Equal(t, 0x13, r.replace(id, pdu{"content": "too late"}))
	})
}

func TestAnUnmarkedReceiptIsOneOnlyWhenItsIDIsOutstandingForThatPhone(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{ID: "1", NoReceipt: true}, testkit.Outcome{ID: "2", NoReceipt: true, Delay: 1500 * time.Millisecond})
		r := w.relay()
		heard := func(delivery pdu) (esmClass int) {
			r.atTenant.frames(0)
			r.carrierWrites(deliverLayouts["smpp"], delivery.with(pdu{"esm_class": ""}))
			testkit.Advance(3 * time.Second)
			return only(t, r.atTenant.take("smpp", deliverLayouts["smpp"])).number("esm_class")
		}
		const reply, receipt = 0, 0x04
		r.submits(smppSubmit.with(pdu{"registered": "\x01"}))
		assert.Equal(t, reply, heard(smppReceipt("9", "DELIVRD")), "another id")
		assert.Equal(t, reply, heard(smppReceipt("1", "DELIVRD").with(pdu{"from": "8613900139000"})), "another phone")
		assert.Equal(t, receipt, heard(smppReceipt("1", "DELIVRD")))

		r.submits(smppSubmit.with(pdu{"registered": "\x01"}))
		assert.Equal(t, receipt, heard(smppReceipt("2", "DELIVRD")), "one that overtakes the answer")
		assert.Zero(t, w.metric("orphan_receipts_total"))
	})
}

func TestAnUnmarkedChineseReportIsAReceipt(t *testing.T) {
	stories(t, []string{"cmpp2", "cmpp3", "smgp"}, setup{}, func(t *testing.T, w *world) {
		w.script(noReceipt)
		r := w.relay()
		r.submits(chineseSubmit.with(pdu{"registered": "\x01"}))
		assert.Equal(t, "\x01", only(t, r.delivers(r.chineseReceipt().with(pdu{"is_report": ""})))["is_report"])
	})
}
