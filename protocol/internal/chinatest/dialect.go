package chinatest

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
)

// CheckDialect runs the checks that need no knowledge of one protocol.
func CheckDialect(t *testing.T, d protocol.Dialect) {
	for name, check := range map[string]func(*testing.T, protocol.Dialect){
		"login": checkLogin, "submits round trip": checkSubmits, "replies round trip": checkReplies,
		"receipts round trip": checkReceipts, "ids round trip": checkIDs, "ids across the year's end": checkYearEnd,
		"refusals": checkRefusals, "frame lengths": checkFrameLengths, "nothing is cut short": checkOverlong,
		"truncated requests": checkTruncated, "no allocations": checkAllocations,
	} {
		t.Run(name, func(t *testing.T) { check(t, d) })
	}
}

func checkLogin(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	assert.False(t, server.Verify(""), "before any login")
	sent := Login("ab12")
	login := server.Read(client.Write(sent))
	assert.Equal(t, protocol.Login, login.Kind)
	assert.Equal(t, "ab12", string(login.Login.Name))
	assert.True(t, server.Verify(Secret))
	assert.False(t, server.Verify(Secret+"x"))

	status := d.Status(protocol.Login, protocol.BadCredentials)
	response := client.Read(server.Write(Answer(login, status)))
	assert.Equal(t, []any{protocol.Login, true, sent.Seq, status}, []any{response.Kind, response.Response, response.Seq, response.Status})

	logout := server.Read(client.Write(&protocol.PDU{Kind: protocol.Logout}))
	assert.Equal(t, protocol.Logout, client.Read(server.Write(Answer(logout, 0))).Kind)
}

func checkIDs(t *testing.T, d protocol.Dialect) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		at := Now.Add(time.Duration(random.Int64N(8*365*86400)) * time.Second)
		id := protocol.FirstID(at) | protocol.ID(random.Uint32())
		got, ok := d.ParseID(d.AppendID(nil, id), at.Add(time.Duration(random.IntN(300*24)-12)*time.Hour))
		require.True(t, ok, id)
		require.Equal(t, id, got)
	}
	for _, text := range []string{"", "x", "-1", "0", strings.Repeat("9", 20), strings.Repeat("0", 20), strings.Repeat("9", 30)} {
		_, ok := d.ParseID([]byte(text), Now)
		assert.False(t, ok, text)
	}
}

func checkYearEnd(t *testing.T, d protocol.Dialect) {
	midnight := time.Date(2027, 12, 31, 16, 0, 0, 0, time.UTC)
	for _, given := range []time.Duration{-time.Second, 0, time.Second} {
		for _, read := range []time.Duration{-time.Minute, 0, 72 * time.Hour} {
			id := protocol.FirstID(midnight.Add(given)) | 0xFFFFFFFF
			got, _ := d.ParseID(d.AppendID(nil, id), midnight.Add(read))
			assert.Equal(t, id, got, "given at %v, read at %v", given, read)
		}
	}
}

func checkRefusals(t *testing.T, d protocol.Dialect) {
	for why := protocol.RateExceeded; why <= protocol.CannotReplace; why++ {
		for kind := protocol.Unsupported; kind <= protocol.Notice; kind++ {
			assert.NotZero(t, d.Status(kind, why))
			assert.Equal(t, protocol.Success, d.Classify(kind, 0))
		}
		assert.Equal(t, why.Retryable(), d.Classify(protocol.Submit, d.Status(protocol.Submit, why)) == protocol.Throttle, why)
	}
	for why, want := range map[protocol.Refusal]protocol.Result{
		protocol.BadCredentials: protocol.AccountFatal, protocol.AddressNotAllowed: protocol.AccountFatal,
		protocol.TooManyConnections: protocol.SessionInvalid, protocol.Unavailable: protocol.SessionInvalid,
	} {
		assert.Equal(t, want, d.Classify(protocol.Login, d.Status(protocol.Login, why)), why)
	}
	assert.Equal(t, "250", d.StatusName(protocol.Submit, 250))
}

// CheckClasses asserts what d makes of every code of one octet, in answer to a
// submit. Those not listed must be permanent.
func CheckClasses(t *testing.T, d protocol.Dialect, classes map[protocol.Result][]uint32) {
	t.Helper()
	got := map[protocol.Result][]uint32{}
	for status := uint32(1); status < 256; status++ {
		if result := d.Classify(protocol.Submit, status); result != protocol.Permanent {
			got[result] = append(got[result], status)
		}
	}
	assert.Equal(t, classes, got)
}

func checkFrameLengths(t *testing.T, d protocol.Dialect) {
	length, err := d.FrameLength([]byte{0, 0, 0})
	assert.NoError(t, err)
	assert.Zero(t, length)
	length, err = d.FrameLength(Resize(nil, china.MaxFrame)[:4])
	assert.NoError(t, err)
	assert.Equal(t, china.MaxFrame, length)
	for _, start := range []string{"\x00\x00\x00\x0b", "\x00\x00\x10\x01", "GET "} {
		_, err = d.FrameLength([]byte(start))
		assert.Error(t, err)
	}
}

func checkOverlong(t *testing.T, d protocol.Dialect) {
	client, _ := NewLink(t, d)
	for name, spoil := range map[string]func(*protocol.PDU){
		"sender":        func(p *protocol.PDU) { p.Message.From = make([]byte, 22) },
		"recipient":     func(p *protocol.PDU) { p.Message.To[0] = make([]byte, 33) },
		"no recipients": func(p *protocol.PDU) { p.Message.To = nil },
		"recipients":    func(p *protocol.PDU) { p.Message.To = make([][]byte, 257) },
		"content":       func(p *protocol.PDU) { p.Message.Segment.Body = make([]byte, 2048) },
		"year":          func(p *protocol.PDU) { p.Message.SendAt = Now.AddDate(100, 0, 0) },
		"receipt's id":  func(p *protocol.PDU) { p.Kind, p.ID = protocol.Receipt, []byte("no id") },
		"kind":          func(p *protocol.PDU) { p.Kind = protocol.Query },
	} {
		p := Submit("13800138000")
		spoil(p)
		out, err := client.Append([]byte("kept"), p, Now)
		var fieldErr *protocol.EncodeError
		assert.ErrorAs(t, err, &fieldErr, name)
		assert.Equal(t, "kept", string(out), name)
	}
}

func checkTruncated(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	sent := Submit("13800138000")
	frame := client.Write(sent)
	for length := 20; length < len(frame); length++ {
		var p protocol.PDU
		require.Error(t, server.Decode(Resize(frame, length), &p, Now), length)
		response := client.Read(server.Write(Answer(&p, 1)))
		require.Equal(t, []any{protocol.Submit, sent.Seq, uint32(1)}, []any{response.Kind, response.Seq, response.Status})
	}
}
