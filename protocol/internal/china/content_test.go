package china

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestFormatOf(t *testing.T) {
	for _, c := range []struct {
		segment text.Segment
		format  uint8
		ok      bool
	}{
		{text.Segment{Coding: text.ASCII}, 0, true},
		{text.Segment{Coding: text.Binary}, 4, true},
		{text.Segment{Coding: text.UCS2, Marks: text.Marks{Class: text.Flash}}, 0x18, true},
		{text.Segment{Coding: text.GB18030}, 15, true},
		{text.Segment{Coding: text.GB18030, Marks: text.Marks{Class: text.Flash}}, 15, false},
		{text.Segment{Coding: text.GSM, Body: []byte("Same in both")}, 0, true},
		{text.Segment{Coding: text.GSM, Body: []byte("a\x00b")}, 0, false},
		{text.Segment{Coding: text.Latin1}, 0, false},
	} {
		format, ok := formatOf(&c.segment)
		assert.Equal(t, []any{c.format, c.ok}, []any{format, ok}, c.segment)
	}
}

func TestOverrunningHeaderIsRefused(t *testing.T) {
	framer := Framer{Format: &Format{Names: Names{Content: "Body"}}}
	content := Content{UDHI: 1, Bytes: []byte{9, 0, 3}}
	assert.ErrorContains(t, framer.ReadContent(&content, new(protocol.PDU)), "Body: ")
}

func TestChoices(t *testing.T) {
	var hash AccountHash
	var coding WideCoding
	assert.NoError(t, hash.UnmarshalText([]byte("unpadded")))
	assert.NoError(t, coding.UnmarshalText([]byte("gb18030")))
	assert.Equal(t, []any{Unpadded, text.GB18030}, []any{hash, coding.Profile().Wide})
	assert.EqualError(t, coding.UnmarshalText([]byte("gbk")), `"gbk" is neither ucs2 nor gb18030`)
}
