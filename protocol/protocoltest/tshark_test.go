package protocoltest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDissectTellsSoundFramesFromBroken(t *testing.T) {
	enquireLink := appendWords(nil, 16, 0x15, 0, 7)
	truncatedSubmit := appendWords(nil, 20, 0x04, 0, 8, 0x00010141)
	got := Dissect(t, "smpp", [][]byte{enquireLink, truncatedSubmit}, "smpp.sequence_number")
	assert.Equal(t, Dissection{Values: []string{"7"}}, got[0])
	assert.Contains(t, got[1].Fault, "Malformed")
}
