package webhook

import (
	"encoding/hex"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/protocol"
)

// vendorTLV is an entry of custom_tlvs.
type vendorTLV struct {
	Tag    uint16 `json:"tag"`
	Length int    `json:"length"`
	Type   string `json:"type"`
	Value  string `json:"value"`
}

// addJasminTLVs gives SMPP's own TLVs as tlv_params, and all others as custom_tlvs.
func addJasminTLVs(fields url.Values, tlvs protocol.TLVs) error {
	standard := map[string]jsontext.Value{}
	var custom []vendorTLV
	for tlv := range tlvs.All() {
		switch name, digits := protocol.TLVNames(nil).OfTag(tlv.Tag), hex.EncodeToString([]byte(tlv.Value)); {
		case name.Name == "":
			custom = append(custom, vendorTLV{tlv.Tag, len(tlv.Value), "OctetString", digits})
		case name.Type == protocol.Integer && len(tlv.Value) == name.Length:
			standard[name.Name] = jsontext.Value(name.Format(tlv.Value))
		default:
			standard[name.Name] = jsontext.Value(`"` + digits + `"`)
		}
	}
	if len(standard) > 0 {
		document, err := json.Marshal(standard, json.Deterministic(true))
		if err != nil {
			return err
		}
		fields.Set("tlv_params", string(document))
	}
	if len(custom) == 0 {
		return nil
	}
	document, err := json.Marshal(custom)
	fields.Set("custom_tlvs", string(document))
	return err
}
