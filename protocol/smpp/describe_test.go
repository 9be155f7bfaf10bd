package smpp

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/protocoltest"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const vectorFile = "smpp.jsonl"

func TestVectorsAreDescribed(t *testing.T) { protocoltest.CheckDescribe(t, Dialect, vectorFile) }

func TestVectorsAreWrittenBackExactly(t *testing.T) {
	for _, v := range protocoltest.Vectors(t, vectorFile) {
		var h header
		r, w := wire.Reader(v.Frame), wire.Writer(nil)
		h.layout(&r)
		h.layout(&w)
		if b := newBody(h.command); len(v.Frame) > headerLen {
			b.layout(&r)
			b.layout(&w)
		}
		out, rest := tlvs(w.Bytes()), tlvs(r.Bytes())
		for tag, value, ok := rest.next(); ok; tag, value, ok = rest.next() {
			out.add(tag, value...)
		}
		assert.Equal(t, v.Frame, []byte(out), v.Name)
	}
}

func TestVectorsSurviveTheNeutralModel(t *testing.T) {
	for _, name := range []string{
		"submit_sm_udh_8bit_ref_part_2_of_2", "submit_sm_message_payload_300_octets", "submit_sm_resp_hex_id",
		"submit_sm_resp_throttled_no_body", "bind_transmitter_resp_bad_password_no_body", "deliver_sm_resp",
		"deliver_sm_mo_udh_16bit_ref_part_1_of_2", "query_sm", "query_sm_resp_delivered", "query_sm_resp_enroute",
		"enquire_link_highest_sequence", "generic_nack_unknown_command", "unbind",
	} {
		frame := protocoltest.Frame(t, vectorFile, name)
		assert.Equal(t, frame, encode(t, client(), decode(t, server(), frame)), name)
	}
}

func TestVectorsMean(t *testing.T) {
	read := func(c protocol.Codec, name string) *protocol.PDU {
		return decode(t, c, protocoltest.Frame(t, vectorFile, name))
	}
	m := read(server(), "submit_sm_gsm_escapes_and_at_sign").Message
	assert.Equal(t, addresses("Acme", "+447700900123"), append([]protocol.Address{m.From}, m.To...))
	assert.Equal(t, now.Add(36*time.Hour), m.ValidUntil)

	m = read(server(), "submit_sm_ucs2_surrogate_pair_absolute_time").Message
	assert.Equal(t, time.Date(2026, 3, 14, 7, 9, 26, 5e8, time.UTC), m.SendAt)
	assert.Equal(t, time.Date(2026, 3, 15, 13, 0, 0, 0, time.UTC), m.ValidUntil)
	assert.Equal(t, protocol.Always|protocol.OnProgress, m.Receipt)
	assert.Equal(t, "CMT", string(m.Service))

	assert.Equal(t, text.Concat{Ref: 0x1234, Total: 3, Index: 3}, read(server(), "submit_sm_sar_part_3_of_3").Message.Segment.Concat)
	assert.Equal(t, protocol.Submit, read(server(), "data_sm_with_payload").Kind)
	assert.Equal(t, protocol.Reply, read(client(), "data_sm_with_payload").Kind)
	assert.Equal(t, "msg-0005", string(read(client(), "submit_sm_resp_v50_congestion_state").ID))
	assert.Equal(t, "SMSC", string(read(client(), "bind_transceiver_resp_v50").Login.Name))
	assert.Equal(t, "0439041101 DELIVRD DELIVRD 000", summary(read(client(), "deliver_sm_receipt_text_decimal_id")))
	assert.Equal(t, "1A2B3C4D UNDELIV UNDELIV 011", summary(read(client(), "deliver_sm_receipt_tlv_only")))
}

func TestDescribeListsEveryRecipient(t *testing.T) {
	p := newSubmit()
	p.Message.To = addresses("1", "2")
	fields, err := Dialect.Describe(encode(t, client(), p))
	require.NoError(t, err)
	assert.Contains(t, string(fields.JSON()), `"destination_addr":["1","2"]`)
}

func TestDescribeNamesTheBrokenField(t *testing.T) {
	_, err := Dialect.Describe(build(submitSM, 0, nil, 0, 1, 1, '4'))
	assert.ErrorContains(t, err, "source_addr")
}
