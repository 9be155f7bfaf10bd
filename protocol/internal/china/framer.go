package china

import (
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Framer reads and writes the frames of one connection. It keeps its walker and
// its working space, so that a PDU costs no allocation.
type Framer struct {
	Format *Format
	// Scratch holds the fields of the PDU being written that had to be rewritten.
	Scratch []byte

	// Carriage is that of the link's options, and Extras gathers those of the PDU being read.
	Carriage protocol.Carriage
	Extras   protocol.ExtrasReader

	walker  wire.Walker
	numbers [][]byte
	seq     uint32
}

// Open resets p, fills it from frame's header, and readies Read.
func (f *Framer) Open(frame []byte, p *protocol.PDU) (Header, error) {
	var header Header
	p.Reset()
	f.walker = wire.Reader(frame)
	f.Format.headerLayout(&f.walker, &header)
	p.Kind = f.Format.command(header.Command).Kind
	p.Response = header.Command&ResponseBit != 0
	p.Seq, p.Echo.Command = header.Seq, header.Command
	return header, f.walker.Err()
}

// Read fills body from the frame last opened.
func (f *Framer) Read(body Body) error {
	body.Layout(&f.walker)
	return f.walker.Err()
}

// Begin readies the framer to write after dst.
func (f *Framer) Begin(dst []byte) {
	f.walker, f.Scratch = wire.Writer(dst), f.Scratch[:0]
}

// Fail makes Finish return an error, unless an earlier call has done so.
func (f *Framer) Fail(field, problem string) { f.walker.Fail(field, problem) }

// Finish writes the frame. On failure it returns what Begin was given.
func (f *Framer) Finish(header Header, body Body) ([]byte, error) {
	dst := f.walker.Bytes()
	f.Format.headerLayout(&f.walker, &header)
	body.Layout(&f.walker)
	if err := f.walker.Err(); err != nil {
		return dst, err
	}
	out := f.walker.Bytes()
	binary.BigEndian.PutUint32(out[len(dst):], uint32(len(out)-len(dst)))
	return out, nil
}

// FinishCounted is Finish for CMPP and SMGP, whose header follows from p's kind
// and number. body is nil when the protocol has no such PDU.
func (f *Framer) FinishCounted(p *protocol.PDU, body Body) ([]byte, error) {
	switch {
	case body == nil && p.Response:
		return f.walker.Bytes(), nil
	case body == nil:
		return f.walker.Bytes(), f.NoSuchRequest(p.Kind)
	}
	header := Header{Command: f.Format.commandFor(p.Kind), Seq: p.Seq}
	if p.Response {
		header.Command |= ResponseBit
	}
	return f.Finish(header, body)
}

// Nested writes a body that travels inside a field, and returns its bytes.
func (f *Framer) Nested(body Body) []byte {
	outer := f.walker
	f.walker = wire.Writer(f.Scratch)
	body.Layout(&f.walker)
	inner := f.walker
	f.walker = outer
	if err := inner.Err(); err != nil {
		f.Fail("report", err.Error())
	}
	return f.Keep(inner.Bytes())
}

// Keep takes Scratch with something appended, and returns that addition.
func (f *Framer) Keep(grown []byte) []byte { return Keep(&f.Scratch, grown) }

// Keep takes *scratch with something appended, and returns that addition.
func Keep(scratch *[]byte, grown []byte) []byte {
	start := len(*scratch)
	*scratch = grown
	return grown[start:len(grown):len(grown)]
}

// Stamp numbers a request, for the protocols that count on each connection.
func (f *Framer) Stamp(request *protocol.PDU) {
	f.seq = max(f.seq+1, 1)
	request.Seq = f.seq
}

// NoSuchRequest is the error for a kind of request that a protocol lacks.
func (f *Framer) NoSuchRequest(kind protocol.Kind) error {
	return Bad(f.Format.CommandName, "the protocol has no "+kind.String()+" request")
}

// ReadBareStatus fills p from a response whose whole body is a status of one octet
// or four, and reports whether it is one. A submit's success needs its id as well.
func (f *Framer) ReadBareStatus(p *protocol.PDU) bool {
	switch body := f.walker.Bytes(); len(body) {
	case 1:
		p.Status = uint32(body[0])
	case 4:
		p.Status = binary.BigEndian.Uint32(body)
	default:
		return false
	}
	return p.Kind != protocol.Submit || p.Status != 0
}
