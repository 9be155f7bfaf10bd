package console_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/internal/web/ui/uitest"
)

func TestAssetsHaveBothLanguagesAndNameNoOtherHost(t *testing.T) { uitest.CheckAssets(t) }

// The manual's tables list the codes that the gateway gives.
func TestEveryDocumentedTroubleAndCauseHasWords(t *testing.T) {
	english := uitest.Strings(t, "en")
	for _, table := range []struct{ page, heading, prefix string }{
		{"admin.md", "| Code | Critical |", "trouble."},
		{"tenants.md", "| Code | Cause |", "cause."},
		{"search.md", "| Code | Cause |", "cause."},
		{"sessions.md", "| Reason | Meaning |", "cause."},
	} {
		page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", table.page))
		require.NoError(t, err)
		_, rows, found := strings.Cut(string(page), table.heading)
		require.True(t, found, table.heading)
		rows, _, _ = strings.Cut(rows, "\n\n")
		firstCells := regexp.MustCompile(`(?m)^\|[^|]+`).FindAllString(rows, -1)
		for _, code := range regexp.MustCompile(`\w+`).FindAllString(strings.Join(firstCells, ""), -1) {
			_, known := english[table.prefix+code]
			assert.True(t, known, table.prefix+code)
		}
	}
}
