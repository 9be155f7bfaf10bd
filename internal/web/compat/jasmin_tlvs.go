package compat

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/protocol"
)

// JasminTLVTypes gives the type and length of each of Jasmin's types of TLV.
var JasminTLVTypes = map[string]protocol.TLVName{
	"Int1": {Type: protocol.Integer, Length: 1}, "Int2": {Type: protocol.Integer, Length: 2},
	"Int4": {Type: protocol.Integer, Length: 4}, "Int8": {Type: protocol.Integer, Length: 8},
	"OctetString": {Type: protocol.Octets}, "COctetString": {Type: protocol.CString},
}

var errTLVShape = errors.New(`write {"0x1400": "value", "0x1401:Int8": 1} or [[tag, null, type, value]]`)

// scalar is a JSON string's characters, or a number as it was written, since an Int8 does not fit a float.
type scalar string

func (s *scalar) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, kind, err := readValue(decoder)
	if kind == '"' || kind == '0' {
		*s = scalar(value)
	} else if err == nil && kind != 'n' {
		err = errTLVShape
	}
	return err
}

// customTLV is an entry of custom_tlvs. kind is empty where named_tlvs gives the type.
type customTLV struct{ tag, kind, value scalar }

// UnmarshalJSONFrom reads an entry of the list form.
func (t *customTLV) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '{' {
		var entry struct {
			Tag   scalar `json:"tag"`
			Value scalar `json:"value"`
		}
		err := json.UnmarshalDecode(decoder, &entry)
		t.tag, t.value = entry.Tag, entry.Value
		return err
	}
	var row []scalar
	switch err := json.UnmarshalDecode(decoder, &row); {
	case err != nil || len(row) < 2:
		return errTLVShape
	case len(row) >= 4:
		*t = customTLV{row[0], row[2], row[3]}
	default:
		t.tag, t.value = row[0], row[len(row)-1]
	}
	return nil
}

func (t customTLV) encode(names protocol.TLVNames) (protocol.TLV, error) {
	name, err := names.Lookup(string(t.tag))
	if err != nil {
		return protocol.TLV{}, err
	}
	if kind := strings.TrimSpace(string(t.kind)); kind != "" {
		typed, known := JasminTLVTypes[kind]
		if !known {
			return protocol.TLV{}, fmt.Errorf("%.20q is not a type of TLV", kind)
		}
		name.Type, name.Length = typed.Type, typed.Length
	}
	value := string(t.value)
	if digits, isHex := strings.CutPrefix(strings.ToLower(value), "0x"); isHex && name.Type == protocol.Integer {
		if n, err := strconv.ParseUint(digits, 16, 64); err == nil {
			value = strconv.FormatUint(n, 10)
		}
	}
	return name.Encode(value)
}

// readCustomTLVs keeps the order in which they were written.
func readCustomTLVs(document []byte) (entries []customTLV, err error) {
	if document[0] != '{' {
		err = json.Unmarshal(document, &entries)
		return entries, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document))
	for _, err = decoder.ReadToken(); err == nil && decoder.PeekKind() != '}'; {
		var key, value scalar
		err = errors.Join(key.UnmarshalJSONFrom(decoder), value.UnmarshalJSONFrom(decoder))
		tag, kind, _ := strings.Cut(string(key), ":")
		entries = append(entries, customTLV{scalar(tag), scalar(kind), value})
	}
	return entries, err
}

// customTLVs returns nil for the empty list or object that some clients always send.
func customTLVs(document []byte, names protocol.TLVNames) (*protocol.Extras, error) {
	if document = bytes.TrimSpace(document); len(document) == 0 {
		return nil, nil
	}
	entries, err := readCustomTLVs(document)
	if err != nil {
		return nil, errTLVShape
	}
	tlvs := make([]protocol.TLV, len(entries))
	for i, entry := range entries {
		if tlvs[i], err = entry.encode(names); err != nil {
			return nil, err
		}
	}
	return protocol.ExtrasOf(tlvs...), nil
}
