package cmpp

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Version is the protocol's version, as CONNECT writes it.
type Version uint8

// AnyVersion leaves the choice to the dialect, or to the peer's CONNECT.
const (
	AnyVersion Version = 0
	Version2   Version = 0x20
	Version3   Version = 0x30
)

// UnmarshalText reads "2.0", "3.0" or "auto".
func (v *Version) UnmarshalText(name []byte) error {
	switch string(name) {
	case "auto":
		*v = AnyVersion
	case "2", "2.0":
		*v = Version2
	case "3", "3.0":
		*v = Version3
	default:
		return fmt.Errorf("%q is not a version; use 2.0, 3.0 or auto", name)
	}
	return nil
}

func (v Version) handsetWidth() int {
	if v == Version2 {
		return china.NumberWidth
	}
	return 32
}

// terminalType walks an octet that 2.0 lacks.
func (v Version) terminalType(w *wire.Walker, name string, value *uint8) {
	if v == Version3 {
		w.U8(name, value)
	}
}

// tail walks the last field of a SUBMIT or DELIVER.
func (v Version) tail(w *wire.Walker, value *[]byte, linkWidth int) {
	name, width := "LinkID", linkWidth
	if v == Version2 {
		name, width = "Reserve", reserveWidth
	}
	china.Token(w, name, value, width)
	china.End(w, name)
}

func (v Version) tailField() protocol.Field {
	if v == Version2 {
		return protocol.Reserve
	}
	return protocol.LinkID
}
