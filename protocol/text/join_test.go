package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func coded(coding Coding, body string) Segment { return Segment{Coding: coding, Body: []byte(body)} }

func TestJoin(t *testing.T) {
	for want, segments := range map[Content][]Segment{
		{Body: "@_£"}:                    {coded(GSM, "\x00\x11\x01")},
		{Body: "a€"}:                     {coded(GSM, "a\x1b"), coded(GSM, "\x65")},
		{Body: "😀", Wide: true}:          {coded(UCS2, "\xd8\x3d"), coded(UCS2, "\xde\x00")},
		{Body: "中"}:                      {coded(GB18030, "\xd6"), coded(GB18030, "\xd0")},
		{Body: "okдаü", Wide: true}:      {coded(GSM, "ok"), coded(UCS2, "\x04\x34\x04\x30"), coded(Latin1, "\xfc")},
		{Body: "дש"}:                     {coded(Cyrillic, "\xd4"), coded(Hebrew, "\xf9")},
		{Body: "\xff\x00", Binary: true}: {coded(Binary, "\xff\x00")},
	} {
		got, err := Join(segments)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestUnreadableTextIsKeptAsBinary(t *testing.T) {
	for name, bad := range map[string]Segment{
		"eighth bit in GSM":   coded(GSM, "\xfc"),
		"dangling escape":     coded(GSM, "a\x1b"),
		"unknown escape":      coded(GSM, "\x1ba"),
		"eighth bit in ASCII": coded(ASCII, "\x80"),
		"odd UCS-2":           coded(UCS2, "\x00a\x00"),
		"lone surrogate":      coded(UCS2, "\xd8\x3d\x00a"),
		"half a GBK pair":     coded(GB18030, "\xd6"),
		"hole in Hebrew":      coded(Hebrew, "\xc0"),
		"binary after text":   coded(Binary, "x"),
	} {
		got, err := Join([]Segment{coded(Latin1, "ok"), bad})
		assert.ErrorContains(t, err, bad.Coding.String(), name)
		assert.Equal(t, Content{Body: "ok" + string(bad.Body), Binary: true}, got, name)
	}
}

func TestJoinAndCloneShareNoMemory(t *testing.T) {
	s := Segment{Header: []byte(ports), Body: []byte("abc")}
	clone := s.Clone()
	joined, err := Join([]Segment{s})
	require.NoError(t, err)
	clear(s.Header)
	clear(s.Body)
	assert.Equal(t, Content{Header: ports, Body: "abc"}, joined)
	assert.Equal(t, Segment{Header: []byte(ports), Body: []byte("abc")}, clone)
}

func FuzzJoin(f *testing.F) {
	f.Add([]byte("\x05\x00\x03\x01\x02\x01\xd8\x3d"), uint8(UCS2))
	f.Add([]byte("\x00\x1b\x65"), uint8(GSM))
	f.Fuzz(func(t *testing.T, data []byte, coding uint8) {
		s := Segment{Coding: Coding(coding % uint8(len(codingNames))), Body: data}
		_, _ = s.CutUDH(nil)
		c, _ := Join([]Segment{s})
		if c.Binary {
			require.Equal(t, string(s.Body), c.Body)
			return
		}
		require.True(t, utf8.ValidString(c.Body))
		require.LessOrEqual(t, strings.Count(c.Body, "?"), strings.Count(string(s.Body), "?"))
	})
}
