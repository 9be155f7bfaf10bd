package smgp

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/chinatest"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// rawID holds a zero, a space and something like a label.
const rawID = "\x00 stat:\xff\xab\x01"

func readReport(t *testing.T, afterID string) *protocol.PDU {
	t.Helper()
	const lengthAt = 80
	client, server := chinatest.NewLink(t, Dialect)
	content := "id:" + rawID + afterID
	head := server.Write(chinatest.Receipt(Dialect, protocol.Report{}))[:lengthAt]
	frame := slices.Concat(head, []byte{byte(len(content))}, []byte(content))
	return client.Read(chinatest.Resize(frame, len(frame)+reserveWidth))
}

func withTLVs(t *testing.T, tlvs string) []byte {
	frame := slices.Concat(protocoltest.Frame(t, file, "submit_ascii"), []byte(tlvs))
	return chinatest.Resize(frame, len(frame))
}

func TestToleratesOtherReportLabels(t *testing.T) {
	want := readReport(t, " sub:001 dlvrd:001 submit date:2611202032 done date:2611202033 stat:UNDELIV err:005 text:").Report
	assert.NotZero(t, want.Submitted)
	for _, report := range []string{
		" sub:001 dlvrd:001 Submit date:2611202032 done_date:2611202033 Stat:UNDELIV Err:005 Text:",
		" sub:001 dlvrd:001 Submit_Date:2611202032 Done_Date:2611202033 stat:UNDELIV err:005 txt:",
	} {
		assert.Equal(t, want, readReport(t, report).Report)
	}
}

func TestToleratesShiftedAndShortReports(t *testing.T) {
	for _, report := range []string{"sub:001 dlvrd:001 stat:DELIVRD err:000 text:", "stat:DELIVRDerr:000", " stat:DELIVRD"} {
		assert.Equal(t, protocol.Delivered, readReport(t, report).Report.State, report)
	}
}

func TestToleratesAnyReportText(t *testing.T) {
	for _, quoted := range []string{"no digits", "\xd1\xe9\xd6\xa4", "\x4f\x60\x00\x3a", "stat:DELIVRD err:7"} {
		report := readReport(t, " stat:EXPIRED text:"+quoted).Report
		assert.Equal(t, protocol.Report{State: protocol.Expired, Word: []byte("EXPIRED")}, report)
	}
}

func TestToleratesIDsThatAreNotDecimal(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect)
	id := client.Read(chinatest.Patch(protocoltest.Frame(t, file, "submit_resp_ok"), 12, rawID)).ID
	assert.Equal(t, "0020737461743affab01", string(id))
	assert.Equal(t, id, readReport(t, " stat:DELIVRD").ID)
}

func TestToleratesStatusHashedAsOneByte(t *testing.T) {
	client := chinatest.NewEnd(t, Dialect, protocol.Client, &Options{CheckServer: true})
	_, err := client.Append(nil, chinatest.Login("10690001"), loginTime)
	assert.NoError(t, err)
	client.Read(protocoltest.Frame(t, file, "quirk_login_resp_status_hashed_as_1_byte"))
	frame := protocoltest.Frame(t, file, "login_resp_ok")
	client.Read(frame)
	client.Refuses(chinatest.Patch(frame, 16, "wrong"), "AuthenticatorServer")
}

func TestToleratesCMPPsLoginCodes(t *testing.T) {
	for _, status := range []uint32{2, 3, 5} {
		assert.Equal(t, protocol.SessionInvalid, Dialect.Classify(protocol.Login, status))
	}
}

func TestToleratesActiveTestRespWithAnExtraByte(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect)
	assert.Equal(t, protocol.Probe, client.Read(chinatest.Resize(protocoltest.Frame(t, file, "active_test_resp"), 13)).Kind)
}

func TestToleratesTerminatedStringTLVs(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	assert.EqualValues(t, 0x41, server.Read(withTLVs(t, "\x00\x12\x00\x02P\x00"+"\x00\x01\x00\x01\x41")).Message.Segment.Marks.PID)
}

func TestToleratesZeroAndUnknownTLVs(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	want := server.Read(withTLVs(t, "")).Message
	want.Extras = &protocol.Extras{Family: family, TLVs: "\x7f\x00\x00\x02ab"}
	assert.Equal(t, want, server.Read(withTLVs(t, "\x00\x02\x00\x01\x00"+"\x7f\x00\x00\x02ab"+"\x00\x01\x00\x00")).Message)
	server.Refuses(withTLVs(t, "\x7f\x00\x00\x03ab"), "value")
}

func TestToleratesSMPPsHeaderBit(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	frame := protocoltest.Frame(t, file, "deliver_mo_long_part")
	reply := client.Read(chinatest.Patch(frame, len(frame)-1, "\x40"))
	assert.NotEqual(t, text.Concat{}, reply.Message.Segment.Concat)
	assert.Equal(t, frame[38:], server.Write(reply)[38:])
}

func TestRefusesVersion13(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	login := server.Refuses(chinatest.Patch(protocoltest.Frame(t, file, "login"), 41, "\x13"), "ClientVersion")
	assert.Equal(t, protocol.Login, login.Kind)
}

func TestToleratesExitSentAsActiveTest(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	probe := server.Read(chinatest.Patch(protocoltest.Frame(t, file, "exit"), 7, "\x04"))
	assert.Equal(t, "Active_Test_Resp", chinatest.Fields(t, Dialect, server.Write(chinatest.Answer(probe, 0)))["pdu"])
}
