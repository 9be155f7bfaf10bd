package webhook

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// metaField is one value of Kannel's meta-data.
type metaField struct{ name, value string }

// smppFields are the group smpp. As in Kannel, only the TLVs that the operator has named are in it.
func (e *escapes) smppFields() (fields []metaField) {
	extras := e.Extras
	if e.Kind != message.Reply {
		if kind := kannelType(e.Event); kind == dlrAccepted || kind == dlrRefused {
			return nil
		}
		extras, fields = e.Report.Extras, []metaField{{"dlr_err", e.networkError()}}
	}
	for tlv := range smppTLVs(extras).All() {
		if i := slices.IndexFunc(e.names, func(n protocol.TLVName) bool { return n.Tag == tlv.Tag }); i >= 0 {
			fields = append(fields, metaField{e.names[i].String(), e.names[i].Format(tlv.Value)})
		}
	}
	return fields
}

// smppTLVs leaves out the tags that mean something else in the protocol that they came by.
func smppTLVs(extras *protocol.Extras) protocol.TLVs {
	all := extras.Value()
	return all.TLVs.Filter(func(tag uint16) bool { return all.Family == protocol.FamilySMPP || tag >= protocol.FirstVendorTag })
}

// metaData is %D.
func (e *escapes) metaData() string {
	fields := e.smppFields()
	var text strings.Builder
	if e.Kind != message.Reply {
		mask := "?orig_msg?dlr_mask=" + strconv.Itoa(int(e.Flags)) + "&"
		if fields == nil {
			return "?smpp_resp?" + mask
		}
		text.WriteString(mask)
	}
	text.WriteString("?smpp?")
	for _, field := range fields {
		text.WriteString(url.QueryEscape(field.name) + "=" + url.QueryEscape(field.value) + "&")
	}
	return text.String()
}

// metaValue is %#group#name#.
func (e *escapes) metaValue(code string) string {
	if code == "#orig_msg#dlr_mask#" && e.Kind != message.Reply {
		return strconv.Itoa(int(e.Flags))
	}
	for _, field := range e.smppFields() {
		if code == "#smpp#"+field.name+"#" {
			return field.value
		}
	}
	return ""
}

// networkError is Kannel's dlr_err: the three octets of SMPP's network_error_code.
func (e *escapes) networkError() string {
	network := e.Report.Extras.Octet(protocol.NetworkType)
	if network == 0 {
		network = 3 // GSM
	}
	code, _ := strconv.ParseUint(e.Report.Error, 10, 16) // Kannel too reads a word as 0.
	return string([]byte{network, byte(code >> 8), byte(code)})
}
