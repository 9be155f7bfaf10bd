package cmpp

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/chinatest"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const file2, file3 = "cmpp2.jsonl", "cmpp3.jsonl"

func TestVectors2(t *testing.T)     { chinatest.CheckVectors(t, Dialect2, format2, file2) }
func TestVectors3(t *testing.T)     { chinatest.CheckVectors(t, Dialect3, format3, file3) }
func TestDialect2(t *testing.T)     { chinatest.CheckDialect(t, Dialect2) }
func TestDialect3(t *testing.T)     { chinatest.CheckDialect(t, Dialect3) }
func TestWords(t *testing.T)        { chinatest.CheckWords(t, Dialect3) }
func TestTotals(t *testing.T)       { chinatest.CheckTotals(t, Dialect3) }
func FuzzDecode2(f *testing.F)      { chinatest.Fuzz(f, Dialect2) }
func FuzzDecode3(f *testing.F)      { chinatest.Fuzz(f, Dialect3) }
func BenchmarkMessage(b *testing.B) { chinatest.Benchmark(b, Dialect3) }

func TestOpenVersionDescribesBoth(t *testing.T) {
	for _, vector := range append(protocoltest.Vectors(t, file2), protocoltest.Vectors(t, file3)...) {
		chinatest.CheckFields(t, Dialect, vector)
	}
}

func TestListenerFollowsTheFirstConnect(t *testing.T) {
	for _, c := range []struct {
		client, other protocol.Dialect
		response      int
	}{{Dialect2, Dialect3, 30}, {Dialect3, Dialect2, 33}} {
		client, server := chinatest.NewEnd(t, c.client, protocol.Client, nil), chinatest.NewEnd(t, Dialect, protocol.Server, nil)
		login := server.Read(client.Write(chinatest.Login("900001")))
		assert.Len(t, server.Write(chinatest.Answer(login, 0)), c.response)
		other := chinatest.NewEnd(t, c.other, protocol.Client, nil)
		server.Read(other.Write(chinatest.Login("900001")))
		assert.Equal(t, "+8613800138000", string(server.Read(client.Write(chinatest.Submit("13800138000"))).Message.To[0]))
		assert.Error(t, server.Decode(other.Write(chinatest.Submit("13800138000")), new(protocol.PDU), chinatest.Now))
	}
}

func TestAuthenticatorsMatchTheVectors(t *testing.T) {
	for file, d := range map[string]protocol.Dialect{file2: Dialect2, file3: Dialect3} {
		client, server := chinatest.NewLink(t, d)
		login := chinatest.Login("900001")
		login.Seq = 1
		frame, err := client.Append(nil, login, time.Date(2026, 3, 5, 1, 8, 7, 0, time.UTC))
		assert.NoError(t, err)
		assert.Equal(t, protocoltest.Frame(t, file, "connect"), frame)
		answer := chinatest.Answer(server.Read(frame), 0)
		answer.Login.Password = []byte(chinatest.Secret)
		assert.Equal(t, protocoltest.Frame(t, file, "connect_resp_ok"), server.Write(answer))
		answer.Status = Dialect.Status(protocol.Login, protocol.BadCredentials)
		assert.Equal(t, protocoltest.Frame(t, file, "connect_resp_auth_failed")[12:], server.Write(answer)[12:])
	}
}

func TestSubmitMatchesTheVectors(t *testing.T) {
	for file, d := range map[string]protocol.Dialect{file2: Dialect2, file3: Dialect3} {
		options := defaultOptions()
		options.ServiceID = "NOTICE"
		client := chinatest.NewEnd(t, d, protocol.Client, options)
		client.Write(chinatest.Login("900001"))
		submit := chinatest.Submit("+8613800138000")
		submit.Message.Priority = 3
		assert.Equal(t, protocoltest.Frame(t, file, "submit_ascii")[12:], client.Write(submit)[12:])
	}
}

func TestDeliverRespRepeatsTheOuterID(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect3)
	frame := protocoltest.Frame(t, file3, "deliver_report_failed")
	receipt := client.Read(frame)
	assert.Equal(t, []string{"MB:0066", "0066"}, []string{string(receipt.Report.Word), string(receipt.Report.Error)})
	assert.Equal(t, frame[8:20], client.Write(chinatest.Answer(receipt, 0))[8:20])
}

func TestCancel(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect2)
	request := server.Read(client.Write(&protocol.PDU{Kind: protocol.Cancel, ID: []byte("18446744073709551615")}))
	assert.Equal(t, "18446744073709551615", string(request.ID))
	response := client.Read(server.Write(chinatest.Answer(request, Dialect.Status(protocol.Cancel, protocol.TooLate))))
	assert.Equal(t, []any{protocol.Cancel, uint32(1)}, []any{response.Kind, response.Status})
}

func TestBillingRecordsAndUnknownCommandsAreNotMessages(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect2)
	frame := client.Write(chinatest.Submit("13800138000"))
	server.Refuses(chinatest.Patch(frame, 22, "\x02"), "Registered_Delivery")
	forward := server.Read(chinatest.Patch(frame, 7, "\x09"))
	assert.Equal(t, protocol.Unsupported, forward.Kind)
	assert.Empty(t, server.Write(chinatest.Answer(forward, 1)))
}

func TestIDLayout(t *testing.T) {
	id := protocol.FirstID(chinatest.Now) | 0x34fdfffe
	assert.Equal(t, msgID(0xba52064034fdfffe), newMsgID(id))
	_, ok := Dialect.ParseID([]byte("13425800316276572158"), chinatest.Now)
	assert.False(t, ok, "a gateway code above 16 bits is not ours")
}

func TestClasses(t *testing.T) {
	classes := map[protocol.Result][]uint32{
		protocol.SessionInvalid: {2}, protocol.Retry: {3}, protocol.AccountFatal: {7}, protocol.Throttle: {8},
	}
	chinatest.CheckClasses(t, Dialect2, classes)
	classes[protocol.Reroute], classes[protocol.AccountFatal] = []uint32{9}, []uint32{7, 11}
	chinatest.CheckClasses(t, Dialect3, classes)
}

func TestOptions(t *testing.T) {
	options := &Options{CompanyCode: "123456", FeeUserType: 3, FeeTerminalID: "13900139000", FeeType: "02", FeeCode: "10"}
	fields := chinatest.Fields(t, Dialect3, chinatest.NewEnd(t, Dialect3, protocol.Client, options).Write(chinatest.Submit("1")))
	assert.Subset(t, fields, map[string]any{
		"Msg_src": "123456", "Fee_UserType": 3.0, "Fee_terminal_Id": "13900139000", "FeeType": "02", "FeeCode": "10",
	})
	assert.Equal(t, text.Profile{Narrow: text.ASCII, NarrowAlone: 159, NarrowPart: 153, Wide: text.UCS2}, options.Text())
	options.ShortASCII, options.WideCoding = true, china.GB18030
	assert.Equal(t, text.Profile{Narrow: text.ASCII, NarrowAlone: 140, NarrowPart: 134, Wide: text.GB18030}, options.Text())
	for key, bad := range map[string]Options{
		"service_id": {ServiceID: "通知"}, "company_code": {CompanyCode: "1234567"},
		"fee_user_type": {FeeUserType: 4}, "fee_code": {FeeCode: "1.5"},
	} {
		assert.Regexp(t, "^"+key+": ", bad.Validate())
	}
	assert.Error(t, new(Version).UnmarshalText([]byte("2.1")))
}

func TestTsharkReadsOurFrames(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect3)
	long, reply := chinatest.Submit("+8613800138000", "+8613800138001"), chinatest.Submit("1069")
	long.Message.Segment = text.Segment{Coding: text.UCS2, Concat: text.Concat{Ref: 9, Total: 2, Index: 1}, Body: []byte("\x4f\x60")}
	long.Message.ValidUntil, reply.Kind = chinatest.Now, protocol.Reply
	var frames [][]byte
	for _, request := range []*protocol.PDU{
		chinatest.Login("900001"), long, chinatest.Receipt(Dialect3, protocol.Report{State: protocol.Delivered}),
		reply, {Kind: protocol.Probe}, {Kind: protocol.Logout},
	} {
		frame := client.Write(request)
		frames = append(frames, frame, server.Write(chinatest.Answer(server.Read(frame), 0)))
	}
	values := protocoltest.Tshark(t, "cmpp", frames, "cmpp.connect.Source_Addr", "cmpp.Dest_terminal_Id", "cmpp.deliver.Report.Status")
	assert.Equal(t, []string{"900001", "", ""}, values[0])
	assert.Equal(t, []string{"", "13800138000,13800138001", ""}, values[2])
	assert.Equal(t, []string{"", "13800138000", "DELIVRD"}, values[4])
}
