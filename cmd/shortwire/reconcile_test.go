package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStatementIsReconciled(t *testing.T) {
	t.Parallel()
	g := serve(t, fickleCarrier(t).Address())
	g.write("march.csv", "Day;Count;Amount\n2001-03-01;40;1,234\n")
	reconciling, differences := []string{"reconcile", "march.csv", "--channel", " mobile "}, filepath.Join(t.TempDir(), "differences.csv")
	g.fails("--decimal comma", reconciling...)
	g.fails("would overwrite", append(reconciling, "--differences", "./march.csv")...)
	assert.Regexp(t, `only theirs +1 +40 +0 +1.234 +0 +1.234`, g.succeeds(append(reconciling, "--decimal", "comma", "--differences", differences)...))
	saved, err := os.ReadFile(differences)
	require.NoError(t, err)
	assert.Contains(t, string(saved), "\nonly_theirs,2001-03-01,2,,,40,0,1.234,0,1.234,CNY,\n")
}
