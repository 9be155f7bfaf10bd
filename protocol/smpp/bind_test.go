package smpp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
)

func newLogin(mode protocol.Mode) *protocol.PDU {
	return &protocol.PDU{Kind: protocol.Login, Seq: 1, Login: protocol.Credentials{
		Name: []byte("acme"), Password: []byte("secret"), Mode: mode,
	}}
}

func TestBindInEveryModeWithLongCredentials(t *testing.T) {
	password := strings.Repeat("p", maxPassword)
	for mode := range protocol.Receiver + 1 {
		login, s := newLogin(mode), server()
		login.Login.Name, login.Login.Password = []byte(strings.Repeat("n", maxName)), []byte(password)
		assert.False(t, s.Verify(""), "before any bind")
		frame := encode(t, client(), login)
		p := decode(t, s, frame)
		assert.Equal(t, login.Login, p.Login)
		clear(frame)
		assert.True(t, s.Verify(password))
		assert.False(t, s.Verify(password[:8]))
		assert.Equal(t, mode, decode(t, client(), encode(t, s, answer(p, 0))).Login.Mode)
	}
}

func TestPeerBelow34GetsNoTLVsAndShortIDs(t *testing.T) {
	for version, old := range map[uint8]bool{0: true, 0x33: true, 0x34: false, 0x50: false} {
		s := server()
		p := decode(t, s, build(bindReceiver, 0, &bind{version: version}))
		s.SetOptions(newOptions())
		response := encode(t, s, answer(p, 0))
		assert.Equal(t, old, strings.HasSuffix(string(response), ourSystemID+"\x00"))

		decode(t, s, build(bindReceiver, 0, &bind{version: 0x33})) // A second bind changes nothing.
		assert.Equal(t, old, s.Traits().ShortIDs)
		_, known := native(t, encode(t, s, newReceipt()))
		assert.Equal(t, old, known.receiptedID == nil)
	}
}

func TestBindCarriesTheSettings(t *testing.T) {
	c := client(func(o *Options) { o.Version, o.SystemType, o.AddressRange = Version33, "VMA", "^44" })
	assert.Equal(t, "acme\x00secret\x00VMA\x00\x33\x00\x00^44\x00", string(encode(t, c, newLogin(protocol.Receiver))[headerLen:]))
}
