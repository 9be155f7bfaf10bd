package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMoneyIsExact(t *testing.T) {
	for text, want := range map[string]Money{"0": 0, "0.045": 45_000, "100": 100_000_000, "999999999999.999999": 999_999_999_999_999_999} {
		got, err := ParseMoney(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, text, got.String())
	}
	assert.Equal(t, "-0.5", Money(-500_000).String())
}
