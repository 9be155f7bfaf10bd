package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/cmpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

// submitToThree sends one submit to three phones, and returns the id that they share.
func (w *world) submitToThree(tenant *testkit.Tenant) string {
	part := w.compose(tenant, "for all")[0]
	part.To = nil
	for _, number := range phones(0, 3) {
		part.To = append(part.To, []byte(number))
	}
	return w.submit(tenant, part)[0]
}

func (w *world) ask(tenant *testkit.Tenant, kind protocol.Kind, id string, to ...protocol.Address) *protocol.PDU {
	w.t.Helper()
	answer, err := tenant.Request(&protocol.PDU{Kind: kind, ID: []byte(id), Message: protocol.Message{From: []byte(shop.sender), To: to}})
	require.NoError(w.t, err)
	return answer
}

func TestCancellingASharedIDCancelsEveryRecipient(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.down(0)
		tenant := w.bind(shop)
		id := w.submitToThree(tenant)
		assert.NotZero(t, w.ask(w.bind(bank), protocol.Cancel, id).Status, "another tenant's id")
		assert.Zero(t, w.ask(tenant, protocol.Cancel, id).Status)
		require.NoError(t, w.smsc.Up())
		w.receipts(tenant, protocol.Deleted, id, id, id)
		testkit.Advance(2 * time.Minute)
		assert.Empty(t, w.smsc.Submits())
	})
}

func TestCancellingOneRecipientOfASharedID(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.down(0)
		tenant := w.bind(shop)
		id := w.submitToThree(tenant)
		assert.NotZero(t, w.ask(tenant, protocol.Cancel, id, []byte(phone)).Status, "not one of its recipients")
		assert.Zero(t, w.ask(tenant, protocol.Cancel, id, []byte(phones(1, 1)[0])).Status)
		require.NoError(t, w.smsc.Up())
		testkit.Advance(2 * time.Minute)
		var reached []string
		for _, part := range w.smsc.Submits() {
			reached = append(reached, part.Recipient())
		}
		assert.ElementsMatch(t, append(phones(0, 1), phones(2, 1)...), reached)
		assert.NotZero(t, w.ask(tenant, protocol.Cancel, id).Status, "two have left")
	})
}

func TestAQueryOfASharedIDSpeaksForEveryRecipient(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{}, testkit.Outcome{}, reports(testkit.Receipt{Word: "UNDELIV", Delay: time.Minute}))
		tenant := w.bind(shop)
		id := w.submitToThree(tenant)
		testkit.Advance(time.Second)
		assert.Equal(t, protocol.Enroute, w.ask(tenant, protocol.Query, id).Report.State)
		testkit.Advance(time.Minute)
		assert.Equal(t, protocol.Undeliverable, w.ask(tenant, protocol.Query, id).Report.State)
	})
}

func TestTotalsForOneServiceCountOnlyThatService(t *testing.T) {
	story(t, setup{in: "cmpp3"}, func(t *testing.T, w *world) {
		var tenant *testkit.Tenant
		for _, service := range []string{"NEWS", "BILLS", "BILLS"} {
			tenant = w.bind(shop, func(c *testkit.TenantConfig) {
				options := c.Dialect.NewOptions().(*cmpp.Options)
				options.ServiceID, c.Options = service, options
			})
			w.submitText(tenant, service)
		}
		testkit.Advance(time.Second)
		for service, want := range map[string]uint32{"": 3, "NEWS": 1, "BILLS": 2, "OTHER": 0} {
			day := protocol.DayTotals{Day: []byte(time.Now().UTC().Format("20060102")), Service: []byte(service)}
			answer, err := tenant.Request(&protocol.PDU{Kind: protocol.Totals, Totals: day})
			require.NoError(t, err)
			assert.Equal(t, want, answer.Totals.Messages, service)
			assert.Equal(t, want, answer.Totals.Delivered, service)
		}
	})
}
