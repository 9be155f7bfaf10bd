package telemetry_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

func TestABoundNamesWhoPressesOnItForAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, began := telemetry.NewMetrics(), time.Now()
		bound := m.Bound("reads", func() (used, limit int64) { return 3, 4 })
		bound.Press("patient")
		bound.Refuse("shop")
		time.Sleep(30 * time.Second)
		bound.Refuse("shop")
		require.Equal(t, []telemetry.Pressure{
			{Bound: "reads", Tenant: "shop", Since: began, Until: time.Now(), Refusals: 2},
			{Bound: "reads", Tenant: "patient", Since: began, Until: began},
		}, m.Pressures())

		time.Sleep(time.Minute)
		require.Empty(t, m.Pressures())
		bound.Refuse("shop")
		require.Equal(t, 1, m.Pressures()[0].Refusals)

		var page strings.Builder
		m.WritePrometheus(&page)
		require.Contains(t, page.String(), `shortwire_bound_used{bound="reads"} 3`)
		require.Contains(t, page.String(), `shortwire_bound_limit{bound="reads"} 4`)
		require.Contains(t, page.String(), `shortwire_bound_refusals_total{bound="reads",tenant="shop"} 3`)
	})
}
