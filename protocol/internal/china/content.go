package china

import (
	"bytes"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// The formats that the protocols list. Any other is a GSM coding byte.
const (
	formatASCII   = 0
	formatSIM     = 3
	formatGB18030 = 15
)

// udhiMask also takes SMPP's bit, which bridges pass through.
const udhiMask = 0x41

// Content is a segment as the wire has it.
type Content struct {
	PID, UDHI, Format uint8
	// Bytes begin with the user data header when UDHI says so.
	Bytes []byte
}

// ReadContent fills p's segment.
func (f *Framer) ReadContent(c *Content, p *protocol.PDU) error {
	if err := c.read(p); err != nil {
		return Bad(f.Format.Names.Content, err.Error())
	}
	return nil
}

func (c *Content) read(p *protocol.PDU) (err error) {
	s := &p.Message.Segment
	s.Coding, s.Marks = parseFormat(c.Format)
	s.Marks.PID, s.Body = c.PID, c.Bytes
	if c.UDHI&udhiMask != 0 {
		p.Scratch, err = s.CutUDH(p.Scratch)
	}
	return err
}

func parseFormat(format uint8) (text.Coding, text.Marks) {
	switch format {
	case formatSIM:
		return text.Binary, text.Marks{Class: text.Class2}
	case formatGB18030:
		return text.GB18030, text.Marks{}
	}
	coding, marks := text.ParseCodingByte(format)
	if coding == text.GSM {
		coding = text.ASCII // These links write the default alphabet as ASCII.
	}
	return coding, marks
}

// Content writes a message's segment.
func (f *Framer) Content(m *protocol.Message) Content {
	s := &m.Segment
	format, ok := formatOf(s)
	if !ok {
		f.Fail(f.Format.Names.Format, "no format stands for this "+s.Coding.String()+" content")
	} else if s.Coding == text.Binary && m.Extras.Octet(protocol.SIMWrite) != 0 {
		format = formatSIM
	}
	c := Content{PID: s.Marks.PID, Format: format, Bytes: s.Body}
	if s.UDHLen() > 0 {
		c.UDHI, c.Bytes = 1, f.Keep(append(s.AppendUDH(f.Scratch), s.Body...))
	}
	return c
}

func formatOf(s *text.Segment) (uint8, bool) {
	switch s.Coding {
	case text.Binary:
		// SMPP's own codings, such as JIS, have values that mean others here.
		if coding, _ := parseFormat(s.Marks.Scheme); s.Marks.Scheme != 0 && s.Marks.Scheme <= formatGB18030 && coding != text.Binary {
			return s.Marks.Scheme, false
		}
	case text.GB18030:
		return formatGB18030, s.Marks.Class == text.NoClass && s.Marks.Scheme == 0
	case text.ASCII:
		return text.CodingByte(text.GSM, s.Marks)
	case text.GSM:
		if bytes.ContainsFunc(s.Body, differsFromASCII) {
			return formatASCII, false
		}
	}
	return text.CodingByte(s.Coding, s.Marks)
}

// differsFromASCII reports whether a GSM septet is another character in ASCII.
func differsFromASCII(r rune) bool {
	return r < ' ' && r != '\n' && r != '\r' || r == '$' || r == '@' || r > 'Z' && r < 'a' || r > 'z'
}

// Derive lists the user data header and the text, as far as they can be read.
func (c *Content) Derive(listing *wire.Fields) {
	var p protocol.PDU
	if c.read(&p) != nil {
		return
	}
	s := p.Message.Segment
	if header := c.Bytes[:len(c.Bytes)-len(s.Body)]; len(header) > 0 {
		var udh wire.Fields
		udh.Hex("hex", header)
		udh.Number("ref", uint64(s.Concat.Ref))
		udh.Number("total", uint64(s.Concat.Total))
		udh.Number("index", uint64(s.Concat.Index))
		listing.Object("udh", udh)
	}
	if content, err := text.Join([]text.Segment{s}); err == nil && !content.Binary {
		listing.Text("text", []byte(content.Body))
	}
}
