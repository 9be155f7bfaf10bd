// Package sgip speaks SGIP 1.2, China Unicom's protocol, as a client and as a
// server, on connections opened by either.
package sgip

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Dialect is SGIP 1.2.
var Dialect protocol.Dialect = dialect{}

const (
	cmdBind    = 0x01
	cmdUnbind  = 0x02
	cmdSubmit  = 0x03
	cmdDeliver = 0x04
	cmdReport  = 0x05
	cmdUserRpt = 0x11
	cmdTrace   = 0x1000
)

var names = china.Names{ValidUntil: "ExpireTime", SendAt: "ScheduleTime", Format: "MessageCoding", Content: "MessageContent"}

var format = &china.Format{
	LengthName: "TotalLength", CommandName: "CommandID", SequenceName: "SequenceNumber",
	Triple: true, ResponseSuffix: "_Resp",
	Names: names,
	Commands: []china.Command{
		{ID: cmdSubmit, Name: "Submit", Kind: protocol.Submit, Request: china.New[submit], Response: china.New[result]},
		{ID: cmdReport, Name: "Report", Kind: protocol.Receipt, Request: china.New[report], Response: china.New[result]},
		{ID: cmdDeliver, Name: "Deliver", Kind: protocol.Reply, Request: china.New[deliver], Response: china.New[result]},
		{ID: cmdBind, Name: "Bind", Kind: protocol.Login, Request: china.New[bind], Response: china.New[result]},
		{ID: cmdUnbind, Name: "Unbind", Kind: protocol.Logout, Request: china.New[china.Empty], Response: china.New[china.Empty]},
		{ID: cmdUserRpt, Name: "UserRpt", Kind: protocol.Notice, Request: china.New[userRpt], Response: china.New[result]},
		{ID: cmdTrace, Name: "Trace", Kind: protocol.Unsupported, Request: china.New[trace], Response: china.New[traceResp]},
	},
}

var traits = protocol.Traits{
	DialBack: true, SenderIDs: true, Window: 32, ClockOffset: beijing.Offset,
	MaxName: credentialWidth, MaxPassword: credentialWidth, MaxSender: china.NumberWidth,
}

type dialect struct{}

func (dialect) Name() string                               { return "sgip" }
func (dialect) Family() string                             { return family }
func (dialect) Traits() protocol.Traits                    { return traits }
func (dialect) FrameLength(buf []byte) (int, error)        { return format.FrameLength(buf) }
func (dialect) Describe(frame []byte) (wire.Fields, error) { return format.Describe(frame) }
func (dialect) NewOptions() protocol.Options               { return defaultOptions() }

func (dialect) NewCodec(role protocol.Role, options protocol.Options, ids *protocol.IDSource) protocol.Codec {
	c := &codec{framer: china.Framer{Format: format}, role: role, ids: ids}
	c.SetOptions(options)
	return c
}
