package smgp

import (
	"crypto/md5"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	accountWidth = 8
	version      = 0x30
	// version13 has another layout for Submit.
	version13 = 0x13
)

// modes is indexed by LoginMode.
var modes = []protocol.Mode{protocol.Transmitter, protocol.Receiver, protocol.Transceiver}

type login struct {
	account, proof []byte
	mode           uint8
	stamp          uint32
	version        uint8
}

func (b *login) Layout(w *wire.Walker) {
	w.Padded("ClientID", &b.account, accountWidth)
	w.Raw("AuthenticatorClient", &b.proof, md5.Size)
	w.U8("LoginMode", &b.mode)
	w.U32("TimeStamp", &b.stamp)
	w.U8("ClientVersion", &b.version)
}

type loginResp struct {
	status  uint32
	proof   []byte
	version uint8
}

func (b *loginResp) Layout(w *wire.Walker) {
	w.U32("Status", &b.status)
	w.Raw("AuthenticatorServer", &b.proof, md5.Size)
	w.U8("ServerVersion", &b.version)
}

func (c *codec) decodeLogin(p *protocol.PDU) error {
	var b login
	err := c.framer.Read(&b)
	c.handshake.Receive(p, b.account, b.proof, b.stamp)
	switch {
	case err != nil:
		return err
	case b.version == version13:
		return china.Bad("ClientVersion", "version 1.3 is not supported; use 3.0")
	case int(b.mode) >= len(modes):
		return china.Bad("LoginMode", "must be 0, 1 or 2")
	}
	p.Login.Mode = modes[b.mode]
	return nil
}

func (c *codec) encodeLogin(credentials *protocol.Credentials, now time.Time) *login {
	stamp := uint32(beijing.StampOf(now))
	return &login{
		account: credentials.Name, proof: c.handshake.Sign(credentials, stamp, c.options.AccountHash),
		mode: uint8(slices.Index(modes, credentials.Mode)), stamp: stamp, version: version,
	}
}

func (c *codec) decodeLoginResp(p *protocol.PDU) error {
	var b loginResp
	err := c.framer.Read(&b)
	p.Status = b.status
	if err != nil || !c.options.CheckServer {
		return err
	}
	return c.handshake.CheckServer("AuthenticatorServer", p.Status, b.proof)
}
