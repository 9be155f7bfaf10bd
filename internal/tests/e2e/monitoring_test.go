package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

const (
	alertsFile    = "deploy/prometheus/alerts.yml"
	alertTests    = "deploy/prometheus/alerts_test.yml"
	dashboardFile = "deploy/grafana/shortwire.json"
)

var runtimeSeries = regexp.MustCompile(`^(shortwire_)?(go|process)_`)

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), path))
	require.NoError(t, err)
	return string(data)
}

// captures returns the first group of every match, of which there must be some.
func captures(t *testing.T, pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found, pattern)
	return found
}

func promtool(t *testing.T, input string, args ...string) (string, error) {
	command := exec.Command(testenv.Program(t, "promtool"), args...)
	command.Dir, command.Stdin = testenv.Root(), strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

// metricsPage returns /metrics of a node that has carried one message and refused another.
func metricsPage(t *testing.T) (page string) {
	t.Run("scrape", func(t *testing.T) {
		inWorld(t, setup{}, func(_ *testing.T, w *world) {
			w.allDelivered(w.send("hello"))
			w.post(shop, draft{From: bank.sender, Text: "refused"})
			page = w.metrics()
		})
	})
	return page
}

func TestEveryAlertIsTestedAndHasARunbook(t *testing.T) {
	t.Parallel()
	for _, alert := range captures(t, `alert: (\w+)`, readFile(t, alertsFile)) {
		assert.Contains(t, readFile(t, alertTests), "alertname: "+alert+"\n")
		assert.Contains(t, readFile(t, alertsFile), "operations.md#"+strings.ToLower(alert)+"\n")
		assert.Contains(t, readFile(t, "docs/operations.md"), "### "+alert+"\n")
	}
	output, err := promtool(t, "", "test", "rules", alertTests)
	assert.NoError(t, err, output)
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(readFile(t, dashboardFile)), &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel_%d_%d, expr: %q}\n", i, j, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	path := filepath.Join(t.TempDir(), "rules.yml")
	require.NoError(t, os.WriteFile(path, []byte(rules), 0o600))
	output, err := promtool(t, "", "check", "rules", path)
	assert.NoError(t, err, output)
}

func TestAlertsDashboardAndManualAgreeWithTheMetricsPage(t *testing.T) {
	t.Parallel()
	page := metricsPage(t)
	served := captures(t, `(?m)^(shortwire_\w+)`, page)
	for _, file := range []string{alertsFile, dashboardFile} {
		for _, name := range captures(t, `(shortwire_\w+)`, readFile(t, file)) {
			assert.True(t, slices.Contains(served, name), "%s names %s", file, name)
		}
	}
	listed := captures(t, "`(\\w+)`", readFile(t, "docs/metrics.md"))
	for _, name := range captures(t, `# TYPE shortwire_(\w+)`, page) {
		assert.True(t, runtimeSeries.MatchString(name) || slices.Contains(listed, name) || slices.Contains(listed, strings.TrimPrefix(name, "tenant_")), "docs/metrics.md lacks %s", name)
	}
}

func TestPrometheusReadsTheMetricsPage(t *testing.T) {
	t.Parallel()
	// It also remarks on style: the metrics library writes no help, and names the runtime's series.
	output, _ := promtool(t, metricsPage(t), "check", "metrics")
	for line := range strings.Lines(output) {
		assert.True(t, runtimeSeries.MatchString(line) || strings.HasSuffix(line, " no help text\n"), line)
	}
}
