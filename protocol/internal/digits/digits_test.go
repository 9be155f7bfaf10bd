package digits

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAppendKeepsTheLastDigits(t *testing.T) {
	assert.Equal(t, "x007", string(Append([]byte("x"), 7, 3)))
	assert.Equal(t, "12345", string(Append(nil, 3010012345, 5)))
}

func TestParse(t *testing.T) {
	n, ok := Parse([]byte("18446744073709551615"))
	assert.True(t, ok)
	assert.Equal(t, uint64(math.MaxUint64), n)
	for _, text := range []string{"", "1a", "+1", " 1", "18446744073709551616", "100000000000000000000"} {
		_, ok := Parse([]byte(text))
		assert.False(t, ok, text)
	}
}
