// Package smgp speaks SMGP 3.0, China Telecom's protocol, as a client and as a
// server.
package smgp

import (
	"math"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Dialect is SMGP 3.0.
var Dialect protocol.Dialect = dialect{}

const (
	cmdLogin      = 0x01
	cmdSubmit     = 0x02
	cmdDeliver    = 0x03
	cmdActiveTest = 0x04
	cmdExit       = 0x06
	cmdQuery      = 0x07
)

var names = china.Names{ValidUntil: "ValidTime", SendAt: "AtTime", Format: "MsgFormat", Content: "MsgContent"}

var format = &china.Format{
	LengthName: "PacketLength", CommandName: "RequestID", SequenceName: "SequenceID", ResponseSuffix: "_Resp",
	Names: names,
	Commands: []china.Command{
		{ID: cmdSubmit, Name: "Submit", Kind: protocol.Submit, Request: china.New[submit], Response: china.New[messageResp]},
		{ID: cmdDeliver, Name: "Deliver", Kind: protocol.Reply, Request: china.New[deliver], Response: china.New[messageResp]},
		{ID: cmdLogin, Name: "Login", Kind: protocol.Login, Request: china.New[login], Response: china.New[loginResp]},
		{ID: cmdActiveTest, Name: "Active_Test", Kind: protocol.Probe, Request: china.New[china.Empty], Response: china.New[china.Empty]},
		{ID: cmdExit, Name: "Exit", Kind: protocol.Logout, Request: china.New[china.Empty], Response: china.New[china.Empty]},
		{ID: cmdQuery, Name: "Query", Kind: protocol.Totals, Request: china.New[query], Response: china.New[queryResp]},
	},
}

var traits = protocol.Traits{
	Probes: true, RecipientIDs: true, Modes: true, Window: 16, ClockOffset: beijing.Offset,
	MaxName: accountWidth, MaxPassword: math.MaxUint8, MaxSender: china.NumberWidth,
}

type dialect struct{}

func (dialect) Name() string                               { return "smgp" }
func (dialect) Family() string                             { return family }
func (dialect) Traits() protocol.Traits                    { return traits }
func (dialect) FrameLength(buf []byte) (int, error)        { return format.FrameLength(buf) }
func (dialect) Describe(frame []byte) (wire.Fields, error) { return format.Describe(frame) }
func (dialect) NewOptions() protocol.Options               { return defaultOptions() }

func (dialect) NewCodec(role protocol.Role, options protocol.Options, ids *protocol.IDSource) protocol.Codec {
	c := &codec{
		framer: china.Framer{Format: format}, handshake: china.Handshake{Width: accountWidth, Gap: 7, Usual: china.Unpadded},
		ids: ids, role: role,
	}
	c.SetOptions(options)
	return c
}
