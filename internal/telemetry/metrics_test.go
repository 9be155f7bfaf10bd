package telemetry

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func page(m *Metrics) string {
	var text strings.Builder
	m.WritePrometheus(&text)
	return text.String()
}

func TestAnyTextIsAValidLabel(t *testing.T) {
	m := NewMetrics()
	m.Scope("name", "a\"b\\c\nd\te\xff").Counter("things_total").Inc()
	require.Contains(t, page(m), "shortwire_things_total{name=\"a\\\"b\\\\c\\nd\te\uFFFD\"} 1\n")
}

func TestSeriesLastsUntilItsLastScopeCloses(t *testing.T) {
	m := NewMetrics()
	old, successor := m.Scope("account", "main"), m.Scope("account", "main")
	old.Gauge("bound", func() float64 { return 1 })
	successor.Gauge("bound", func() float64 { return 2 })
	old.Close()
	require.Contains(t, page(m), `shortwire_bound{account="main"} 2`)
	successor.Close()
	require.Empty(t, page(m))
}

func TestMaskedNumberKeepsOnlyItsEnds(t *testing.T) {
	require.Equal(t, "+861********00", MaskPhone("+8613800138000"))
	require.Equal(t, "*****", MaskPhone("10086"))
}
