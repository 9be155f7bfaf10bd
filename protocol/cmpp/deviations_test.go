package cmpp

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/chinatest"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func client3(t *testing.T) chinatest.End { return chinatest.NewEnd(t, Dialect3, protocol.Client, nil) }

func TestToleratesPaddedAndUnpaddedAccountHash(t *testing.T) {
	for name, hash := range map[string]china.AccountHash{
		"connect_short_account_padded": china.Padded, "quirk_connect_short_account_unpadded": china.Unpadded,
	} {
		frame := protocoltest.Frame(t, file3, name)
		server := chinatest.NewEnd(t, Dialect, protocol.Server, nil)
		server.Read(frame)
		assert.True(t, server.Verify(chinatest.Secret), name)

		stamp := uint32(chinatest.Fields(t, Dialect, frame)["Timestamp"].(float64))
		at, _ := beijing.Stamp(stamp).Before(chinatest.Now)
		sent, err := chinatest.NewEnd(t, Dialect3, protocol.Client, &Options{AccountHash: hash}).Append(nil, chinatest.Login("ab12"), at)
		assert.NoError(t, err)
		assert.Equal(t, frame[12:], sent[12:], name)
	}
}

func TestToleratesStatusHashedAsFourBytes(t *testing.T) {
	client := chinatest.NewEnd(t, Dialect2, protocol.Client, &Options{CheckServer: true})
	_, err := client.Append(nil, chinatest.Login("900001"), time.Date(2026, 3, 5, 1, 8, 7, 0, time.UTC))
	assert.NoError(t, err)
	client.Read(protocoltest.Frame(t, file2, "quirk_connect_resp_status_hashed_as_4_bytes"))
	frame := protocoltest.Frame(t, file2, "connect_resp_ok")
	client.Read(frame)
	wrong := chinatest.Patch(frame, 13, "wrong")
	client.Refuses(wrong, "AuthenticatorISMG")
	assert.Zero(t, client3(t).Read(wrong).Status, "unchecked by default")
}

func TestToleratesConnectRespInTheOtherLayout(t *testing.T) {
	for file, d := range map[string]protocol.Dialect{file2: Dialect3, file3: Dialect2} {
		client, _ := chinatest.NewLink(t, d)
		assert.EqualValues(t, 3, client.Read(protocoltest.Frame(t, file, "connect_resp_auth_failed")).Status)
	}
}

func TestToleratesAVersionByteThatLies(t *testing.T) {
	client, server := chinatest.NewEnd(t, Dialect2, protocol.Client, nil), chinatest.NewEnd(t, Dialect, protocol.Server, nil)
	login := server.Read(chinatest.Patch(client.Write(chinatest.Login("900001")), 34, "\x30"))
	options := defaultOptions()
	assert.NoError(t, options.Version.UnmarshalText([]byte("2.0")))
	server.SetOptions(options)
	assert.Len(t, server.Write(chinatest.Answer(login, 0)), 30)
	assert.Len(t, server.Read(client.Write(chinatest.Submit("13800138000"))).Message.To, 1)
}

func TestToleratesTheOtherVersionsReport(t *testing.T) {
	short := client3(t).Read(protocoltest.Frame(t, file3, "quirk_deliver_report_60_bytes"))
	frame := protocoltest.Frame(t, file2, "deliver_report_delivrd")
	const lengthAt, sequenceAt = 76, 77 + 56
	frame = chinatest.Resize(slices.Insert(chinatest.Patch(frame, lengthAt, "\x47"), sequenceAt, make([]byte, 11)...), len(frame)+11)
	long := chinatest.NewEnd(t, Dialect2, protocol.Client, nil).Read(frame)
	for _, receipt := range []*protocol.PDU{short, long} {
		assert.Equal(t, []string{"13425800316276572158", "+8613800138000"}, []string{string(receipt.ID), string(receipt.Message.To[0])})
	}
}

func TestToleratesAShortLinkID(t *testing.T) {
	frame := protocoltest.Frame(t, file3, "deliver_mo_ucs2")
	for _, missing := range []int{12, 20} {
		want := client3(t).Read(frame).Message
		if missing == linkIDWidth {
			want.Extras = nil
		}
		assert.Equal(t, want, client3(t).Read(chinatest.Resize(frame, len(frame)-missing)).Message)
	}
}

func TestToleratesActiveTestRespWithoutItsByte(t *testing.T) {
	frame := chinatest.Resize(protocoltest.Frame(t, file3, "active_test_resp"), 12)
	assert.Equal(t, protocol.Probe, client3(t).Read(frame).Kind)
	assert.Equal(t, "ACTIVE_TEST_RESP", chinatest.Fields(t, Dialect3, frame)["pdu"])
}

func TestToleratesSMPPsHeaderBit(t *testing.T) {
	reply := client3(t).Read(protocoltest.Frame(t, file3, "quirk_deliver_mo_udhi_0x40"))
	assert.Equal(t, text.Concat{Ref: 42, Total: 2, Index: 2}, reply.Message.Segment.Concat)
	assert.Equal(t, 1.0, chinatest.Fields(t, Dialect3, client3(t).Write(reply))["TP_udhi"])
}

func TestToleratesPartsOnDifferentConnections(t *testing.T) {
	second := client3(t).Read(protocoltest.Frame(t, file3, "submit_long_part2")).Message.Segment
	first := client3(t).Read(protocoltest.Frame(t, file3, "submit_long_part1")).Message.Segment
	assert.Equal(t, []text.Concat{{Ref: 68, Total: 2, Index: 1}, {Ref: 68, Total: 2, Index: 2}}, []text.Concat{first.Concat, second.Concat})
}

func TestToleratesAWideCancelRespInVersion2(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect2)
	assert.EqualValues(t, 1, client.Read(protocoltest.Frame(t, file3, "cancel_resp_failed")).Status)
}

func TestToleratesGSMCodingBytes(t *testing.T) {
	const formatAt = 53
	frame := protocoltest.Frame(t, file3, "deliver_mo_ucs2")
	for format, want := range map[string][]any{
		"\x18": {text.UCS2, text.Flash}, "\xf5": {text.Binary, text.Class1}, "\xf6": {text.Binary, text.Class2}, "\xf0": {text.ASCII, text.Flash},
	} {
		segment := client3(t).Read(chinatest.Patch(frame, formatAt, format)).Message.Segment
		assert.Equal(t, want, []any{segment.Coding, segment.Marks.Class})
	}
}

func TestToleratesVendorWordsDummyTimesAndPrefixes(t *testing.T) {
	const statAt = 89 + 8
	frame := chinatest.Patch(protocoltest.Frame(t, file3, "deliver_report_delivrd"), statAt, "BLK\x00\x00\x00\x000000000000yymmddhhmm8613800138000")
	receipt := client3(t).Read(frame)
	assert.Equal(t, protocol.Report{State: protocol.Undeliverable, Word: []byte("BLK")}, receipt.Report)
	assert.Equal(t, "+8613800138000", string(receipt.Message.To[0]))
}

func TestToleratesPaddingWithSpaces(t *testing.T) {
	frame := chinatest.Patch(protocoltest.Frame(t, file3, "deliver_mo_ucs2"), 20, "1069                 NOTICE    ")
	reply := client3(t).Read(frame).Message
	assert.Equal(t, []string{"1069", "NOTICE"}, []string{string(reply.To[0]), string(reply.Service)})
}

func TestToleratesFlowControl(t *testing.T) {
	response := client3(t).Read(protocoltest.Frame(t, file3, "submit_resp_flow_control"))
	assert.Equal(t, protocol.Throttle, Dialect3.Classify(protocol.Submit, response.Status))
}

func TestToleratesALowFrameLimit(t *testing.T) {
	submit := chinatest.Submit(slices.Repeat([]string{"13800138000"}, 94)...)
	submit.Message.Segment.Body = make([]byte, 159)
	assert.LessOrEqual(t, len(client3(t).Write(submit)), 3335)
}
