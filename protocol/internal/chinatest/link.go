// Package chinatest holds the checks that CMPP, SGIP and SMGP must all pass.
package chinatest

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Now is 20:32:25 on 20 November 2026 in Beijing, the vectors' moment.
var Now = time.Date(2026, 11, 20, 12, 32, 25, 0, time.UTC)

// Secret is the vectors' password.
const Secret = "s3cret-Key"

// End is one end of a link.
type End struct {
	protocol.Codec
	t testing.TB
}

// NewEnd returns a codec with these options, or with the defaults for nil.
func NewEnd(t testing.TB, d protocol.Dialect, role protocol.Role, options protocol.Options) End {
	t.Helper()
	if options == nil {
		options = d.NewOptions()
	}
	require.NoError(t, options.Validate())
	return End{d.NewCodec(role, options, protocol.NewIDSource(7+uint16(role))), t}
}

// NewLink returns both ends at their defaults.
func NewLink(t testing.TB, d protocol.Dialect) (client, server End) {
	t.Helper()
	return NewEnd(t, d, protocol.Client, nil), NewEnd(t, d, protocol.Server, nil)
}

// Write returns p's frame, stamping it first if it is a request.
func (e End) Write(p *protocol.PDU) []byte {
	e.t.Helper()
	if !p.Response {
		e.Stamp(p, Now)
	}
	frame, err := e.Append(nil, p, Now)
	require.NoError(e.t, err)
	return frame
}

// Read decodes a frame that must be sound.
func (e End) Read(frame []byte) *protocol.PDU {
	e.t.Helper()
	p := new(protocol.PDU)
	require.NoError(e.t, e.Decode(frame, p, Now))
	return p
}

// Refuses asserts that decoding a frame fails at a field, and returns what was read.
func (e End) Refuses(frame []byte, field string) *protocol.PDU {
	e.t.Helper()
	p := new(protocol.PDU)
	require.ErrorContains(e.t, e.Decode(frame, p, Now), field+": ")
	return p
}

// Answer returns the response to a request.
func Answer(request *protocol.PDU, status uint32) *protocol.PDU {
	p := new(protocol.PDU)
	p.Answer(request.Request(), status)
	return p
}

// Login returns a login with the vectors' password.
func Login(name string) *protocol.PDU {
	return &protocol.PDU{Kind: protocol.Login, Login: protocol.Credentials{Name: []byte(name), Password: []byte(Secret)}}
}

// Submit returns the vectors' ASCII message to some recipients.
func Submit(to ...string) *protocol.PDU {
	p := &protocol.PDU{Kind: protocol.Submit, Message: protocol.Message{
		From: []byte("106900010123"), Receipt: protocol.Always,
		Segment: text.Segment{Coding: text.ASCII, Body: []byte("Your code is 123456")},
	}}
	for _, number := range to {
		p.Message.To = append(p.Message.To, []byte(number))
	}
	return p
}

// Receipt returns a receipt for a submit of d's.
func Receipt(d protocol.Dialect, report protocol.Report) *protocol.PDU {
	p := Submit("+8613800138000")
	p.Kind, p.ID, p.Report = protocol.Receipt, d.AppendID(nil, protocol.FirstID(Now)+0x12345678), report
	return p
}

// Patch returns frame with the bytes at an offset replaced.
func Patch(frame []byte, at int, with string) []byte {
	patched := slices.Clone(frame)
	copy(patched[at:], with)
	return patched
}

// Resize returns frame cut, or filled with zeros, to a length that its header states.
func Resize(frame []byte, length int) []byte {
	resized := make([]byte, length)
	copy(resized, frame)
	binary.BigEndian.PutUint32(resized, uint32(length))
	return resized
}
