package chinatest

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const rounds = 200

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomMobile(random *rand.Rand) []byte { return fmt.Appendf(nil, "+861%010d", random.IntN(1e10)) }

func randomSegment(t *testing.T, random *rand.Rand, profile text.Profile) text.Segment {
	profile.Wide = pick(random, text.UCS2, text.GB18030)
	segments, err := text.Split(nil, text.Content{
		Body:   strings.Repeat(pick(random, "a@$[", "验证码", "é😀"), 1+random.IntN(pick(random, 10, 100))),
		Binary: random.IntN(5) == 0,
		Header: pick(random, "", "", "\x05\x04\x0b\x84\x23\xf0"),
		Marks:  text.Marks{Class: pick(random, text.NoClass, text.NoClass, text.Flash, text.Class2), PID: pick[uint8](random, 0, 0x41)},
	}, profile, uint16(random.Uint32()))
	require.NoError(t, err)
	return pick(random, segments...)
}

func checkSubmits(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	random, ids := rand.New(rand.NewPCG(3, 4)), protocol.NewIDSource(1)
	for range rounds {
		sent := &protocol.PDU{Kind: protocol.Submit, Message: protocol.Message{
			From: fmt.Appendf(nil, "1069%d", random.Uint32()), Service: []byte("NOTICE"),
			Segment: randomSegment(t, random, d.NewOptions().Text()),
			Receipt: pick(random, protocol.Always, protocol.NoReceipt), Priority: uint8(random.IntN(4)),
			ValidUntil: pick(random, time.Time{}, Now.Add(time.Duration(random.IntN(1e7))*time.Second)),
			SendAt:     pick(random, time.Time{}, Now.Add(time.Hour)),
		}}
		for range 1 + random.IntN(pick(random, 1, 80)) {
			sent.Message.To = append(sent.Message.To, randomMobile(random))
		}
		got := server.Read(client.Write(sent))
		require.Empty(t, got.Message.Service, "only the link has a say in it")
		got.Message.Service = sent.Message.Service
		require.Equal(t, sent.Message, got.Message)
		require.Equal(t, sent.ID, got.ID)

		answer := Answer(got, 0)
		if !d.Traits().SenderIDs {
			answer.ID = d.AppendID(nil, ids.Next(Now, 1))
		}
		response := client.Read(server.Write(answer))
		require.Equal(t, []any{sent.Seq, answer.ID}, []any{response.Seq, response.ID})
	}
}

func checkReplies(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	random := rand.New(rand.NewPCG(5, 6))
	for range rounds {
		sent := &protocol.PDU{Kind: protocol.Reply, Message: protocol.Message{
			From: randomMobile(random), To: [][]byte{[]byte("10690001012")},
			Segment: randomSegment(t, random, d.NewOptions().Text()),
		}}
		got := client.Read(server.Write(sent))
		require.Equal(t, protocol.Reply, got.Kind)
		require.Empty(t, got.Message.Service)
		got.Message.Service, got.Message.Extras = nil, nil // SMGP adds when it was received.
		require.Equal(t, sent.Message, got.Message)
		require.Equal(t, sent.Seq, server.Read(client.Write(Answer(got, 0))).Seq)
	}
}

func checkReceipts(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	for state := protocol.Enroute; state <= protocol.Unknown; state++ {
		sent := Receipt(d, protocol.Report{State: state, Word: []byte("FAR TOO LONG")})
		got := client.Read(server.Write(sent))
		assert.Equal(t, []any{protocol.Receipt, sent.ID, sent.Message.To}, []any{got.Kind, got.ID, got.Message.To})
		assert.Equal(t, state.Final(), got.Report.State.Final(), state)
		assert.Equal(t, state == protocol.Delivered, got.Report.State == protocol.Delivered, state)
	}
}

// CheckWords asserts that a protocol whose reports have words and times keeps them.
func CheckWords(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	submitted, done := Now.Truncate(time.Minute).Add(-time.Hour), Now.Truncate(time.Minute)
	for _, c := range []struct {
		state      protocol.State
		word, want string
	}{
		{protocol.Expired, "", "EXPIRED"}, {protocol.Undeliverable, "MB:0066", "MB:0066"},
		{protocol.Rejected, "REJECTED", "REJECTD"}, {protocol.Accepted, "ACKED", "ACCEPTD"},
	} {
		sent := Receipt(d, protocol.Report{State: c.state, Word: []byte(c.word), Submitted: submitted})
		got := client.Read(server.Write(sent))
		assert.Equal(t, []any{c.state, c.want}, []any{got.Report.State, string(got.Report.Word)})
		assert.Equal(t, []any{submitted, done, sent.Message.From}, []any{got.Report.Submitted, got.Report.Done, got.Message.From})
	}
}

// CheckTotals asserts that a day's counts can be asked for and given.
func CheckTotals(t *testing.T, d protocol.Dialect) {
	client, server := NewLink(t, d)
	want := protocol.DayTotals{Day: []byte("20261120"), Service: []byte("0123456789")}
	request := server.Read(client.Write(&protocol.PDU{Kind: protocol.Totals, Totals: want}))
	assert.Equal(t, want, request.Totals)
	answer := Answer(request, 0)
	answer.Totals.Messages, answer.Totals.Missed, want.Messages, want.Missed = 12, 3, 12, 3
	assert.Equal(t, want, client.Read(server.Write(answer)).Totals)
}

// exchange returns a function that takes one message through its four PDUs.
func exchange(t testing.TB, d protocol.Dialect) func() {
	client, server := NewLink(t, d)
	submit, receipt := Submit("+8613800138000", "13800138001"), Receipt(d, protocol.Report{State: protocol.Delivered})
	submit.Message.ValidUntil, submit.Message.Segment.Concat = Now, text.Concat{Ref: 1, Total: 2, Index: 1}
	var buf, id []byte
	var got, answer protocol.PDU
	pass := func(from, to End, p *protocol.PDU) {
		var err error
		if buf, err = from.Append(buf[:0], p, Now); err == nil {
			err = to.Decode(buf, &got, Now)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	ask := func(from, to End, request *protocol.PDU) {
		request.Scratch = request.Scratch[:0]
		from.Stamp(request, Now)
		pass(from, to, request)
		answer.Answer(got.Request(), 0)
		id = d.AppendID(id[:0], protocol.FirstID(Now))
		answer.ID = id
		pass(to, from, &answer)
	}
	return func() {
		ask(client, server, submit)
		ask(server, client, receipt)
	}
}

func checkAllocations(t *testing.T, d protocol.Dialect) {
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes a sync.Pool drop things at random")
	}
	assert.Zero(t, testing.AllocsPerRun(20, exchange(t, d)))
}

// Benchmark encodes and decodes a submit, a receipt and their responses.
func Benchmark(b *testing.B, d protocol.Dialect) {
	run := exchange(b, d)
	b.ReportAllocs()
	for b.Loop() {
		run()
	}
}
