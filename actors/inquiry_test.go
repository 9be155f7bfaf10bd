package actors

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestATenantQueriesAndCancelsOnlyItsOwnMessages(t *testing.T) {
	run(t, setup{more: ", {name: other, login: '900002', password: secret12, sender: '10690002'}"}, func(w *world) {
		tenant := w.tenant()
		other, err := w.connect(func(c *testkit.TenantConfig) { c.Login = "900002" })
		require.NoError(w, err)
		must := func(p *protocol.PDU, err error) *protocol.PDU {
			require.NoError(w, err)
			return p
		}
		sent := w.submit(tenant, "sent")
		w.expectDelivered(tenant, 1)
		require.Equal(w, protocol.Delivered, must(tenant.Query(sent, shortCode)).Report.State)
		require.NotZero(w, must(tenant.Cancel(sent, shortCode)).Status)
		require.NotZero(w, must(other.Query(sent, shortCode)).Status)
		require.NotZero(w, must(tenant.Query("nonsense", shortCode)).Status)

		w.carrier.Down()
		synctest.Wait()
		waiting := w.submit(tenant, "waiting")
		require.NotZero(w, must(other.Cancel(waiting, shortCode)).Status)
		require.Zero(w, must(tenant.Cancel(waiting, shortCode)).Status)
		require.Equal(w, protocol.Deleted, must(tenant.Query(waiting, shortCode)).Report.State)
	})
}

func TestATenantGetsItsTotals(t *testing.T) {
	run(t, setup{in: "cmpp3"}, func(w *world) {
		tenant := w.tenant()
		w.stream(tenant, 3)
		w.expectDelivered(tenant, 3)
		answer, err := tenant.Totals(time.Now().UTC().Format("20060102"))
		require.NoError(w, err)
		require.EqualValues(w, 3, answer.Totals.Delivered)
	})
}
