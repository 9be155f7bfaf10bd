package actors

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestACodeDoesNotWaitBehindAnotherTenantsCodes(t *testing.T) {
	run(t, setup{
		account: "connections: 4, window: 64, rate: 1000", tenant: "class: otp",
		more: ", {name: bank, login: '900002', password: secret12, class: otp, sender: '10690002'}",
	}, func(w *world) {
		w.stream(w.tenant(), 1000)
		bank, err := w.connect(func(c *testkit.TenantConfig) { c.Login = "900002" })
		require.NoError(w, err)
		for i := range 10 {
			testkit.Advance(37 * time.Millisecond)
			asked := time.Now()
			_, err := bank.SubmitText("10690002", phone, "1234")
			require.NoError(w, err)
			bank.ExpectReceipts(w.T, i+1)
			require.Less(w, time.Since(asked), 40*time.Millisecond)
		}
	})
}
