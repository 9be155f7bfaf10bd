// Package uitest checks the files of a site that is built on package ui. The site's are in the folder assets.
package uitest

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

// files gives the text of the site's files and of the shared ones, by path.
func files(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, root := range []string{"assets", filepath.Join(testenv.Root(), "internal/web/ui/assets")} {
		folder := os.DirFS(root)
		require.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			require.Empty(t, texts[path], "%s hides a shared file", path)
			content, err := fs.ReadFile(folder, path)
			texts[path] = string(content)
			return err
		}))
	}
	return texts
}

// Strings gives, for each of a language's keys, the blanks that its string has.
func Strings(t *testing.T, language string) map[string][]string {
	var texts map[string]string
	all := files(t)
	for _, folder := range []string{"lib/strings/", "strings/"} {
		require.NoError(t, json.Unmarshal([]byte(all[folder+language+".json"]), &texts))
	}
	found, blank := map[string][]string{}, regexp.MustCompile(`\{\w+\}`)
	for key, text := range texts {
		found[key] = slices.Sorted(slices.Values(blank.FindAllString(text, -1)))
	}
	return found
}

// CheckAssets checks that both languages have every string, and that no file names another host.
func CheckAssets(t *testing.T) {
	english := Strings(t, "en")
	assert.Equal(t, english, Strings(t, "zh"))
	use, uses := regexp.MustCompile(`\bt\('([^']+)'`), 0
	host := regexp.MustCompile(`(https?:|["'(])//.*`)
	for path, content := range files(t) {
		// The name of SVG's namespace is never fetched.
		assert.Empty(t, host.FindString(strings.ReplaceAll(content, "http://www.w3.org/2000/svg", "")), path)
		for _, match := range use.FindAllStringSubmatch(content, -1) {
			_, known := english[match[1]]
			assert.True(t, known, "%s uses %s", path, match[1])
			uses++
		}
	}
	assert.NotZero(t, uses)
}
