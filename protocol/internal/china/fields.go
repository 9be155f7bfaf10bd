package china

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Rest is the size of a field that ends its PDU: what is left when reading, and
// written when writing.
func Rest(w *wire.Walker, written int) int {
	if w.Writing() {
		return written
	}
	return len(w.Bytes())
}

// End refuses bytes after the last field. They mean that the fields before them
// were not where we looked, as when the peer speaks another version.
func End(w *wire.Walker, last string) {
	if Rest(w, 0) > 0 {
		w.Fail(last, "the PDU goes on after its last field")
	}
}

// Array lists what walk visits as one array.
func Array(w *wire.Walker, name string, walk func()) {
	group := collect(w, walk)
	if listing := w.Listing(); listing != nil {
		items := make([]json.RawMessage, len(group))
		for i, field := range group {
			items[i] = field.Value
		}
		listing.List(name, items)
	}
}

// Object lists what walk visits as one object.
func Object(w *wire.Walker, name string, walk func()) {
	w.Listing().Object(name, collect(w, walk))
}

// Unlisted keeps what walk visits out of the listing.
func Unlisted(w *wire.Walker, walk func()) { collect(w, walk) }

// collect takes back from the listing what walk adds to it.
func collect(w *wire.Walker, walk func()) wire.Fields {
	listing := w.Listing()
	if listing == nil {
		walk()
		return nil
	}
	start := len(*listing)
	walk()
	group := slices.Clone((*listing)[start:])
	*listing = (*listing)[:start]
	return group
}

// Triple walks SGIP's sequence number.
func Triple(w *wire.Walker, name string, node, stamp, seq *uint32) {
	Array(w, name, func() {
		w.U32(name, node)
		w.U32(name, stamp)
		w.U32(name, seq)
	})
}

// Numbers walks a count of one octet and that many numbers of a fixed width.
func Numbers(w *wire.Walker, countName, name string, list *[][]byte, width, most int) {
	count := uint8(min(len(*list), math.MaxUint8))
	w.U8(countName, &count)
	if count == 0 || int(count) > most {
		w.Fail(countName, "there must be 1 to "+strconv.Itoa(most)+" recipients")
		return
	}
	if !w.Writing() {
		*list = slices.Grow((*list)[:0], int(count))[:count]
	}
	Array(w, name, func() {
		for i := range *list {
			w.Padded(name, &(*list)[i], width)
		}
	})
}

// Counted walks a length of one octet and that many octets.
func Counted(w *wire.Walker, lengthName, name string, v *[]byte) {
	length := uint8(min(len(*v), math.MaxUint8))
	w.U8(lengthName, &length)
	w.Raw(name, v, int(length))
}
