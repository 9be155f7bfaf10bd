package smpp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
)

func TestSenderNumberingIsChosenPerMessage(t *testing.T) {
	for from, want := range map[string]address{
		"+447700900123": {1, 1, []byte("447700900123")},
		"447700900123":  {1, 1, []byte("447700900123")},
		"07700900123":   {0, 1, []byte("07700900123")},
		"106900010123":  {0, 1, []byte("106900010123")},
		"60123":         {0, 1, []byte("60123")},
		"Acme-Shop":     {5, 0, []byte("Acme-Shop")},
		"1-800":         {5, 0, []byte("1-800")},
		"":              {0, 0, []byte{}},
	} {
		p := newSubmit()
		p.Message.From = []byte(from)
		m, _ := native(t, encode(t, client(), p))
		assert.Equal(t, want, m.source, from)
	}
}

func TestLinkOverridesRequestOverridesInference(t *testing.T) {
	p := newSubmit()
	p.Message.From, p.Message.FromNumbering = []byte("60123"), protocol.Numbering{Set: true, TON: 3, NPI: 9}
	m, _ := native(t, encode(t, client(func(o *Options) { o.SourceNPI, o.DestinationTON = new(uint8(8)), new(uint8(0)) }), p))
	assert.Equal(t, address{3, 8, []byte("60123")}, m.source)
	assert.Equal(t, address{0, 1, []byte("447700900123")}, m.destination)
}

func TestOnlyInternationalDigitsGainAPlus(t *testing.T) {
	for want, source := range map[string]address{
		"+4477": {1, 1, []byte("4477")}, "+4478": {1, 1, []byte("+4478")}, "Acme": {1, 1, []byte("Acme")}, "077": {2, 8, []byte("077")},
	} {
		m := decode(t, server(), build(submitSM, 0, &message{source: source})).Message
		assert.Equal(t, want, string(m.From))
		assert.Equal(t, protocol.Numbering{Set: true, TON: source.ton, NPI: source.npi}, m.FromNumbering)
	}
}
