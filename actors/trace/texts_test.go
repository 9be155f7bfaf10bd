package trace

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const code = "481516"

// deliverSM has its content in short_message, or in the TLV message_payload.
func deliverSM(content string, inPayload bool) []byte {
	frame := slices.Concat([]byte{0, 0, 0, 0, 0, 0, 0, 5}, make([]byte, 8), []byte("\x00\x01\x011\x00\x01\x012\x00\x04"), make([]byte, 8))
	if inPayload {
		frame = append(frame, 0, 0x04, 0x24, 0)
	}
	frame = append(append(frame, byte(len(content))), content...)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)))
	return frame
}

func TestAReceiptDoesNotRepeatItsMessage(t *testing.T) {
	for _, inPayload := range []bool{false, true} {
		line := Describe(smpp.Dialect, deliverSM(`id:7 stat:DELIVRD err:000 Text:"code" `+code, inPayload), &protocol.PDU{Kind: protocol.Receipt})
		require.False(t, line.Malformed)
		shown := string(line.Private.JSON())
		assert.Contains(t, shown, `"id:7 stat:DELIVRD err:000 Text:[hidden]"`)
		assert.NotContains(t, shown, code)
		assert.NotContains(t, shown, hex.EncodeToString([]byte(code)))

		line = Describe(smpp.Dialect, deliverSM("id:7 stat:DELIVRD text:", inPayload), &protocol.PDU{Kind: protocol.Receipt})
		assert.NotContains(t, string(line.Private.JSON()), "hidden", "a receipt that repeats nothing is shown whole")
	}
	smgp := Line{Private: wire.Fields{{Name: "MsgContent", Value: []byte(`"343831353136"`)}, {Name: "report", Value: []byte(`{"stat":"DELIVRD","text":"` + code + `"}`)}}}
	smgp.hideQuotation()
	assert.JSONEq(t, `{"MsgContent": "[hidden]", "report": {"stat": "DELIVRD", "text": "[hidden]"}}`, string(smgp.Private.JSON()))
}

func TestASuppliersRequestCanLoseItsText(t *testing.T) {
	m := &supplier.Message{To: "ann@example.com"}
	m.Subject, m.Text = code, code
	assert.JSONEq(t, `{"to": "ann@example.com", "subject": "[hidden]", "text": "[hidden]"}`, string(DescribeMessage(m, true).Private.JSON()))
	assert.Contains(t, string(DescribeMessage(m, false).Private.JSON()), code)
}
