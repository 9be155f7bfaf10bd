package priority

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestEachLowerClassKeepsAboutATwentieth(t *testing.T) {
	var picker Picker
	var turns [model.ClassCount]int
	for turn := range 2000 {
		class, _ := picker.Next([...]bool{true, true, true})
		require.True(t, turn >= Patience || class == model.OTP)
		turns[class]++
	}
	require.InDeltaSlice(t, []int{1800, 100, 100}, turns[:], 10)
}

func TestNothingIsPickedWhenNothingWaits(t *testing.T) {
	_, ok := new(Picker).Next([model.ClassCount]bool{})
	require.False(t, ok)
}
