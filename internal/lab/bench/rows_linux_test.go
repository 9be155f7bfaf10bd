package bench

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestTheGatewayPassesTheAuditedRows(t *testing.T) {
	rows, err := choose([]string{lateRow, prepaidRow, "mixed", "cold"})
	require.NoError(t, err)
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			s := &suite{
				SuiteOptions: SuiteOptions{Binary: testenv.Binary(t), Messages: 5000, Duration: time.Second, Dir: t.TempDir(), Out: io.Discard},
				// A yardstick that counts as failed is not measured.
				results: map[string]measurement{yardstickRow: {}},
			}
			m, err := r.run(t.Context(), s)
			require.NoError(t, err)
			require.Positive(t, m.rate)
			require.Positive(t, m.peak)
		})
	}
}
