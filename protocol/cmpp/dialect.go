// Package cmpp speaks CMPP 2.0 and 3.0, China Mobile's protocol, as a client
// and as a server.
package cmpp

import (
	"math"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// The dialects. Dialect serves whichever version each CONNECT names, and speaks
// 3.0 as a client; the others keep to one version.
var (
	Dialect  protocol.Dialect = dialect{"cmpp", AnyVersion}
	Dialect2 protocol.Dialect = dialect{"cmpp2", Version2}
	Dialect3 protocol.Dialect = dialect{"cmpp3", Version3}
)

const (
	cmdConnect    = 0x01
	cmdTerminate  = 0x02
	cmdSubmit     = 0x04
	cmdDeliver    = 0x05
	cmdQuery      = 0x06
	cmdCancel     = 0x07
	cmdActiveTest = 0x08
)

var names = china.Names{ValidUntil: "Valid_Time", SendAt: "At_Time", Format: "Msg_Fmt", Content: "Msg_Content"}

var format2, format3 = newFormat(Version2), newFormat(Version3)

func newFormat(v Version) *china.Format {
	empty, result := china.New[china.Empty], china.New[messageResp]
	return &china.Format{
		LengthName: "Total_Length", CommandName: "Command_Id", SequenceName: "Sequence_Id", ResponseSuffix: "_RESP",
		Names: names,
		Commands: []china.Command{
			{ID: cmdSubmit, Name: "SUBMIT", Kind: protocol.Submit, Request: func() china.Body { return &submit{version: v} }, Response: result},
			{ID: cmdDeliver, Name: "DELIVER", Kind: protocol.Reply, Request: func() china.Body { return &deliver{version: v} }, Response: result},
			{ID: cmdConnect, Name: "CONNECT", Kind: protocol.Login, Request: china.New[connect], Response: china.New[connectResp]},
			{ID: cmdTerminate, Name: "TERMINATE", Kind: protocol.Logout, Request: empty, Response: empty},
			{ID: cmdQuery, Name: "QUERY", Kind: protocol.Totals, Request: china.New[query], Response: china.New[queryResp]},
			{ID: cmdCancel, Name: "CANCEL", Kind: protocol.Cancel, Request: china.New[cancel], Response: china.New[cancelResp]},
			{ID: cmdActiveTest, Name: "ACTIVE_TEST", Kind: protocol.Probe, Request: empty, Response: china.New[activeTestResp]},
		},
	}
}

var traits = protocol.Traits{
	Probes: true, RecipientIDs: true, Window: 16, ClockOffset: beijing.Offset,
	MaxName: accountWidth, MaxPassword: math.MaxUint8, MaxSender: china.NumberWidth,
}

type dialect struct {
	name    string
	version Version
}

func (d dialect) Name() string                      { return d.name }
func (dialect) Family() string                      { return family }
func (dialect) Traits() protocol.Traits             { return traits }
func (dialect) FrameLength(buf []byte) (int, error) { return format3.FrameLength(buf) }
func (dialect) NewOptions() protocol.Options        { return defaultOptions() }

// Describe tries 2.0 first when the version is open: its layouts are exact,
// whereas a 3.0 DELIVER may end early.
func (d dialect) Describe(frame []byte) (wire.Fields, error) {
	if d.version != Version3 {
		if fields, err := format2.Describe(frame); err == nil || d.version == Version2 {
			return fields, err
		}
	}
	return format3.Describe(frame)
}

func (d dialect) NewCodec(_ protocol.Role, options protocol.Options, ids *protocol.IDSource) protocol.Codec {
	c := &codec{
		framer: china.Framer{Format: format3}, handshake: china.Handshake{Width: accountWidth, Gap: 9, Usual: china.Padded},
		ids: ids, fixed: d.version, announced: Version3,
	}
	c.SetOptions(options)
	return c
}
