package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextUnderDataCodingOne(t *testing.T) {
	const udhi = 0x40
	t.Parallel()
	for name, c := range map[string]struct {
		setting string
		parts   []string
		want    string
	}{
		"control octets show GSM":    {"", []string{"Hi \x00home \x025 a\x11b"}, "Hi @home $5 a_b"},
		"an escape shows GSM":        {"", []string{"5\x1b\x65 f\x7er"}, "5€ für"},
		"otherwise it is ASCII":      {"", []string{"a@b\t$5 {x}\r\n"}, "a@b\t$5 {x}\r\n"},
		"one part speaks for all":    {"", []string{"\x05\x00\x03\x07\x02\x01M\x7eller ", "\x05\x00\x03\x07\x02\x02\x00home"}, "Müller @home"},
		"a link that is set to GSM":  {"coding_1: gsm", []string{"M\x7eller"}, "Müller"},
		"a link that is set to text": {"coding_1: ascii", []string{"a\x11b~"}, "a\x11b~"},
	} {
		t.Run(name, func(t *testing.T) {
			s := setup{channel: "options: {" + c.setting + "}", shop: "options: {smpp: {" + c.setting + "}}"}
			story(t, s, func(t *testing.T, w *world) {
				var esmClass byte
				if len(c.parts) > 1 {
					esmClass = udhi
				}
				for i, part := range c.parts {
					w.inject(smppPDU(deliverSM, 0, uint32(900+i), shortMessage(fromPhone, esmClass, 1, part)))
				}
				assert.Equal(t, c.want, w.events("shop", 1)[0].Text, "a reply")

				tenant := w.bind(shop)
				for i, part := range c.parts {
					require.NoError(t, tenant.SendRaw([]byte(smppPDU(submitSM, 0, uint32(900+i), shortMessage(toPhone, esmClass, 1, part)))))
				}
				assert.Equal(t, c.want, w.smsc.ExpectTexts(t, 1)[0].Body, "a submit")
			})
		})
	}
}
