package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFlat(t *testing.T) {
	for name, c := range map[string]struct {
		samples []float64
		flat    bool
	}{
		"warming up, then a spike": {[]float64{10, 50, 90, 100, 102, 99, 101, 400, 103}, true},
		"a leak":                   {[]float64{100, 110, 120, 130, 140, 150, 160, 170, 180}, false},
		"a missing metric":         {make([]float64, 9), false},
	} {
		_, _, flat := gauge{slack: 5}.flat(c.samples)
		assert.Equal(t, c.flat, flat, name)
	}
}
