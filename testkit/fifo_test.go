package testkit

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFifoKeepsOrderAndPoppedRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var f fifo
	var pushed, popped [][]byte
	for i := range 5000 {
		pushed = append(pushed, bytes.Repeat([]byte{byte(i)}, random.IntN(600)))
		f.push(pushed[i])
		for f.length > 0 && random.IntN(2) == 0 {
			popped = append(popped, f.pop())
		}
	}
	for f.length > 0 {
		popped = append(popped, f.pop())
	}
	require.Equal(t, pushed, popped)
}
