package console_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func assets(t *testing.T) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), "assets", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

// blanks gives, for each of a language's keys, the blanks that its string has.
func blanks(t *testing.T, language string) map[string][]string {
	var texts map[string]string
	require.NoError(t, json.Unmarshal([]byte(assets(t)["assets/strings/"+language+".json"]), &texts))
	found, blank := map[string][]string{}, regexp.MustCompile(`\{\w+\}`)
	for key, text := range texts {
		found[key] = slices.Sorted(slices.Values(blank.FindAllString(text, -1)))
	}
	return found
}

func TestBothLanguagesHaveEveryString(t *testing.T) {
	english := blanks(t, "en")
	assert.Equal(t, english, blanks(t, "zh"))
	var code strings.Builder
	for _, content := range assets(t) {
		code.WriteString(content)
	}
	uses := regexp.MustCompile(`\bt\('([^']+)'`).FindAllStringSubmatch(code.String(), -1)
	require.NotEmpty(t, uses)
	for _, use := range uses {
		_, known := english[use[1]]
		assert.True(t, known, use[1])
	}
}

// The manual's tables list the codes that the gateway gives.
func TestEveryDocumentedTroubleAndCauseHasWords(t *testing.T) {
	english := blanks(t, "en")
	for _, table := range []struct{ page, heading, prefix string }{
		{"admin.md", "| Code | Critical |", "trouble."},
		{"tenants.md", "| Code | Cause |", "cause."},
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

func TestNoAssetNamesAnotherHost(t *testing.T) {
	for path, content := range assets(t) {
		// The name of SVG's namespace is never fetched.
		assert.NotRegexp(t, `(https?:|["'(])//`, strings.ReplaceAll(content, "http://www.w3.org/2000/svg", ""), path)
	}
}
