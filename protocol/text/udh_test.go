package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUDHRoundTrip(t *testing.T) {
	for udh, want := range map[string]Segment{
		"\x05\x00\x03\xa7\x02\x01":         {Concat: Concat{0xA7, 2, 1}},
		"\x06\x08\x04\xbe\xef\x03\x03":     {Concat: Concat{0xBEEF, 3, 3}},
		"\x06" + ports:                     {Header: []byte(ports)},
		"\x0b\x00\x03\x01\x02\x02" + ports: {Concat: Concat{1, 2, 2}, Header: []byte(ports)},
	} {
		got := coded(GSM, udh+"hi")
		_, err := got.CutUDH([]byte("earlier"))
		require.NoError(t, err)
		want.Body = []byte("hi")
		assert.Equal(t, want, got)
		assert.Equal(t, udh, string(got.AppendUDH(nil)))
	}
}

func TestElementsAroundTheConcatenationAreKept(t *testing.T) {
	s := coded(GSM, "\x0e"+ports+"\x00\x03\x01\x02\x02\x24\x01\x01")
	_, err := s.CutUDH(nil)
	require.NoError(t, err)
	assert.Equal(t, ports+"\x24\x01\x01", string(s.Header))
}

func TestImpossiblePlaceIsIgnored(t *testing.T) {
	for _, place := range []string{"\x01\x01", "\x00\x00", "\x02\x00", "\x02\x03"} {
		s := coded(GSM, "\x05\x00\x03\x09"+place+"hi")
		_, err := s.CutUDH(nil)
		require.NoError(t, err)
		assert.Equal(t, coded(GSM, "hi"), s)
	}
}

func TestBadUDHChangesNothing(t *testing.T) {
	for _, body := range []string{"", "\x05\x00\x03", "\x01\x00hi", "\x03\x00\x03\x01hi"} {
		s := coded(GSM, body)
		_, err := s.CutUDH(nil)
		assert.ErrorIs(t, err, ErrBadUDH)
		assert.Equal(t, coded(GSM, body), s)
	}
}
