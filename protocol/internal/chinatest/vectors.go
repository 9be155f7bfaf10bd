package chinatest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
)

// CheckVectors asserts that every vector in a file is framed, described and
// decoded, and that all but the quirks are written back byte for byte.
func CheckVectors(t *testing.T, d protocol.Dialect, format *china.Format, file string) {
	for _, vector := range protocoltest.Vectors(t, file) {
		t.Run(vector.Name, func(t *testing.T) {
			length, err := d.FrameLength(vector.Frame)
			require.NoError(t, err)
			require.Equal(t, len(vector.Frame), length)
			CheckFields(t, d, vector)
			NewEnd(t, d, protocol.Server, nil).Read(vector.Frame)
			if !strings.HasPrefix(vector.Name, "quirk_") {
				assert.Equal(t, vector.Frame, Rewrite(t, format, vector.Frame))
			}
		})
	}
}

// Rewrite reads a frame into its protocol's own structure and writes that.
func Rewrite(t testing.TB, format *china.Format, frame []byte) []byte {
	t.Helper()
	header, body, err := format.Parse(frame, nil)
	require.NoError(t, err)
	framer := china.Framer{Format: format}
	framer.Begin(nil)
	written, err := framer.Finish(header, body)
	require.NoError(t, err)
	return written
}

// CheckFields asserts that d describes a vector with the vector's fields.
func CheckFields(t *testing.T, d protocol.Dialect, vector protocoltest.Vector) {
	t.Helper()
	want, got := parseObject(t, vector.Fields), Fields(t, d, vector.Frame)
	// These two are given to the reader, and are not in the frame.
	delete(want, "secret")
	delete(want, "request_authenticator")
	if _, listed := want["msg_id_parts"]; !listed {
		delete(got, "msg_id_parts") // The vectors spell out only some ids.
	}
	assert.Equal(t, want, got, vector.Name)
}

// Fields returns d's description of a frame, as encoding/json reads it.
func Fields(t testing.TB, d protocol.Dialect, frame []byte) map[string]any {
	t.Helper()
	fields, err := d.Describe(frame)
	require.NoError(t, err)
	return parseObject(t, fields.JSON())
}

func parseObject(t testing.TB, data []byte) (object map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal(data, &object))
	return object
}

// Fuzz feeds d's decoder frames that begin as our own. Whatever it makes of one,
// a request can be answered, and a message that it accepts can be described.
func Fuzz(f *testing.F, d protocol.Dialect) {
	client, server := NewLink(f, d)
	long := Submit("+8613800138000", "+447700900123")
	long.Message.Segment.Concat.Total, long.Message.Segment.Concat.Index, long.Message.ValidUntil = 2, 1, Now
	reply := Submit("1069")
	reply.Kind = protocol.Reply
	for _, p := range []*protocol.PDU{Login("900001"), long, reply, Receipt(d, protocol.Report{State: protocol.Expired})} {
		frame := client.Write(p)
		f.Add(frame)
		f.Add(server.Write(Answer(server.Read(frame), 0)))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		end, p := NewEnd(t, d, protocol.Server, nil), new(protocol.PDU)
		err := end.Decode(frame, p, Now)
		fields, describeErr := d.Describe(frame)
		require.True(t, json.Valid(fields.JSON()))
		if err == nil && !p.Response && len(p.Message.To) > 0 {
			require.NoError(t, describeErr)
		}
		if !p.Response {
			end.Write(Answer(p, d.Status(p.Kind, protocol.Malformed)))
		}
	})
}
