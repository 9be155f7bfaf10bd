package dialects

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryNameFindsItsDialect(t *testing.T) {
	assert.ElementsMatch(t, []string{"smpp", "cmpp", "cmpp2", "cmpp3", "sgip", "smgp"}, Names())
	for _, want := range All() {
		got, _ := ByName(want.Name())
		assert.Equal(t, want, got)
		assert.NoError(t, got.NewOptions().Validate())
	}
	_, ok := ByName("emi")
	assert.False(t, ok)
}
