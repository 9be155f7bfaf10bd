package smpp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
)

func TestSubmitMultiCanRefuseSomeRecipients(t *testing.T) {
	p := newSubmit()
	p.Message.To = addresses("+447700900123", "60123", "+447700900125")
	got := decode(t, server(), encode(t, client(), p))
	assert.Equal(t, p.Message.To, got.Message.To)

	response := answer(got, 0)
	response.ID, response.Refused = []byte("A1"), []protocol.RefusedRecipient{{To: p.Message.To[2], Status: 0x0B}}
	back := decode(t, client(), encode(t, server(), response))
	assert.Equal(t, response.ID, back.ID)
	assert.Equal(t, response.Refused, back.Refused)
}

func TestCancelNamesItsMessage(t *testing.T) {
	p := newSubmit()
	p.Kind, p.ID = protocol.Cancel, []byte("A1")
	got := decode(t, server(), encode(t, client(), p))
	assert.Equal(t, protocol.Cancel, got.Kind)
	assert.Equal(t, p.ID, got.ID)
	assert.Equal(t, p.Message.To, got.Message.To)
}

func TestReceiptWishes(t *testing.T) {
	for wish, want := range map[protocol.ReceiptWish]protocol.ReceiptWish{
		protocol.NoReceipt: protocol.NoReceipt, protocol.Always: protocol.Always,
		protocol.OnFailure: protocol.OnFailure, protocol.OnSuccess: protocol.Always,
	} {
		p := newSubmit()
		p.Message.Receipt = wish
		assert.Equal(t, want, decode(t, server(), encode(t, client(), p)).Message.Receipt)
	}
}

func TestServiceLabelGivesWayToTheSetting(t *testing.T) {
	for _, c := range []struct{ setting, label, want string }{{"CMT", "", "CMT"}, {"CMT", "WAP", "CMT"}, {"", "WAP", "WAP"}, {"", "NOTICE", ""}} {
		p := newSubmit()
		p.Message.Service = []byte(c.label)
		m, _ := native(t, encode(t, client(func(o *Options) { o.ServiceType = c.setting }), p))
		assert.Equal(t, c.want, string(m.serviceType))
	}
}

func TestValidityIsSentInUTCUnlessTurnedOff(t *testing.T) {
	for send, want := range map[bool]string{true: "260314160900000+", false: ""} {
		m, _ := native(t, encode(t, client(func(o *Options) { o.SendValidity = send }), newSubmit()))
		assert.Equal(t, want, string(m.validity))
	}
}
