package smpp

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func summary(p *protocol.PDU) string {
	return fmt.Sprintf("%s %s %s %s", p.ID, p.Report.State, p.Report.Word, p.Report.Error)
}

func delivery(esmClass uint8, said string, list ...tlvs) []byte {
	return build(deliverSM, 0, &message{esmClass: esmClass, shortMessage: []byte(said)}, slices.Concat(list...)...)
}

func TestReceiptsAsCarriersWriteThem(t *testing.T) {
	id, failed := tlv(tagReceiptedID, "88AA01\x00"), tlv(tagMessageState, "\x05")
	wide, err := text.Split(nil, text.Content{Body: "id:7 stat:DELIVRD text:中", Wide: true}, text.Standard, 0)
	require.NoError(t, err)
	for name, c := range map[string]struct {
		frame []byte
		want  string
	}{
		"TLVs alone":                  {delivery(4, "", id, failed), "88AA01 UNDELIV UNDELIV "},
		"in data_sm":                  {build(dataSM, 0, &dataMessage{message{esmClass: 4}}, slices.Concat(id, failed)...), "88AA01 UNDELIV UNDELIV "},
		"text in the payload":         {delivery(4, "", tlv(tagPayload, "id:7 stat:EXPIRED")), "7 EXPIRED EXPIRED "},
		"UDHI with no header":         {delivery(0x44, "id:7 stat:DELIVRD"), "7 DELIVRD DELIVRD "},
		"UDHI with a header":          {delivery(0x44, "\x05\x00\x03a\x02\x01id:7 stat:DELIVRD"), "7 DELIVRD DELIVRD "},
		"esm_class not set":           {delivery(0, "", id, failed), "88AA01 UNDELIV UNDELIV "},
		"text contradicts TLVs":       {delivery(4, "id:7 stat:DELIVRD err:000", id, failed, tlv(tagNetworkError, "\x03\x00\x0b")), "88AA01 UNDELIV UNDELIV 011"},
		"text agrees with TLVs":       {delivery(4, "stat:FAILED err:0011", id, failed, tlv(tagNetworkError, "\x03\x00\x0b")), "88AA01 UNDELIV FAILED 0011"},
		"id TLV open and alone":       {delivery(4, "id:7 stat:REJECTD", tlv(tagReceiptedID, "88AA01")), "88AA01 REJECTD REJECTD "},
		"undefined state":             {delivery(4, "stat:DELIVRD", id, tlv(tagMessageState, "\x63")), "88AA01 DELIVRD DELIVRD "},
		"vendor's word and code":      {delivery(4, "id:5150 submit date:260314150926 done date:0000000000 stat:FAILED err:0032 Text:"), "5150 UNDELIV FAILED 0032"},
		"id that is no number":        {delivery(4, "ID:SEG-4471-9fc2-2-1 Stat:MA:0051 Err:E1F"), "SEG-4471-9fc2-2-1 UNKNOWN MA:0051 E1F"},
		"keys in customer's text":     {delivery(4, "id:7 stat:UNDELIV text:x id:8 stat:DELIVRD"), "7 UNDELIV UNDELIV "},
		"spaces and empty values":     {delivery(4, "id: 7 msgid:8 err: done date: stat: ACCEPTD\x00"), "7 ACCEPTD ACCEPTD "},
		"text in UCS-2":               {delivery(4, string(wide[0].Body)), "7 DELIVRD DELIVRD "},
		"UDHI with text in UCS-2":     {delivery(0x44, string(wide[0].Body)), "7 DELIVRD DELIVRD "},
		"UDHI with an empty header":   {delivery(0x44, "\x00id:7 stat:DELIVRD"), "7 DELIVRD DELIVRD "},
		"vendor TLV":                  {delivery(4, "", tlv(0x1501, "xyz"), id, failed), "88AA01 UNDELIV UNDELIV "},
		"broken TLV after text":       {delivery(4, "id:7 stat:DELIVRD", tlvs{0x15, 1, 0, 9}), "7 DELIVRD DELIVRD "},
		"intermediate, with no state": {delivery(0x20, "id:7"), "7 ENROUTE  "},
	} {
		t.Run(name, func(t *testing.T) {
			p := decode(t, client(), c.frame)
			assert.Equal(t, protocol.Receipt, p.Kind)
			assert.Equal(t, c.want, summary(p))
			assert.Equal(t, c.frame[5:8], encode(t, client(), answer(p, 0))[5:8], "the response's command")
		})
	}
}

func TestReceiptTextMayBePacked(t *testing.T) {
	frame := delivery(4, string(text.Pack(nil, []byte("id:7 stat:DELIVRD"), 0)))
	assert.Equal(t, "7 DELIVRD DELIVRD ", summary(decode(t, client(withAlphabet(GSMPacked)), frame)))
}

func TestReceiptNeedsIDAndState(t *testing.T) {
	for said, field := range map[string]string{"stat:DELIVRD": "receipted_message_id", "id:7 text:stat:DELIVRD": "message_state"} {
		var p protocol.PDU
		assert.ErrorContains(t, client().Decode(delivery(4, said), &p, now), field)
		assert.Equal(t, protocol.Receipt, p.Kind)
	}
}

func TestReceiptDates(t *testing.T) {
	for date, want := range map[string]time.Time{
		"2603141509": now, "202603141509": now, "260314150926": now.Add(26 * time.Second), "20260314150926": now.Add(26 * time.Second),
		"0000000000": {}, "2602301509": {}, "soon": {},
	} {
		report := decode(t, client(), delivery(4, "id:7 submit_date:"+date+" done date:"+date+" stat:DELIVRD")).Report
		assert.Equal(t, []time.Time{want, want}, []time.Time{report.Submitted, report.Done}, date)
	}
}

func TestOurReceiptHasTextAndTLVsAndRunsBackwards(t *testing.T) {
	p := newReceipt()
	p.Report.State, p.Report.Word, p.Report.Error = protocol.Undeliverable, []byte("no such user"), []byte("0032")
	frame := encode(t, server(), p)
	m, known := native(t, frame)
	assert.Equal(t, message{
		source: address{1, 1, []byte("447700900123")}, destination: address{5, 0, []byte("Acme")}, esmClass: 4,
		serviceType: []byte{}, schedule: []byte{}, validity: []byte{},
		shortMessage: []byte("id:69b57a0c00100001 sub:001 dlvrd:000 submit date:2603141508 done date:2603141509 stat:UNDELIV err:032 text:"),
	}, m)
	assert.Equal(t, knownTLVs{receiptedID: []byte("69b57a0c00100001\x00"), state: []byte{5}, network: []byte{3, 0, 32}}, known)

	back := decode(t, client(), frame).Message
	assert.Equal(t, p.Message.From, back.From)
	assert.Equal(t, p.Message.To, back.To)
}

func TestEveryStateSurvivesReceiptAndQuery(t *testing.T) {
	for state := range protocol.Unknown + 1 {
		p := newReceipt()
		p.Report.State = state
		assert.Equal(t, state, decode(t, client(), encode(t, server(), p)).Report.State)
		p.Kind, p.Response = protocol.Query, true
		assert.Equal(t, state, decode(t, client(), encode(t, server(), p)).Report.State)
	}
}
