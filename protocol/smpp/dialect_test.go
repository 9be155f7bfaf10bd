package smpp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestFramingFollowsTheLengthAlone(t *testing.T) {
	probe := build(enquireLink, 0, nil)
	for buf, want := range map[string]int{string(slices.Concat(probe, probe)): 16, "\x00\x00\x00": 0, "\x00\x01\x11\x70": 70_000} {
		length, err := Dialect.FrameLength([]byte(buf))
		require.NoError(t, err)
		assert.Equal(t, want, length)
	}
}

func TestImpossibleLengthHintsAtItsCause(t *testing.T) {
	for start, hint := range map[string]string{
		"HTTP": "HTTP", "GET /": "HTTP", "\x16\x03\x01\x02": "TLS", "PROX": "PROXY",
		"\x00\x00\x00\x0c": "another protocol", "\x00\x01\x11\x71": "70001",
	} {
		_, err := Dialect.FrameLength([]byte(start))
		assert.ErrorContains(t, err, hint)
	}
}

func TestIDsReadBack(t *testing.T) {
	id, ok := Dialect.ParseID(Dialect.AppendID(nil, 0x69b57a0c00100001), now)
	assert.True(t, ok)
	assert.Equal(t, protocol.ID(0x69b57a0c00100001), id)
	for _, bad := range []string{"", "1A2B3C4D", "69b57a0c0010000g"} {
		_, ok := Dialect.ParseID([]byte(bad), now)
		assert.False(t, ok, bad)
	}
}

// everyFrame returns each kind of PDU that we encode.
func everyFrame(t testing.TB) [][]byte {
	long := text.Content{Body: strings.Repeat("a€", 90)}
	frames := slices.Concat(
		send(t, long), send(t, long, withMethod(SAR)), send(t, long, withMethod(Payload)), send(t, long, withAlphabet(GSMPacked)),
		send(t, text.Content{Body: "中😀", Marks: text.Marks{Class: text.Flash}}),
		send(t, text.Content{Body: "\xff\x00", Binary: true, Header: "\x04\x02\x10\x20"}),
		send(t, text.Content{}, func(o *Options) { o.TLVs = []TLV{{Tag: 0x1400, Text: "x"}} }),
	)
	as := func(kind protocol.Kind) *protocol.PDU {
		p := newSubmit()
		p.Kind, p.ID = kind, []byte("A1")
		return p
	}
	multi, failed := newSubmit(), newReceipt()
	multi.Message.To, failed.Report.Error = addresses("+447700900123", "60123"), []byte("011")
	requests := []*protocol.PDU{
		newLogin(protocol.Transceiver), newLogin(protocol.Transmitter), newLogin(protocol.Receiver), newSubmit(), multi,
		failed, as(protocol.Reply), as(protocol.Query), as(protocol.Cancel), as(protocol.Probe), as(protocol.Logout),
	}
	answered := [][]byte{build(dataSM, 0, new(dataMessage)), build(0x111, 0, nil)}
	for _, p := range requests {
		frame := encode(t, client(), p)
		frames, answered = append(frames, frame), append(answered, frame)
	}
	for _, frame := range answered {
		request := decode(t, server(), frame)
		accepted := answer(request, 0)
		accepted.ID, accepted.Report = failed.ID, failed.Report
		accepted.Refused = []protocol.RefusedRecipient{{To: []byte("60123"), Status: 0x0B}}
		frames = append(frames, encode(t, server(), accepted), encode(t, server(), answer(request, 0x08)))
	}
	return frames
}

func TestTsharkReadsEveryPDUAsWeDo(t *testing.T) {
	frames := everyFrame(t)
	for i, got := range protocoltest.Tshark(t, "smpp", frames, "smpp.command_id", "smpp.source_addr", "smpp.message_id") {
		fields, err := Dialect.Describe(frames[i])
		require.NoError(t, err)
		var ours struct {
			Command uint32 `json:"command_id"`
			Source  string `json:"source_addr"`
			ID      string `json:"message_id"`
		}
		require.NoError(t, json.Unmarshal(fields.JSON(), &ours))
		assert.Equal(t, []string{fmt.Sprintf("0x%08x", ours.Command), ours.Source, ours.ID}, got)
	}
}

func FuzzDecode(f *testing.F) {
	for i, frame := range everyFrame(f) {
		f.Add(frame, uint8(i))
	}
	f.Fuzz(func(t *testing.T, frame []byte, link uint8) {
		if fields, _ := Dialect.Describe(frame); !json.Valid(fields.JSON()) {
			t.Fatalf("the description is not JSON: %s", fields.JSON())
		}
		c := newCodec(protocol.Role(link&1), withAlphabet(Alphabet(link>>1&3)))
		var p protocol.PDU
		err := c.Decode(frame, &p, now)
		if !p.Response {
			encode(t, c, answer(&p, Dialect.Status(p.Kind, protocol.Malformed)))
		}
		if err != nil {
			return
		}
		// What we accept and can send on, we can read again.
		if again, err := c.Append(nil, &p, now); err == nil && len(again) > 0 {
			require.Equal(t, p.Seq, decode(t, c, again).Seq)
		}
	})
}
