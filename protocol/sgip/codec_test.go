package sgip

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/chinatest"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
)

const file = "sgip.jsonl"

func TestVectors(t *testing.T)      { chinatest.CheckVectors(t, Dialect, format, file) }
func TestDialect(t *testing.T)      { chinatest.CheckDialect(t, Dialect) }
func FuzzDecode(f *testing.F)       { chinatest.Fuzz(f, Dialect) }
func BenchmarkMessage(b *testing.B) { chinatest.Benchmark(b, Dialect) }

func TestSubmitMatchesTheVector(t *testing.T) {
	options := defaultOptions()
	options.NodeID, options.ServiceID = 3010012345, "NOTICE"
	submit := chinatest.Submit("+8613000130000")
	submit.Message.Priority = 1
	got, want := chinatest.NewEnd(t, Dialect, protocol.Client, options).Write(submit), protocoltest.Frame(t, file, "submit_ascii")
	assert.Equal(t, want, chinatest.Patch(got, 16, string(want[16:20])), "but for the counter")
	assert.Equal(t, "301001234511202032250007340032", string(submit.ID))
}

func TestConnectionsNeverShareASequenceNumber(t *testing.T) {
	ids, seen := protocol.NewIDSource(1), map[string]bool{}
	for range 3 {
		submit := chinatest.Submit("1")
		Dialect.NewCodec(protocol.Client, defaultOptions(), ids).Stamp(submit, chinatest.Now)
		seen[string(submit.ID)] = true
	}
	assert.Len(t, seen, 3)
}

func TestLoginTypeFollowsTheRole(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	assert.Equal(t, 1.0, chinatest.Fields(t, Dialect, client.Write(chinatest.Login("sp")))["LoginType"])
	dialBack := server.Write(chinatest.Login("smg"))
	assert.Equal(t, 2.0, chinatest.Fields(t, Dialect, dialBack)["LoginType"])
	assert.Equal(t, "smg", string(client.Read(dialBack).Login.Name))
	assert.True(t, client.Verify(chinatest.Secret))
}

func TestReportQuotesTheTenantsTriple(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	frame := protocoltest.Frame(t, file, "submit_ascii")
	receipt := chinatest.Receipt(Dialect, protocol.Report{State: protocol.Delivered})
	receipt.ID = server.Read(frame).ID
	assert.Equal(t, frame[8:20], server.Write(receipt)[20:32])
}

func TestReportCodes(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	for _, c := range []struct {
		state            protocol.State
		code, word, want string
	}{
		{protocol.Delivered, "29", "DELIVRD", "000"}, {protocol.Accepted, "", "ENROUTE", "000"},
		{protocol.Undeliverable, "029", "UNDELIV", "029"}, {protocol.Expired, "", "UNDELIV", "025"},
		{protocol.Rejected, "999", "UNDELIV", "032"},
	} {
		got := client.Read(server.Write(chinatest.Receipt(Dialect, protocol.Report{State: c.state, Error: []byte(c.code)}))).Report
		assert.Equal(t, []string{c.word, c.want}, []string{string(got.Word), string(got.Error)})
	}
}

func TestReportFlag(t *testing.T) {
	client, server := chinatest.NewLink(t, Dialect)
	for wish, want := range map[protocol.ReceiptWish][]any{
		protocol.OnFailure: {0.0, protocol.OnFailure}, protocol.OnSuccess: {1.0, protocol.Always}, protocol.NoReceipt: {2.0, protocol.NoReceipt},
	} {
		submit := chinatest.Submit("1")
		submit.Message.Receipt = wish
		frame := client.Write(submit)
		assert.Equal(t, want, []any{chinatest.Fields(t, Dialect, frame)["ReportFlag"], server.Read(frame).Message.Receipt})
		server.Refuses(chinatest.Patch(frame, 147, "\x03"), "ReportFlag")
		server.Refuses(chinatest.Patch(frame, 152, "\xff\xff\xff\xff"), "MessageContent")
	}
}

func TestUserRptIsANotice(t *testing.T) {
	client, _ := chinatest.NewLink(t, Dialect)
	frame := chinatest.Patch(chinatest.Patch(chinatest.Resize(nil, 71), 7, "\x11"), 41, "8613000130000")
	assert.Equal(t, "8613000130000", chinatest.Fields(t, Dialect, frame)["UserNumber"])
	assert.Equal(t, frame, chinatest.Rewrite(t, format, frame))
	notice := client.Read(frame)
	assert.Equal(t, protocol.Notice, notice.Kind)
	assert.Equal(t, "UserRpt_Resp", chinatest.Fields(t, Dialect, client.Write(chinatest.Answer(notice, 0)))["pdu"])
}

func TestTraceIsRefused(t *testing.T) {
	_, server := chinatest.NewLink(t, Dialect)
	trace := server.Read(protocoltest.Frame(t, file, "trace"))
	assert.Equal(t, protocol.Unsupported, trace.Kind)
	fields := chinatest.Fields(t, Dialect, server.Write(chinatest.Answer(trace, Dialect.Status(trace.Kind, protocol.BadCommand))))
	assert.Equal(t, "Trace_Resp", fields["pdu"])
	assert.Subset(t, fields["nodes"].([]any)[0], map[string]any{"Result": 7.0})
}

func TestClasses(t *testing.T) {
	chinatest.CheckClasses(t, Dialect, map[protocol.Result][]uint32{
		protocol.SessionInvalid: {1, 2, 3, 7}, protocol.AccountFatal: {4}, protocol.Retry: {9, 21, 32},
		protocol.Throttle: {11, 33, 88}, protocol.Reroute: {22, 23},
	})
}

func TestOptions(t *testing.T) {
	options := &Options{CompanyCode: "54321", ChargeNumber: "8613000130000", FeeType: 2, FeeValue: "10", GivenValue: "5", AgentFlag: 1, MTFlag: 3}
	assert.Subset(t, chinatest.Fields(t, Dialect, chinatest.NewEnd(t, Dialect, protocol.Client, options).Write(chinatest.Submit("1"))), map[string]any{
		"CorpId": "54321", "ChargeNumber": "8613000130000", "FeeType": 2.0, "FeeValue": "10", "GivenValue": "5", "AgentFlag": 1.0, "MorelatetoMTFlag": 3.0,
	})
	for key, bad := range map[string]Options{"node_id": {NodeID: 1 << 32}, "company_code": {CompanyCode: "abc"}, "fee_type": {FeeType: -1}} {
		assert.Regexp(t, "^"+key+": ", bad.Validate())
	}
}
