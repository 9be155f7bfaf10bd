// Package tests checks the repository as a whole. Its folders test running nodes.
package tests

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/shortwire-sms/shortwire/"

// layers lists the folders from the top. A package may import its own layer and those below.
var layers = [][]string{
	{"cmd"},
	{"internal/lab"},
	{"internal/tests"},
	{"internal/cli"},
	{"internal/node"},
	{"internal/web"},
	{"actors", "cluster"},
	{"internal/core", "internal/migration"},
	{"internal/policy"},
	{"internal/engine"},
	{"internal/store"},
	{"config"},
	{"internal/edge"},
	{"internal/pdudump", "internal/priority", "internal/sheet", "internal/telemetry", "internal/transport"},
	{"internal/model", "internal/suppliers"},
	{"protocol", "testkit"},
	{"docs", "internal/pause", "internal/tagged"},
}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(folders []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return within(pkg, folder) })
	})
}

// servesTests covers internal/tests, and helpers such as storetest that stand beside what they test.
func servesTests(pkg string) bool {
	return within(pkg, "internal/tests") || strings.HasSuffix(pkg, "test")
}

// objection says why one package must not import another, or returns "".
func objection(from, to string) string {
	switch {
	case servesTests(from):
		return ""
	case within(from, "cmd") && !servesTests(to), within(from, "internal/lab") && !within(to, "cmd"):
		return ""
	case within(to, "internal/lab"):
		return "only cmd and tests may import internal/lab"
	case servesTests(to):
		return "only tests and internal/lab may import a helper for tests"
	case layerOf(to) < layerOf(from):
		return "imports must point down"
	}
	return ""
}

// Imports of _test.go files are free, since a test may use what stands above its subject.
func TestImportsPointDown(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.Dir}}{{"\t"}}{{.ImportPath}} {{join .Imports " "}}`, module+"...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(out), module+"internal/model ")
	for line := range strings.Lines(string(out)) {
		dir, paths, _ := strings.Cut(line, "\t")
		// Reading the folder makes go test drop its cached result when a file there changes.
		_, err := os.ReadDir(dir)
		require.NoError(t, err)

		imports := strings.Fields(paths)
		from := strings.TrimPrefix(imports[0], module)
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer; add its folder to layers", from)
		}
		for _, path := range imports[1:] {
			if to, ours := strings.CutPrefix(path, module); ours && objection(from, to) != "" {
				t.Errorf("%s imports %s: %s", from, to, objection(from, to))
			}
			if within(from, "internal/model") && strings.Contains(path, "yaml") {
				t.Errorf("%s imports %s: YAML belongs in config", from, path)
			}
		}
	}
}

func TestWrongImportsAreRecognised(t *testing.T) {
	for _, pair := range [][2]string{
		{"internal/model/message", "config"},
		{"internal/store/pgstore", "cluster"},
		{"internal/node", "internal/lab/child"},
		{"internal/engine/committer", "internal/store/storetest"},
		{"internal/lab/demo", "cmd/shortwire"},
	} {
		assert.NotEmpty(t, objection(pair[0], pair[1]), pair)
	}
}
