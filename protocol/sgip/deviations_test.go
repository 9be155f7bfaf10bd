package sgip

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/chinatest"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
)

func TestToleratesAResponseThatRepeatsOnlyWord3(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	submit := chinatest.Submit("13000130000")
	response := server.Write(chinatest.Answer(server.Read(client.Write(submit)), 0))
	assert.Equal(t, submit.Seq, client.Read(chinatest.Patch(response, 8, strings.Repeat("\x00", 8))).Seq)
}

func TestToleratesWord2ThatIsNoDate(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	frame := client.Write(chinatest.Submit("13000130000"))
	assert.Equal(t, 1120203225.0, chinatest.Fields(t, Dialect, frame)["SequenceNumber"].([]any)[1], "ours is a date")
	frame = chinatest.Patch(frame, 12, "\xff\xff\xff\xff")
	assert.Equal(t, frame[8:20], server.Write(chinatest.Answer(server.Read(frame), 0))[8:20])
}

func TestToleratesNodeIDZero(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	submit := server.Read(chinatest.Patch(protocoltest.Frame(t, file, "submit_ascii"), 8, "\x00\x00\x00\x00"))
	assert.Equal(t, "00000000001120203225", string(submit.ID[:20]))
}

func TestToleratesRequestsBothWaysAndAnyLoginType(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	bind := client.Write(chinatest.Login("sp"))
	assert.Equal(t, protocol.Receipt, client.Read(protocoltest.Frame(t, file, "report_delivered")).Kind)
	assert.Equal(t, protocol.Reply, client.Read(protocoltest.Frame(t, file, "deliver_mo_ucs2")).Kind)
	server.Read(chinatest.Patch(bind, 20, "\x00"))
	assert.True(t, server.Verify(chinatest.Secret))
}

func TestToleratesNumbersWithout86(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect)
	receipt := client.Read(chinatest.Patch(protocoltest.Frame(t, file, "report_delivered"), 33, "13000130000\x00\x00"))
	assert.Equal(t, "+8613000130000", string(receipt.Message.To[0]))
	assert.Equal(t, []any{"8613000130000"}, chinatest.Fields(t, Dialect, client.Write(chinatest.Submit("13000130000")))["UserNumber"])
}

func TestToleratesAReserveThatIsNotEmpty(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect)
	for reserve, want := range map[string][]any{
		"EXPIRED": {protocol.Expired, "EXPIRED"}, "MK:0012": {protocol.Undeliverable, "MK:0012"},
		"DELIVRD": {protocol.Undeliverable, "UNDELIV"}, "\x01\xff": {protocol.Undeliverable, "UNDELIV"},
	} {
		report := client.Read(chinatest.Patch(protocoltest.Frame(t, file, "report_failed"), 56, reserve)).Report
		assert.Equal(t, want, []any{report.State, string(report.Word)})
	}
}

func TestToleratesEmptyFeeAndServiceFields(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	submit := server.Read(chinatest.Patch(protocoltest.Frame(t, file, "submit_ascii"), 84, strings.Repeat("\x00", 28))).Message
	assert.Empty(t, submit.Service)
	assert.Equal(t, "Your code is 123456", string(submit.Segment.Body))
}

func TestToleratesSMPPsHeaderBit(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	reply := client.Read(chinatest.Patch(protocoltest.Frame(t, file, "deliver_mo_long_part"), 63, "\x40"))
	assert.NotZero(t, reply.Message.Segment.Concat)
	assert.Equal(t, 1.0, chinatest.Fields(t, Dialect, server.Write(reply))["TP_udhi"])
}

func TestToleratesFramesOver2048AndSendsNone(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	frame := client.Write(chinatest.Submit("13000130000"))
	frame = slices.Insert(chinatest.Patch(frame, 62, "\x64"), 63, slices.Repeat(frame[63:84], 99)...)
	submit := server.Read(chinatest.Resize(frame, len(frame)))
	assert.Len(t, submit.Message.To, 100)
	_, err := client.Append(nil, submit, chinatest.Now)
	assert.ErrorContains(t, err, "2048")
}

func TestToleratesVendorKeepalivesAndSendsNone(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	keepalive := server.Read(chinatest.Patch(chinatest.Resize(nil, 20), 6, "\x20\x01"))
	assert.Equal(t, protocol.Unsupported, keepalive.Kind)
	assert.Equal(t, "\x80\x00\x20\x01", string(server.Write(chinatest.Answer(keepalive, 7))[4:8]))
	assert.False(t, client.Traits().Probes)
	_, err := client.Append(nil, &protocol.PDU{Kind: protocol.Probe}, chinatest.Now)
	assert.Error(t, err)
}
