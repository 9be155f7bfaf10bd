package bench

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestChoosingRows(t *testing.T) {
	names := func(filter ...string) (names []string) {
		rows, err := choose(filter)
		require.NoError(t, err)
		for _, r := range rows {
			names = append(names, r.name)
		}
		return names
	}
	require.Equal(t, Rows(), names("all"))
	require.NotContains(t, names(), "cold")
	require.Equal(t, []string{"latency/half-peak", "latency/otp", "cold"}, names("cold", "latency"))
	_, err := choose([]string{"lat"})
	require.ErrorContains(t, err, `"lat" is not a row`)
}

func TestYardstickRunsAndABrokenGatewayFailsItsRow(t *testing.T) {
	testenv.Program(t, "bearerbox", "/usr/sbin")
	var out strings.Builder
	dir := t.TempDir()
	err := Suite(t.Context(), SuiteOptions{
		Binary: testenv.Program(t, "false"), Rows: []string{yardstickRow, relayRow}, Duration: 300 * time.Millisecond, Dir: dir, Out: &out,
	})
	require.ErrorContains(t, err, "relay: waiting for the gateway")
	require.Regexp(t, `kannel +\d+ +1\.0 `, out.String())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
