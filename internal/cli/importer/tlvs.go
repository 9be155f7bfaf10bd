package importer

import (
	"encoding/hex"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Tag is a TLV's.
type Tag uint16

// MarshalYAML writes hexadecimal, as carriers' documents do.
func (t Tag) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprintf("0x%04X", uint16(t))}, nil
}

// NamedTLV is an entry of named_tlvs.
type NamedTLV struct {
	Name   string `yaml:"name,omitempty"`
	Tag    Tag    `yaml:"tag"`
	Type   string `yaml:"type"`
	Length int    `yaml:"length,omitempty"`
}

// FixedTLV is added to every submit of a link.
type FixedTLV struct {
	Tag Tag    `yaml:"tag"`
	Hex string `yaml:"hex"`
}

// Fixed returns the setting that adds a TLV.
func Fixed(tlv protocol.TLV) FixedTLV {
	return FixedTLV{Tag(tlv.Tag), hex.EncodeToString([]byte(tlv.Value))}
}

// NameTLV adds an entry to named_tlvs, unless it is there or is at odds with one that is.
func (d *Document) NameTLV(name protocol.TLVName) error {
	if err := name.Validate(); err != nil {
		return err
	}
	added := NamedTLV{name.Name, Tag(name.Tag), name.Type.String(), name.Length}
	for i, earlier := range d.NamedTLVs {
		switch {
		case !strings.EqualFold(earlier.Name, added.Name) || added.Name == "" && earlier.Tag != added.Tag:
		case earlier.Tag != added.Tag || earlier.Type != added.Type || name.Type == protocol.Integer && earlier.Length != added.Length:
			return fmt.Errorf("%v already has another tag or type, and a TLV has the same ones on every channel", name)
		default:
			if earlier.Length != 0 && (added.Length == 0 || added.Length > earlier.Length) {
				d.NamedTLVs[i].Length = added.Length
			}
			return nil
		}
	}
	d.NamedTLVs = append(d.NamedTLVs, added)
	return nil
}
