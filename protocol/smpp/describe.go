package smpp

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

var commandNames = map[uint32]string{
	bindReceiver: "bind_receiver", bindTransmitter: "bind_transmitter", bindTransceiver: "bind_transceiver",
	querySM: "query_sm", submitSM: "submit_sm", deliverSM: "deliver_sm", unbind: "unbind", replaceSM: "replace_sm",
	cancelSM: "cancel_sm", outbind: "outbind", enquireLink: "enquire_link", submitMulti: "submit_multi",
	alertNotification: "alert_notification", dataSM: "data_sm",
}

func commandName(command uint32) string {
	name, known := commandNames[command&^responseBit]
	switch {
	case command == genericNack:
		return "generic_nack"
	case !known:
		return "unknown"
	case command&responseBit != 0:
		return name + "_resp"
	}
	return name
}

type body interface{ layout(w *wire.Walker) }

// newBody returns the empty body of a command, or nil if we know of none.
func newBody(command uint32) body {
	switch command {
	case bindReceiver, bindTransmitter, bindTransceiver:
		return new(bind)
	case bindReceiver | responseBit, bindTransmitter | responseBit, bindTransceiver | responseBit:
		return new(bindResponse)
	case submitSM, deliverSM:
		return new(message)
	case dataSM:
		return new(dataMessage)
	case submitSM | responseBit, deliverSM | responseBit, dataSM | responseBit:
		return new(idResponse)
	case submitMulti:
		return new(multiMessage)
	case submitMulti | responseBit:
		return new(multiResponse)
	case querySM:
		return new(query)
	case querySM | responseBit:
		return new(queryResponse)
	case cancelSM:
		return new(cancel)
	case replaceSM:
		return new(replacement)
	case alertNotification:
		return new(alert)
	case outbind:
		return new(invitation)
	}
	return nil
}

func (dialect) Describe(frame []byte) (wire.Fields, error) {
	var fields wire.Fields
	if len(frame) >= headerLen {
		fields.Text("command", []byte(commandName(binary.BigEndian.Uint32(frame[4:]))))
	}
	var h header
	w := wire.Lister(frame, &fields)
	if h.layout(&w); w.Err() == nil && int(h.length) != len(frame) {
		w.Fail("command_length", "it is not the length of the PDU")
	}
	b := newBody(h.command)
	switch {
	case w.Err() != nil, len(frame) == headerLen && (b == nil || h.status != statusOK):
	case b == nil:
		fields.Hex("body_hex", w.Bytes())
	default:
		if b.layout(&w); w.Err() == nil {
			describeTLVs(&w, &fields)
			describeText(b, w.Bytes(), &fields)
		}
	}
	return listRepeats(fields), w.Err()
}

func describeTLVs(w *wire.Walker, fields *wire.Fields) {
	var list []json.RawMessage
	rest := tlvs(w.Bytes())
	for tag, value, ok := rest.next(); ok; tag, value, ok = rest.next() {
		var tlv wire.Fields
		tlv.Number("tag", uint64(tag))
		if name := tagName(tag); name != "" {
			tlv.Text("name", []byte(name))
		}
		tlv.Hex("value_hex", value)
		list = append(list, tlv.JSON())
	}
	if len(list) > 0 {
		fields.List("tlvs", list)
	}
	if len(rest) >= tlvHeaderLen {
		w.Fail("tlvs", "the PDU ends inside a TLV")
	}
}

// describeText adds readable content, taking data_coding 0 as unpacked GSM.
func describeText(b body, rest tlvs, fields *wire.Fields) {
	m, hasContent := b.(interface {
		readContent(*knownTLVs, *Options, *text.Segment, []byte) []byte
	})
	if !hasContent {
		return
	}
	var known knownTLVs
	var segment text.Segment
	known.read(rest)
	m.readContent(&known, newOptions(), &segment, nil)
	if content, _ := text.Join([]text.Segment{segment}); !content.Binary && content.Body != "" {
		fields.Text("text", []byte(content.Body))
	}
}

// listRepeats gathers the values of a name that occurs several times, as in
// submit_multi, into one list, since a JSON object keeps only one.
func listRepeats(fields wire.Fields) wire.Fields {
	values := map[string][]json.RawMessage{}
	for _, field := range fields {
		values[field.Name] = append(values[field.Name], field.Value)
	}
	var merged wire.Fields
	for _, field := range fields {
		if list := values[field.Name]; len(list) == 1 {
			merged = append(merged, field)
		} else if !slices.ContainsFunc(merged, func(f wire.Field) bool { return f.Name == field.Name }) {
			merged.List(field.Name, list)
		}
	}
	return merged
}
