package catalog

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNumberTableAgreesWithAMapWhileItIsRead(t *testing.T) {
	var table numberTable
	table.put("+999999999999999", 4)
	var reader sync.WaitGroup
	reader.Go(func() {
		for range 50_000 {
			assert.EqualValues(t, 4, table.get("+999999999999999"))
		}
	})
	random, want := rand.New(rand.NewPCG(1, 2)), map[string]uint16{}
	for range 50_000 {
		number := fmt.Sprint("+86138", random.IntN(20_000))
		want[number] = uint16(random.IntN(3))
		table.put(number, want[number])
	}
	reader.Wait()
	for number, value := range want {
		require.Equal(t, value, table.get(number))
	}
	assert.Zero(t, table.get("Acme"))
}
