package cmpp

import (
	"crypto/md5"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const accountWidth = 6

type connect struct {
	account, proof []byte
	version        uint8
	stamp          uint32
}

func (b *connect) Layout(w *wire.Walker) {
	w.Padded("Source_Addr", &b.account, accountWidth)
	w.Raw("AuthenticatorSource", &b.proof, md5.Size)
	w.U8("Version", &b.version)
	w.U32("Timestamp", &b.stamp)
}

type connectResp struct {
	status  status
	proof   []byte
	version uint8
}

func (b *connectResp) Layout(w *wire.Walker) {
	b.status.walk(w, "Status", md5.Size+1)
	w.Raw("AuthenticatorISMG", &b.proof, md5.Size)
	w.U8("Version", &b.version)
}

type activeTestResp struct{ reserved uint8 }

func (b *activeTestResp) Layout(w *wire.Walker) {
	if china.Rest(w, 1) > 0 {
		w.U8("Reserved", &b.reserved)
	}
}

func (c *codec) decodeConnect(p *protocol.PDU) error {
	var b connect
	err := c.framer.Read(&b)
	// Only the first CONNECT counts: a second is refused, and the session goes on.
	if c.handshake.Account() == nil && err == nil && Version(b.version) < Version3 {
		c.announced = Version2
	}
	c.handshake.Receive(p, b.account, b.proof, b.stamp)
	return err
}

func (c *codec) encodeConnect(login *protocol.Credentials, now time.Time) *connect {
	stamp := uint32(beijing.StampOf(now))
	return &connect{login.Name, c.handshake.Sign(login, stamp, c.options.AccountHash), uint8(c.version()), stamp}
}

func (c *codec) decodeConnectResp(p *protocol.PDU) error {
	var b connectResp
	err := c.framer.Read(&b)
	p.Status = b.status.code
	if err != nil || !c.options.CheckServer {
		return err
	}
	return c.handshake.CheckServer("AuthenticatorISMG", p.Status, b.proof)
}

func (c *codec) encodeConnectResp(p *protocol.PDU) *connectResp {
	status := c.status(p.Status)
	return &connectResp{status, china.ServerProof(p, status.width), uint8(c.version())}
}
