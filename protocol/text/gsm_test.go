package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPack(t *testing.T) {
	for _, c := range []struct {
		septets string
		udhLen  int
		packed  string
	}{
		{"Hello", 0, "\xc8\x32\x9b\xfd\x06"},
		{"Hello", 6, "\x90\x65\x36\xfb\x0d"},
		{"1234567", 0, "\x31\xd9\x8c\x56\xb3\xdd\x1a"},
		{"1234567\x00", 0, "\x31\xd9\x8c\x56\xb3\xdd\x00"},
	} {
		assert.Equal(t, c.packed, string(Pack(nil, []byte(c.septets), c.udhLen)))
	}
}

func TestUnpackReversesPackAtEveryAlignment(t *testing.T) {
	const septets = "\x00\x7fabc\x1b\x65\x00defghijk\x00"
	for udhLen := range 15 {
		for n := range len(septets) + 1 {
			assert.Equal(t, septets[:n], string(Unpack(nil, Pack(nil, []byte(septets[:n]), udhLen), udhLen)))
		}
	}
}

func TestFinalCarriageReturnIsNotTakenForPadding(t *testing.T) {
	assert.Equal(t, "1234567\r\r", string(Unpack(nil, Pack(nil, []byte("1234567\r"), 0), 0)))
	assert.Len(t, Pack(nil, []byte(repeat("a", 159)+"\r"), 0), radioOctets, "a full message has no room to double it")
}
