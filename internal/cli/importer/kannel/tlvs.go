package kannel

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/protocol"
)

// tlv is a group smpp-tlv.
type tlv struct {
	tag importer.Tag
	// links are the smsc-ids that it is for, or none for all.
	links []string
	// fixed is its const, if it has one.
	fixed *importer.FixedTLV
}

var tlvTypes = map[string]protocol.TLVType{"integer": protocol.Integer, "nulterminated": protocol.CString, "octetstring": protocol.Octets}

func (c *conversion) readTLVs() {
	for _, g := range c.each("smpp-tlv") {
		if g.Lacks("name", "tag", "type") {
			continue
		}
		kind, known := tlvTypes[strings.ToLower(strings.TrimSpace(g.Take("type")))]
		if !known {
			g.LeaveOut("its type is none of integer, nulterminated and octetstring")
			continue
		}
		name := protocol.TLVName{
			Name: strings.TrimSpace(g.Take("name")), Tag: uint16(g.Line("tag").Number(1, 0xFFFF, 0)), Type: kind, Length: g.Line("length").Number(0, 0xFFFF, 0),
		}
		if err := c.NameTLV(name); err != nil {
			g.LeaveOut("%v", err)
			continue
		}
		t := &tlv{tag: importer.Tag(name.Tag), links: entries(g.Line("smsc-id"))}
		if line := g.Line("const"); line != nil {
			if value, err := name.Encode(line.Take()); err != nil {
				line.LeaveOut("%v", err)
			} else {
				t.fixed = new(importer.Fixed(value))
			}
		}
		c.tlvs = append(c.tlvs, t)
	}
}

// setTLVs lets a link pass the TLVs that are defined for it, and no others.
func (c *conversion) setTLVs(options *importer.SMPPOptions, id string) {
	if len(c.tlvs) == 0 || options.Version == "3.3" {
		return
	}
	passed := []importer.Tag{}
	for _, t := range c.tlvs {
		if len(t.links) > 0 && !slices.Contains(t.links, id) || slices.Contains(passed, t.tag) {
			continue
		}
		if passed = append(passed, t.tag); t.fixed != nil {
			options.TLVs = append(options.TLVs, *t.fixed)
		}
	}
	options.PassTLVs = &passed
}
