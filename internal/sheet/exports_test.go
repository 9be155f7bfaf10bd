package sheet

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAListWithNoHeaderKeepsAFirstRowThatIsBad(t *testing.T) {
	for _, first := range []string{"NaN", "n/a", "#N/A", "NULL", "inf", "13800138000.0", `"13,800,138,000"`} {
		_, rows, err := readAll(saved(t, first+"\n13800138001\n"), Options{})
		require.NoError(t, err, first)
		require.Len(t, rows, 2, first)
	}
}

func TestAListWhoseNumbersAreAllFormattedAsAmountsIsStillFound(t *testing.T) {
	for _, list := range []string{"13800138000.0\n13800138001.0\n", "\"13,800,138,000\"\n\"13,800,138,001\"\n"} {
		_, rows, err := readAll(saved(t, list), Options{})
		require.NoError(t, err, list)
		require.Len(t, rows, 2, list)
	}
}

func TestNoBreakSpacesInAnAmountBecomeSpaces(t *testing.T) {
	_, rows, err := readAll(saved(t, "phone;amount\n13800138000;1\u202f234,50\u00a0€\n"), Options{})
	require.NoError(t, err)
	require.Equal(t, "1 234,50 €", rows[0].Cell(1))
}
