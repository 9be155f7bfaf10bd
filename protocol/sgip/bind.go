package sgip

import (
	"crypto/subtle"
	"math"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const credentialWidth = 16

// The LoginType says who dialled.
const (
	fromSP      = 1
	fromGateway = 2
)

type bind struct {
	loginType               uint8
	name, password, reserve []byte
}

func (b *bind) Layout(w *wire.Walker) {
	w.U8("LoginType", &b.loginType)
	w.Padded("LoginName", &b.name, credentialWidth)
	w.Padded("LoginPassword", &b.password, credentialWidth)
	reserveLayout(w, &b.reserve)
}

const reserveWidth = 8

func reserveLayout(w *wire.Walker, reserve *[]byte) { china.Token(w, "Reserve", reserve, reserveWidth) }

// decodeBind takes any LoginType, as peers do: the credentials say who it is.
func (c *codec) decodeBind(p *protocol.PDU) error {
	var b bind
	err := c.framer.Read(&b)
	p.Login.Name, c.password = b.name, slices.Clone(b.password)
	return err
}

func (c *codec) Verify(password string) bool {
	return c.password != nil && subtle.ConstantTimeCompare(c.password, []byte(password)) == 1
}

func (c *codec) encodeBind(login *protocol.Credentials) *bind {
	b := &bind{loginType: fromSP, name: login.Name, password: login.Password}
	if c.role == protocol.Server {
		b.loginType = fromGateway
	}
	return b
}

// result is the response to every request but Unbind and Trace.
type result struct {
	code    uint8
	reserve []byte
}

func (b *result) Layout(w *wire.Walker) {
	w.U8("Result", &b.code)
	// The result is all that matters, so a peer may leave out what follows.
	if china.Rest(w, reserveWidth) >= reserveWidth {
		reserveLayout(w, &b.reserve)
	}
}

func (c *codec) decodeResult(p *protocol.PDU) error {
	if p.Kind == protocol.Logout || p.Kind == protocol.Unsupported {
		return nil
	}
	c.result = result{}
	err := c.framer.Read(&c.result)
	p.Status = uint32(c.result.code)
	return err
}

func (c *codec) encodeResult(command, status uint32) china.Body {
	if status > math.MaxUint8 {
		c.framer.Fail("Result", "does not fit one octet")
	}
	switch command {
	case cmdUnbind:
		return china.Empty{}
	case cmdTrace:
		return &traceResp{[]traceNode{{result: uint8(status)}}}
	}
	c.result = result{code: uint8(status)}
	return &c.result
}
