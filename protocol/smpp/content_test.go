package smpp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

func withAlphabet(a Alphabet) func(*Options) { return func(o *Options) { o.Alphabet = a } }

func withMethod(l LongMessages) func(*Options) { return func(o *Options) { o.LongMessages = l } }

// send returns the submits that carry content over a link.
func send(t testing.TB, content text.Content, changes ...func(*Options)) (frames [][]byte) {
	t.Helper()
	c := client(changes...).(*codec)
	segments, err := text.Split(nil, content, c.options.Text(), 0x1234)
	require.NoError(t, err)
	for _, segment := range segments {
		p := newSubmit()
		p.Message.Segment = segment
		frames = append(frames, encode(t, c, p))
	}
	return frames
}

func TestDefaultAlphabetIsASettingOfTheLink(t *testing.T) {
	for alphabet, want := range map[Alphabet]string{GSM: "\x00\x11\x01", GSMPacked: "\x80\x48\x00", Latin1: "\x40\x5f\xa3"} {
		m, _ := native(t, send(t, text.Content{Body: "@_£"}, withAlphabet(alphabet))[0])
		assert.Equal(t, want, string(m.shortMessage))
		assert.Zero(t, m.dataCoding)
	}
	p := decode(t, server(withAlphabet(Latin1)), build(submitSM, 0, &message{shortMessage: []byte{0xFC}}))
	assert.Equal(t, text.Segment{Coding: text.Latin1, Body: []byte{0xFC}}, p.Message.Segment)
}

func TestSegmentReadAsUTF8CanBeWrittenOnlyOnSuchALink(t *testing.T) {
	p := newSubmit()
	p.Message.Segment = decode(t, server(withAlphabet(UTF8)), build(submitSM, 0, &message{shortMessage: []byte("é")})).Message.Segment
	m, _ := native(t, encode(t, client(withAlphabet(UTF8)), p))
	assert.Equal(t, "é", string(m.shortMessage))
	assert.Zero(t, m.dataCoding)
	_, err := client().Append(nil, p, time.Now())
	assert.ErrorContains(t, err, "data_coding: this link has no value for utf8 content")
}

func TestLongMessageMethods(t *testing.T) {
	long := text.Content{Body: strings.Repeat("a", 200)}
	m, known := native(t, send(t, long)[1])
	assert.Equal(t, "\x05\x00\x03\x34\x02\x02"+long.Body[153:], string(m.shortMessage))
	assert.Equal(t, uint8(esmUDH), m.esmClass)
	assert.Zero(t, known)

	m, known = native(t, send(t, long, withMethod(SAR))[1])
	assert.Equal(t, long.Body[153:], string(m.shortMessage))
	assert.Zero(t, m.esmClass)
	assert.Equal(t, text.Concat{Ref: 0x1234, Total: 2, Index: 2}, known.sar())

	m, known = native(t, send(t, long, withMethod(Payload))[0])
	assert.Empty(t, m.shortMessage)
	assert.Equal(t, long.Body, string(known.payload))
}

func TestFlashCodings(t *testing.T) {
	for body, want := range map[string]uint8{"a": 0xF0, "中": 0x18} {
		m, _ := native(t, send(t, text.Content{Body: body, Marks: text.Marks{Class: text.Flash}})[0])
		assert.Equal(t, want, m.dataCoding)
	}
}

func TestOddContentLosesNothing(t *testing.T) {
	stop := []byte("STOP")
	for name, c := range map[string]struct {
		m    message
		tail tlvs
		want text.Segment
	}{
		"only in the payload":  {message{}, tlv(tagPayload, "STOP"), text.Segment{Body: stop}},
		"in both places":       {message{shortMessage: stop}, tlv(tagPayload, "STOP"), text.Segment{Body: stop}},
		"header kept apart":    {message{esmClass: esmUDH, shortMessage: []byte{5, 0, 3, 9, 2, 1}}, tlv(tagPayload, "STOP"), text.Segment{Concat: text.Concat{Ref: 9, Total: 2, Index: 1}, Body: stop}},
		"UDHI with no header":  {message{esmClass: esmUDH, shortMessage: stop}, nil, text.Segment{Coding: text.Binary, Body: stop}},
		"Japanese coding":      {message{dataCoding: 5, shortMessage: stop}, nil, text.Segment{Coding: text.Binary, Marks: text.Marks{Scheme: 5}, Body: stop}},
		"incomplete SAR":       {message{shortMessage: stop}, tlv(tagSARTotal, "\x02"), text.Segment{Body: stop}},
		"padding at the end":   {message{shortMessage: stop}, tlvs{0}, text.Segment{Body: stop}},
		"flash asked by a TLV": {message{shortMessage: stop}, tlv(tagDestSubunit, "\x01"), text.Segment{Marks: text.Marks{Class: text.Flash}, Body: stop}},
		"ports in TLVs": {
			message{shortMessage: stop}, slices.Concat(tlv(tagSourcePort, "\x23\xf0"), tlv(tagDestinationPort, "\x0b\x84")),
			text.Segment{Header: []byte("\x05\x04\x0b\x84\x23\xf0"), Body: stop},
		},
	} {
		p := decode(t, client(), build(deliverSM, 0, &c.m, c.tail...))
		assert.Equal(t, c.want, p.Message.Segment, name)
		assert.Equal(t, c.want, decode(t, client(), encode(t, server(), p)).Message.Segment, name)
	}
}

func TestRandomContentSurvivesEveryKindOfLink(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		letters := []rune([]string{"abc 123", "a@_{€", "aú£", "中😀\x00"}[random.IntN(4)])
		body := make([]rune, random.IntN(1<<random.IntN(10)))
		for i := range body {
			body[i] = letters[random.IntN(len(letters))]
		}
		want := text.Content{
			Body: string(body), Binary: random.IntN(5) == 0, Header: strings.Repeat("\x04\x02\x10\x20", random.IntN(2)),
			Marks: text.Marks{Class: text.Class(random.IntN(5)), PID: uint8(random.IntN(256))},
		}
		alphabet := withAlphabet(Alphabet(random.IntN(4)))
		var segments []text.Segment
		for _, frame := range send(t, want, alphabet, withMethod(LongMessages(random.IntN(3)))) {
			s := decode(t, server(alphabet), frame).Message.Segment
			require.True(t, s.Concat.Total == 0 || int(s.Concat.Index) == len(segments)+1)
			segments = append(segments, s)
		}
		got, err := text.Join(segments)
		require.NoError(t, err)
		got.Wide = false
		require.Equal(t, want, got)
	}
}
