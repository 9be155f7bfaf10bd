package compat

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
)

// smppMetaData yields the names and values in the group smpp of ?group?name=value&name=value?group?….
// The other groups are for other kinds of link, or for Kannel's own use.
func smppMetaData(metaData []byte) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		pieces := bytes.Split(metaData, []byte("?"))
		for i := 1; i+1 < len(pieces); i += 2 {
			if !bytes.EqualFold(pieces[i], []byte("smpp")) {
				continue
			}
			var fields fasthttp.Args
			fields.ParseBytes(pieces[i+1])
			for name, value := range fields.All() {
				if !yield(string(name), string(value)) {
					return
				}
			}
		}
	}
}

// setMetaData gives a request the TLVs and the sender's type that meta-data names.
func setMetaData(req *admission.Request, metaData []byte, names protocol.TLVNames) error {
	if metaData = bytes.TrimSpace(metaData); len(metaData) == 0 {
		return nil
	}
	if metaData[0] != '?' || bytes.Count(metaData, []byte("?"))%2 != 0 {
		return errors.New("it must be like ?smpp?name=value, and percent-encoded as a whole")
	}
	var tlvs []protocol.TLV
	size := 0
	for name, value := range smppMetaData(metaData) {
		if name == "source_addr_ton" || name == "source_addr_npi" {
			if err := setNumbering(&req.FromNumbering, name, value); err != nil {
				return err
			}
			continue
		}
		tlv, err := names.Parse(name, value)
		if err != nil {
			return err
		}
		if size += len(name) + len(value); size > 2*protocol.MaxTLVBytes {
			return fmt.Errorf("its TLVs must together fit %d bytes", protocol.MaxTLVBytes)
		}
		// As in Kannel, a name's last value counts.
		tlvs = append(slices.DeleteFunc(tlvs, func(earlier protocol.TLV) bool { return earlier.Tag == tlv.Tag }), tlv)
	}
	req.Extras = protocol.ExtrasOf(tlvs...)
	return nil
}

func setNumbering(numbering *protocol.Numbering, name, value string) error {
	n, err := strconv.ParseUint(value, 10, 8)
	if err != nil {
		return fmt.Errorf("%s takes a whole number from 0 to 255", name)
	}
	if !numbering.Set { // Kannel's default is a national E.164 number.
		*numbering = protocol.Numbering{Set: true, TON: 2, NPI: 1}
	}
	if name == "source_addr_ton" {
		numbering.TON = uint8(n)
	} else {
		numbering.NPI = uint8(n)
	}
	return nil
}
