// Package china holds what CMPP, SGIP and SMGP have in common: the shape of a
// frame, authenticators, numbers, content and result tables.
package china

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	// ResponseBit turns a request's command into its response's.
	ResponseBit = 1 << 31
	// MaxFrame holds every legal PDU of the three protocols.
	MaxFrame = 4096
)

// Body is what follows a PDU's header.
type Body interface {
	// Layout walks the fields in order, to read, write or list them.
	Layout(w *wire.Walker)
}

// Empty is the body of a PDU that has none. Stray bytes are ignored.
type Empty struct{}

// Layout implements Body.
func (Empty) Layout(*wire.Walker) {}

// New returns a body of type T, for a Command's table.
func New[T any, P interface {
	*T
	Body
}]() Body {
	return P(new(T))
}

// Command is one request and its response.
type Command struct {
	ID                uint32
	Name              string
	Kind              protocol.Kind
	Request, Response func() Body
}

// Header begins every PDU. Only SGIP has Node and Stamp.
type Header struct {
	Command          uint32
	Node, Stamp, Seq uint32
}

// Format is one protocol's header and commands.
type Format struct {
	// LengthName, CommandName and SequenceName are the header's fields.
	LengthName, CommandName, SequenceName string
	// Triple is true when the sequence number has three words.
	Triple bool
	// ResponseSuffix ends the name of a response.
	ResponseSuffix string
	Names          Names
	Commands       []Command
}

func (f *Format) headerLayout(w *wire.Walker, h *Header) {
	var length uint32 // A writer fills it in last.
	w.U32(f.LengthName, &length)
	w.U32(f.CommandName, &h.Command)
	if f.Triple {
		Triple(w, f.SequenceName, &h.Node, &h.Stamp, &h.Seq)
	} else {
		w.U32(f.SequenceName, &h.Seq)
	}
}

// command finds a request or response. An unlisted one is of kind Unsupported.
func (f *Format) command(id uint32) *Command {
	for i := range f.Commands {
		if f.Commands[i].ID == id&^ResponseBit {
			return &f.Commands[i]
		}
	}
	return &unlisted
}

// commandFor returns the request of a kind that f has. A receipt travels as a reply.
func (f *Format) commandFor(kind protocol.Kind) uint32 {
	if kind == protocol.Receipt {
		kind = protocol.Reply
	}
	return f.Commands[slices.IndexFunc(f.Commands, func(c Command) bool { return c.Kind == kind })].ID
}

var unlisted = Command{Name: "unknown", Request: New[opaque], Response: New[opaque]}

type opaque struct{ bytes []byte }

func (o *opaque) Layout(w *wire.Walker) { w.Raw("body", &o.bytes, Rest(w, len(o.bytes))) }

// FrameLength implements protocol.Dialect.
func (f *Format) FrameLength(buf []byte) (int, error) {
	if len(buf) < 4 {
		return 0, nil
	}
	least := uint32(12)
	if f.Triple {
		least = 20
	}
	length := binary.BigEndian.Uint32(buf)
	if length < least || length > MaxFrame {
		return 0, fmt.Errorf("%s: %d is not between %d and %d", f.LengthName, length, least, MaxFrame)
	}
	return int(length), nil
}

// Describe implements protocol.Dialect.
func (f *Format) Describe(frame []byte) (wire.Fields, error) {
	var fields wire.Fields
	_, _, err := f.Parse(frame, &fields)
	return fields, err
}

// Deriver is a body that can list what its fields mean, such as its text.
type Deriver interface {
	Derive(listing *wire.Fields)
}

// Parse reads a frame into its protocol's own structure, and lists its fields.
func (f *Format) Parse(frame []byte, listing *wire.Fields) (Header, Body, error) {
	var header Header
	w := wire.Reader(frame)
	f.headerLayout(&w, &header)
	if err := w.Err(); err != nil {
		return header, nil, err
	}
	command := f.command(header.Command)
	name, body := command.Name, command.Request()
	if header.Command&ResponseBit != 0 {
		name, body = name+f.ResponseSuffix, command.Response()
	}
	listing.Text("pdu", []byte(name))
	w = wire.Lister(frame, listing)
	f.headerLayout(&w, &header)
	body.Layout(&w)
	if deriver, ok := body.(Deriver); ok && w.Err() == nil {
		deriver.Derive(listing)
	}
	return header, body, w.Err()
}
