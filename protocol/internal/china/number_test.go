package china

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
)

func TestNumbers(t *testing.T) {
	for _, c := range []struct{ number, read, national, prefixed string }{
		{"13800138000", "+8613800138000", "13800138000", "8613800138000"},
		{"8613800138000", "+8613800138000", "8613800138000", "8613800138000"},
		{"+8613800138000", "+8613800138000", "13800138000", "8613800138000"},
		{"+447700900123", "+447700900123", "447700900123", "447700900123"},
		{"+12025550123", "+12025550123", "0012025550123", "0012025550123"},
		{"+861012345678", "+861012345678", "861012345678", "861012345678"},
		{"01012345678", "01012345678", "01012345678", "01012345678"},
		{"1380013800x", "1380013800x", "1380013800x", "1380013800x"},
	} {
		number := []byte(c.number)
		assert.Equal(t, c.read, string(Handset(new(protocol.PDU), number)))
		assert.Equal(t, c.national, string(new(Framer).National(number)))
		assert.Equal(t, c.prefixed, string(new(Framer).Prefixed(number)))
	}
}
