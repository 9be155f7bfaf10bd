package sheet

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Recipients is what a list holds.
type Recipients uint8

// Addresses are those of the media that use no phone number.
const (
	Phones Recipients = iota
	Addresses
	PhonesOrAddresses
)

// addressHeaders are in folded form.
var addressHeaders = strings.Fields("email mail emailaddress address to token openid user userid recipient 邮箱 电子邮箱 电子邮件 郵箱 電郵")

func likeAddress(cell string) bool {
	in, address := medium.OfListed(cell)
	_, err := in.ReadAddress(address)
	return !in.UsesPhone() && err == nil
}

// addressLayout needs a header, unless the first line has one address whose form tells it apart.
func addressLayout(top []Row, o Options) (Layout, error) {
	names, headers := addressHeaders, top
	if o.PhoneColumn != "" {
		names = []string{o.PhoneColumn}
	}
	if o.Columns != nil {
		headers = []Row{{Cells: o.Columns}}
	}
	for _, row := range headers {
		layout := Layout{Header: row.Cells, FirstLine: row.Line + 1, width: len(row.Cells), spell: o.Spell, addresses: true}
		found := columnsWhere(row.Cells, likeAddress)
		if found == nil {
			found = columnsNamed(row.Cells, names)
		} else {
			layout.Header, layout.FirstLine = nil, row.Line
		}
		if len(found) > 1 {
			return layout, Needs(PhoneColumn, "columns %d and %d could both be the addresses; name one in a header, and with %s", found[0]+1, found[1]+1, o.Spell(PhoneColumn, ""))
		}
		if len(found) == 1 {
			layout.Phone = found[0]
			return layout, nil
		}
	}
	return Layout{}, Needs(PhoneColumn, "no header such as email, token or user was found; name the column of addresses with %s", o.Spell(PhoneColumn, ""))
}
