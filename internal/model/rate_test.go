package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARateIsReadAsWrittenOrRefusedWithTheCause(t *testing.T) {
	var r Rate
	for text, want := range map[string]string{
		"0": "0", "0.5": "0.5", ".25": "0.25", "2.50": "2.5", "010": "10", "1_000": "1000", "0x10": "16", "1e-3": "0.001", "30000000": "30000000",
	} {
		assert.NoError(t, r.UnmarshalText([]byte(text)))
		assert.Equal(t, want, r.String())
	}
	for _, text := range []string{"", "0,5", "1,000", "1/2", "5/s", "NaN", "inf", "0x1p-1", "1.2.3"} {
		assert.ErrorContains(t, r.UnmarshalText([]byte(text)), "like 1000 or 0.5", text)
	}
	for _, text := range []string{"-1", "-0.5", "0.0001", "1e10", "1e999"} {
		assert.ErrorContains(t, r.UnmarshalText([]byte(text)), "from 0.001", text)
	}
}
