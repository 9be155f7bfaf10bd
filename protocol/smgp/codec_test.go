package smgp

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/chinatest"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const file = "smgp.jsonl"

var loginTime = time.Date(2026, 2, 28, 16, 0, 0, 0, time.UTC)

func TestVectors(t *testing.T)      { chinatest.CheckVectors(t, Dialect, format, file) }
func TestDialect(t *testing.T)      { chinatest.CheckDialect(t, Dialect) }
func TestWords(t *testing.T)        { chinatest.CheckWords(t, Dialect) }
func TestTotals(t *testing.T)       { chinatest.CheckTotals(t, Dialect) }
func FuzzDecode(f *testing.F)       { chinatest.Fuzz(f, Dialect) }
func BenchmarkMessage(b *testing.B) { chinatest.Benchmark(b, Dialect) }

func TestAuthenticatorsMatchTheVectors(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	server.Read(protocoltest.Frame(t, file, "login_short_account"))
	assert.True(t, server.Verify(chinatest.Secret))

	login := chinatest.Login("10690001")
	login.Seq = 1
	frame, err := client.Append(nil, login, loginTime)
	assert.NoError(t, err)
	assert.Equal(t, protocoltest.Frame(t, file, "login"), frame)
	answer := chinatest.Answer(server.Read(frame), 0)
	answer.Login.Password = []byte(chinatest.Secret)
	assert.Equal(t, protocoltest.Frame(t, file, "login_resp_ok"), server.Write(answer))
}

func TestLoginModes(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	for mode, number := range map[protocol.Mode]float64{protocol.Transmitter: 0, protocol.Receiver: 1, protocol.Transceiver: 2} {
		login := chinatest.Login("sp")
		login.Login.Mode = mode
		frame := client.Write(login)
		assert.Equal(t, number, chinatest.Fields(t, Dialect, frame)["LoginMode"])
		assert.Equal(t, mode, server.Read(frame).Login.Mode)
		server.Refuses(chinatest.Patch(frame, 36, "\x03"), "LoginMode")
	}
}

func TestSubmitsMatchTheVectors(t *testing.T) {
	options := defaultOptions()
	options.ServiceID = "NOTICE"
	client, server := chinatest.NewEnd(t, Dialect, protocol.Client, options), chinatest.NewEnd(t, Dialect, protocol.Server, nil)
	for _, name := range []string{"submit_ascii", "submit_ucs2", "submit_gb18030_four_byte", "submit_multi_recipient", "submit_long_minimal_tlvs"} {
		frame := protocoltest.Frame(t, file, name)
		assert.Equal(t, frame[12:], client.Write(server.Read(frame))[12:], name)
	}
}

func TestReportMatchesTheVectorButForItsText(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	want := protocoltest.Frame(t, file, "deliver_report_delivrd")
	receipt := client.Read(want)
	assert.Equal(t, want[8:22], client.Write(chinatest.Answer(receipt, 0))[8:22], "the response repeats the outer id")
	got := server.Write(receipt)
	assert.Len(t, got, len(want))
	assert.Equal(t, want[38:81+102], got[38:81+102])
}

func TestARunOfIDsCountsUpInDecimal(t *testing.T) {
	for _, low := range []protocol.ID{0, 14<<16 | 0xFF00, 0xFFFFFF00} {
		first := protocol.FirstID(chinatest.Now) | low
		base, last := string(Dialect.AppendID(nil, first)), string(Dialect.AppendID(nil, first+255))
		counter, err := strconv.Atoi(base[14:])
		assert.NoError(t, err)
		assert.Regexp(t, `^\d{6}11202032\d{6}$`, base)
		assert.Equal(t, base[:14]+strconv.Itoa(1e6 + counter + 255)[1:], last)
	}
}

func TestClasses(t *testing.T) {
	chinatest.CheckClasses(t, Dialect, map[protocol.Result][]uint32{
		protocol.Throttle: {1, 74}, protocol.SessionInvalid: {2, 11}, protocol.Retry: {12}, protocol.Reroute: {39, 58},
		protocol.AccountFatal: {20, 21, 22, 43, 49, 69, 73, 75, 76},
	})
}

func TestOptions(t *testing.T) {
	options := &Options{
		CompanyCode: "1234", ProductID: "P", FeeUserType: 3, ChargeNumber: "18900189000", FeeType: "01", FeeCode: "10", FixedFee: "500",
		TLVs: []TLV{{Tag: 0x1400, Text: "ab"}, {Tag: 0x1401, Hex: "00ff"}},
	}
	submit := chinatest.Submit("1")
	submit.Message.Segment.Marks = text.Marks{PID: 0x41}
	frame := chinatest.NewEnd(t, Dialect, protocol.Client, options).Write(submit)
	assert.Subset(t, chinatest.Fields(t, Dialect, frame), map[string]any{"ChargeTermID": "18900189000", "FeeType": "01", "FeeCode": "10", "FixedFee": "500"})
	assert.Equal(t, "\x00\x01\x00\x01\x41"+"\x00\x04\x00\x01\x03"+"\x00\x10\x00\x081234\x00\x00\x00\x00"+
		"\x00\x12\x00\x15P"+string(make([]byte, 20))+"\x14\x00\x00\x02ab"+"\x14\x01\x00\x02\x00\xff", string(frame[166:]))
	for key, bad := range map[string]TLV{
		"tlvs[0].tag: 0": {}, "tlvs[0].tag: 2": {Tag: tagUDHI}, "tlvs[0].hex: ": {Tag: 99, Hex: "f"},
		"tlvs[0]: ": {Tag: 99, Hex: "ff", Text: "x"}, "tlvs: ": {Tag: 99, Text: string(make([]byte, 1<<16))},
	} {
		assert.ErrorContains(t, (&Options{TLVs: []TLV{bad}}).Validate(), key)
	}
}
