package smpp

import (
	"crypto/subtle"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	// The standard allows 15 and 8, but carriers issue longer credentials.
	maxName, maxPassword = 32, 64

	systemTypeSize   = 13
	addressRangeSize = 41
	ourSystemID      = "shortwire"
)

var bindCommands = []uint32{
	protocol.Transceiver: bindTransceiver,
	protocol.Transmitter: bindTransmitter,
	protocol.Receiver:    bindReceiver,
}

var rangeNames = &addressNames{"addr_ton", "addr_npi", "address_range"}

type bind struct {
	systemID, password, systemType []byte
	version                        uint8
	addressRange                   address
}

func (b *bind) layout(w *wire.Walker) {
	w.Terminated("system_id", &b.systemID, maxName+1)
	w.Terminated("password", &b.password, maxPassword+1)
	w.Terminated("system_type", &b.systemType, systemTypeSize)
	w.U8("interface_version", &b.version)
	b.addressRange.layout(w, rangeNames, addressRangeSize)
}

type bindResponse struct{ systemID []byte }

func (b *bindResponse) layout(w *wire.Walker) { lastText(w, "system_id", &b.systemID, maxName+1) }

func modeOf(command uint32) protocol.Mode { return protocol.Mode(slices.Index(bindCommands, command)) }

func (c *codec) decodeBind(w *wire.Walker, p *protocol.PDU) {
	var b bind
	b.layout(w)
	p.Login = protocol.Credentials{Name: b.systemID, Password: b.password, Mode: modeOf(p.Echo.Command)}
	c.password = append(c.password[:0], b.password...)
	c.offered = w.Err() == nil
	// A second bind is refused, and must not change the session under way.
	if c.offered && !c.bound && c.role == protocol.Server {
		c.version = Version(b.version)
	}
}

func (c *codec) Verify(password string) bool {
	return c.offered && subtle.ConstantTimeCompare(c.password, []byte(password)) == 1
}

func (c *codec) writeBind(w *wire.Walker, p *protocol.PDU) {
	b := bind{
		systemID:     p.Login.Name,
		password:     p.Login.Password,
		systemType:   []byte(c.options.SystemType),
		version:      uint8(c.version),
		addressRange: address{ton: c.options.BindTON, npi: c.options.BindNPI, value: []byte(c.options.AddressRange)},
	}
	b.layout(w)
}

func decodeBindResponse(w *wire.Walker, p *protocol.PDU) {
	var b bindResponse
	b.layout(w)
	p.Login = protocol.Credentials{Name: b.systemID, Mode: modeOf(p.Echo.Command)}
}

func (c *codec) writeBindResponse(w *wire.Walker) {
	b := bindResponse{[]byte(ourSystemID)}
	b.layout(w)
	c.tlvs.add(tagInterfaceVersion, byte(Version34))
	c.bound = true
}
