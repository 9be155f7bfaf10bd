package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

// datedReceipts binds the shop, and passes on the submit date and done date of its receipts.
func (w *world) datedReceipts() (*testkit.Tenant, chan [2]time.Time) {
	tenant, dates := w.bind(shop), make(chan [2]time.Time, 10)
	tenant.OnDelivery(func(p *protocol.PDU) testkit.Response {
		if p.Kind == protocol.Receipt {
			dates <- [2]time.Time{p.Report.Submitted, p.Report.Done}
		}
		return testkit.Response{}
	})
	return tenant, dates
}

// reportAt has the carrier report its last submit as delivered, with a date in its protocol's usual zone.
func (w *world) reportAt(done time.Time) {
	submits := w.smsc.Submits()
	last := submits[len(submits)-1]
	w.inject(w.frame(&protocol.PDU{
		Kind: protocol.Receipt, ID: []byte(last.ID), Message: last.Message, Report: protocol.Report{State: protocol.Delivered, Done: done},
	}))
}

var datedDialects = []string{"smpp", "cmpp3", "smgp"}

func TestAReceiptEndsBetweenItsSubmitAndItsArrival(t *testing.T) {
	stories(t, datedDialects, setup{}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		tenant, dates := w.datedReceipts()
		for _, skew := range []time.Duration{-5 * time.Hour, 8 * time.Hour} {
			w.submitText(tenant, "hello")
			testkit.Advance(2 * time.Minute)
			w.reportAt(time.Now().Add(skew))
			got := <-dates
			assert.WithinRange(t, got[1], got[0], time.Now(), skew)
		}
	})
}

func TestAChannelStatesTheZoneOfItsReceipts(t *testing.T) {
	usual := map[string]time.Duration{"cmpp3": 8 * time.Hour, "smgp": 8 * time.Hour}
	stories(t, datedDialects, setup{channel: "time_zone: Asia/Kolkata"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		tenant, dates := w.datedReceipts()
		w.submitText(tenant, "hello")
		testkit.Advance(10 * time.Minute)
		done := time.Now().Add(-4 * time.Minute).Truncate(time.Minute)
		w.reportAt(done.Add(5*time.Hour + 30*time.Minute - usual[w.out]))
		assert.WithinDuration(t, done, (<-dates)[1], 0)
	})
}

func TestTheErrOfAReceiptIsThreeDigits(t *testing.T) {
	failure := func(word, code string) testkit.Outcome { return reports(testkit.Receipt{Word: word, Error: code}) }
	t.Parallel()
	for name, c := range map[string]struct {
		in, out string
		outcome testkit.Outcome
		want    string
	}{
		"a refusal":               {"smpp", "smpp", testkit.Outcome{Status: 0x45}, "069"},
		"a vendor's refusal":      {"smpp", "smpp", testkit.Outcome{Status: 0x401}, "999"},
		"a CMPP refusal":          {"smpp", "cmpp3", testkit.Outcome{Status: 13}, "013"},
		"a CMPP word":             {"smpp", "cmpp3", failure("MK:0012", ""), "012"},
		"a refusal, to SMGP":      {"smgp", "smpp", testkit.Outcome{Status: 0x45}, "069"},
		"no code, to SMGP":        {"smgp", "cmpp3", failure("UNDELIV", ""), "006"},
		"unknown state, to SMGP":  {"smgp", "cmpp3", failure("UNKNOWN", ""), "999"},
		"a carrier's own, intact": {"smpp", "smpp", failure("UNDELIV", "034"), "034"},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{in: c.in, out: c.out}, func(t *testing.T, w *world) {
				w.script(c.outcome)
				// At 3.3 there are no TLVs, so the text is what is read.
				tenant := w.bind(shop, func(config *testkit.TenantConfig) {
					if c.in == "smpp" {
						config.Options = smpp33()
					}
				})
				w.submitText(tenant, "hello")
				require.Equal(t, c.want, tenant.ExpectReceipts(t, 1)[0].Error)
			})
		})
	}
}

func smpp33() protocol.Options { return &smpp.Options{Version: smpp.Version33} }
