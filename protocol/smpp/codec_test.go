package smpp

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

var now = time.Date(2026, 3, 14, 15, 9, 0, 0, time.UTC)

func newCodec(role protocol.Role, changes ...func(*Options)) protocol.Codec {
	options := newOptions()
	for _, change := range changes {
		change(options)
	}
	return Dialect.NewCodec(role, options, nil)
}

func client(changes ...func(*Options)) protocol.Codec { return newCodec(protocol.Client, changes...) }
func server(changes ...func(*Options)) protocol.Codec { return newCodec(protocol.Server, changes...) }

func encode(t testing.TB, c protocol.Codec, p *protocol.PDU) []byte {
	t.Helper()
	frame, err := c.Append(nil, p, now)
	require.NoError(t, err)
	return frame
}

func decode(t testing.TB, c protocol.Codec, frame []byte) *protocol.PDU {
	t.Helper()
	var p protocol.PDU
	require.NoError(t, c.Decode(frame, &p, now))
	return &p
}

func answer(request *protocol.PDU, status uint32) *protocol.PDU {
	var p protocol.PDU
	p.Answer(request.Request(), status)
	return &p
}

// build makes a frame as a peer might, with sequence number 41.
func build(command, status uint32, b body, tail ...byte) []byte {
	w := wire.Writer(nil)
	(&header{0, command, status, 41}).layout(&w)
	if b != nil {
		b.layout(&w)
	}
	frame := append(w.Bytes(), tail...)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)))
	return frame
}

func tlv(tag uint16, value string) (t tlvs) {
	t.add(tag, []byte(value)...)
	return t
}

// native reads back a submit_sm or deliver_sm.
func native(t testing.TB, frame []byte) (m message, known knownTLVs) {
	t.Helper()
	w := wire.Reader(frame[headerLen:])
	m.layout(&w)
	require.NoError(t, w.Err())
	require.True(t, known.read(w.Bytes()))
	return m, known
}

func addresses(list ...string) (to []protocol.Address) {
	for _, a := range list {
		to = append(to, protocol.Address(a))
	}
	return to
}

func newSubmit() *protocol.PDU {
	return &protocol.PDU{Kind: protocol.Submit, Seq: 1, Message: protocol.Message{
		From: []byte("Acme"), To: addresses("+447700900123"), Receipt: protocol.Always,
		Segment: text.Segment{Body: []byte("Your code is 123456")}, ValidUntil: now.Add(time.Hour),
	}}
}

func newReceipt() *protocol.PDU {
	return &protocol.PDU{
		Kind: protocol.Receipt, Seq: 2, ID: []byte("69b57a0c00100001"),
		Message: protocol.Message{From: []byte("Acme"), To: addresses("+447700900123")},
		Report:  protocol.Report{State: protocol.Delivered, Submitted: now.Add(-time.Minute), Done: now},
	}
}

func TestSequenceWrapsToOne(t *testing.T) {
	c := client().(*codec)
	c.sequence = maxSequence - 1
	var p protocol.PDU
	for _, want := range []uint32{maxSequence, 1, 2} {
		c.Stamp(&p, now)
		assert.Equal(t, want, p.Seq)
	}
}

func TestRefusalParsesWithAnyBody(t *testing.T) {
	for _, command := range []uint32{submitSM, bindTransceiver, submitMulti, querySM} {
		for _, body := range []string{"", "\x00", "00000000\x00", "junk"} {
			p := decode(t, client(), build(command|responseBit, 0x22, nil, []byte(body)...))
			assert.Equal(t, uint32(0x22), p.Status)
			assert.Empty(t, p.ID)
		}
	}
}

func TestResponseIDMayLackItsZero(t *testing.T) {
	assert.Equal(t, "A1", string(decode(t, client(), build(submitSM|responseBit, 0, nil, 'A', '1')).ID))
}

func TestWhatIsNotServedGetsGenericNack(t *testing.T) {
	for _, command := range []uint32{0x111, 0} {
		p := decode(t, server(), build(command, 0, nil, 1, 2, 3))
		require.Equal(t, protocol.Unsupported, p.Kind)
		assert.Equal(t, build(genericNack, 3, nil), encode(t, server(), answer(p, Dialect.Status(p.Kind, protocol.BadCommand))))
	}
	nack := &protocol.PDU{Kind: protocol.Nack, Response: true, Seq: 41, Status: Dialect.Status(protocol.Nack, protocol.Malformed)}
	assert.Equal(t, build(genericNack, 2, nil), encode(t, server(), nack))
	assert.Equal(t, nack, decode(t, client(), build(genericNack, 2, nil)))
}

func TestNoticesAreAnsweredOnlyWhereSMPPHasAResponse(t *testing.T) {
	for _, c := range []struct{ request, response []byte }{
		{build(alertNotification, 0, new(alert)), nil},
		{build(outbind, 0, new(invitation)), nil},
	} {
		p := decode(t, client(), c.request)
		assert.Equal(t, protocol.Notice, p.Kind)
		assert.Equal(t, c.response, encode(t, client(), answer(p, 0)))
	}
}

func TestMalformedSubmitIsAnsweredWithItsFault(t *testing.T) {
	for status, frame := range map[uint32][]byte{
		0x01: build(submitSM, 0, nil, 0, 1, 1, '4'),
		0x61: build(submitSM, 0, &message{schedule: []byte("tomorrow")}),
		0x62: build(submitSM, 0, &message{validity: []byte("260231000000000+")}),
		0xC0: build(submitSM, 0, new(message), 0x04, 0x24, 0, 9, 'x'),
		0x33: build(submitMulti, 0, new(multiMessage)),
		0x44: build(submitMulti, 0, &multiMessage{recipients: []recipient{{flag: toList}}}),
	} {
		var p protocol.PDU
		require.Error(t, server().Decode(frame, &p, now))
		response := encode(t, server(), answer(&p, Dialect.Status(p.Kind, protocol.Malformed)))
		assert.Equal(t, build(binary.BigEndian.Uint32(frame[4:])|responseBit, status, nil), response)
	}
}

func TestAppendFailsRatherThanCut(t *testing.T) {
	for field, spoil := range map[string]func(*protocol.PDU){
		"source_addr":          func(p *protocol.PDU) { p.Message.From = []byte("123456789012345678901") },
		"destination_addr":     func(p *protocol.PDU) { p.Message.To = nil },
		"number_of_dests":      func(p *protocol.PDU) { p.Message.To = make([]protocol.Address, 255) },
		"short_message":        func(p *protocol.PDU) { p.Message.Segment.Body = make([]byte, 1<<16) },
		"data_coding":          func(p *protocol.PDU) { p.Message.Segment.Coding = text.GB18030 },
		"command_id":           func(p *protocol.PDU) { p.Kind = protocol.Totals },
		"message_id":           func(p *protocol.PDU) { p.Kind = protocol.Cancel },
		"receipted_message_id": func(p *protocol.PDU) { p.Kind, p.ID = protocol.Receipt, []byte("1 stat:DELIVRD") },
	} {
		p := newSubmit()
		spoil(p)
		out, err := client().Append([]byte("kept"), p, now)
		var failure *protocol.EncodeError
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, field, failure.Field)
		assert.Equal(t, "kept", string(out))
	}
}

type step struct {
	name string
	run  func()
}

// hotPath is every call that one message costs.
func hotPath(t testing.TB) (steps []step) {
	submitted := answer(newSubmit(), 0)
	submitted.ID = newReceipt().ID
	for i, p := range []*protocol.PDU{newSubmit(), submitted, newReceipt(), answer(newReceipt(), 0)} {
		name := []string{"submit", "submit response", "receipt", "receipt response"}[i]
		from, to := client(), server()
		if i == 1 || i == 2 {
			from, to = to, from
		}
		frame, into := encode(t, from, p), new(protocol.PDU)
		steps = append(steps,
			step{"append " + name, func() { _, _ = from.Append(frame[:0], p, now) }},
			step{"decode " + name, func() { _ = to.Decode(frame, into, now) }})
	}
	return steps
}

func TestHotPathDoesNotAllocate(t *testing.T) {
	for _, s := range hotPath(t) {
		assert.Zero(t, testing.AllocsPerRun(20, s.run), s.name)
	}
}

func BenchmarkHotPath(b *testing.B) {
	for _, s := range hotPath(b) {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				s.run()
			}
		})
	}
}
