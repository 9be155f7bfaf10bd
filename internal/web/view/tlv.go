package view

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/protocol"
)

// TLV is an optional parameter. A request gives one of Text and Hex. A view gives Hex, and Text too if it is printable.
type TLV struct {
	Tag  Tag     `json:"tag"`
	Text *string `json:"text,omitzero"`
	Hex  *string `json:"hex,omitzero"`
}

// Tag is a TLV's name or number. In JSON a number may stand without quotes.
type Tag string

// UnmarshalJSONFrom reads either form.
func (t *Tag) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '"' && kind != '0' && kind != 0 {
		return errors.New(`it must be a name or a number, such as "0x1400"`)
	}
	token, err := decoder.ReadToken()
	if err == nil {
		*t = Tag(strings.TrimSpace(token.String()))
	}
	return err
}

// Parse reads Text by the type that the tag has in names.
func (t *TLV) Parse(names protocol.TLVNames) (protocol.TLV, error) {
	name, err := names.Lookup(string(t.Tag))
	switch {
	case err != nil:
		return protocol.TLV{}, err
	case (t.Text == nil) == (t.Hex == nil):
		return protocol.TLV{}, fmt.Errorf("give %v one of text and hex", name)
	case t.Text != nil:
		return name.Encode(*t.Text)
	}
	value, err := hex.DecodeString(*t.Hex)
	if err != nil {
		return protocol.TLV{}, fmt.Errorf("the hex of %v must be pairs of hexadecimal digits", name)
	}
	return protocol.TLVName{Tag: name.Tag}.Encode(string(value))
}

func ofTLVs(extras *protocol.Extras) (views []TLV) {
	for tlv := range extras.Value().TLVs.All() {
		view := TLV{Tag: Tag(fmt.Sprintf("0x%04X", tlv.Tag)), Hex: new(hex.EncodeToString([]byte(tlv.Value)))}
		if text := strings.TrimSuffix(tlv.Value, "\x00"); text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
			view.Text = &text
		}
		views = append(views, view)
	}
	return views
}
