package portal_test

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/ui/uitest"
)

func TestBothLanguagesHaveEveryStringAndNoFileNamesAnotherHost(t *testing.T) { uitest.CheckAssets(t) }

func TestEveryOperationHasAChineseSummary(t *testing.T) {
	document, err := os.ReadFile("../api/openapi.yaml")
	require.NoError(t, err)
	translations, err := os.ReadFile("assets/strings/operations.zh.json")
	require.NoError(t, err)
	var summaries map[string]string
	require.NoError(t, json.Unmarshal(translations, &summaries))
	operations := regexp.MustCompile(`operationId: (\w+)`).FindAllSubmatch(document, -1)
	require.NotEmpty(t, operations)
	for _, operation := range operations {
		assert.NotEmpty(t, summaries[string(operation[1])], "%s", operation[1])
	}
}
