package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPartsWithElementsOfTheirOwnKeepThem(t *testing.T) {
	const sim, bold = "\x70\x00", "\x0a\x03\x00\x02\x10"
	for name, c := range map[string]struct {
		coding     Coding
		sent, want []piece
	}{
		"short binary parts":   {Binary, []piece{{"", "a"}, {"", "b"}}, []piece{{"", "a"}, {"", "b"}}},
		"text without any":     {GSM, []piece{{"", "a"}, {"", "b"}}, []piece{{"", "ab"}}},
		"a later part in bold": {GSM, []piece{{"", "a\x1b\x65"}, {bold, "bc"}}, []piece{{"", "a\x1b\x65"}, {bold, "bc"}}},
		"a part that is too long": {
			Binary, []piece{{sim, repeat("a", 200)}, {"", "b"}}, []piece{{sim, repeat("a", 132)}, {"", repeat("a", 68) + "b"}},
		},
	} {
		var sent []Segment
		for _, p := range c.sent {
			sent = append(sent, Segment{Coding: c.coding, Header: []byte(p.header), Body: []byte(p.body)})
		}
		content, err := Join(sent)
		require.NoError(t, err)
		segments, err := Split(nil, content, Standard, 1)
		require.NoError(t, err)
		var got []piece
		for _, s := range segments {
			got = append(got, piece{string(s.Header), string(s.Body)})
		}
		_, parts := Count(content, Standard)
		assert.Equal(t, c.want, got, name)
		assert.Len(t, got, parts, name)
	}
}
