package smpp

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	maxShortMessage = 254

	// The values of data_coding that SMPP defines itself. GSM's begin at codingGSMGroups.
	codingASCII, codingOctets, codingLatin1, codingBinary = 0x01, 0x02, 0x03, 0x04
	codingCyrillic, codingHebrew, codingUCS2              = 0x06, 0x07, 0x08
	codingGSMGroups                                       = 0x10

	subunitDisplay = 1
	// The user data header elements for two ports of 8 bits, and of 16.
	shortPortsElement, portsElement = 0x04, 0x05
)

// ParseDataCoding reads a data_coding. It gives GSM for the link's default alphabet.
func ParseDataCoding(b uint8) (text.Coding, text.Marks) {
	switch b {
	case 0:
		return text.GSM, text.Marks{}
	case codingASCII:
		return text.ASCIIOrGSM, text.Marks{}
	case codingLatin1:
		return text.Latin1, text.Marks{}
	case codingCyrillic:
		return text.Cyrillic, text.Marks{}
	case codingHebrew:
		return text.Hebrew, text.Marks{}
	case codingUCS2:
		return text.UCS2, text.Marks{}
	case codingOctets, codingBinary:
		return text.Binary, text.Marks{}
	}
	if b < codingGSMGroups {
		return text.Binary, text.Marks{Scheme: b}
	}
	return text.ParseCodingByte(b)
}

func dataCoding(s *text.Segment, alphabet Alphabet) (uint8, bool) {
	switch s.Coding {
	case alphabet.coding(), alphabet.read():
		return text.CodingByte(text.GSM, s.Marks)
	case text.UCS2, text.Binary:
		return text.CodingByte(s.Coding, s.Marks)
	}
	b := [...]uint8{
		text.ASCII: codingASCII, text.ASCIIOrGSM: codingASCII, text.Latin1: codingLatin1,
		text.Cyrillic: codingCyrillic, text.Hebrew: codingHebrew, text.UTF8: 0,
	}[s.Coding]
	return b, b != 0 && s.Marks.Class == text.NoClass && s.Marks.Scheme == 0
}

// userData returns the content octets, wherever the peer put them. A peer that
// fills both places either repeats the beginning or keeps the header apart.
func (m *message) userData(known *knownTLVs) []byte {
	switch {
	case len(known.payload) == 0:
		return m.shortMessage
	case bytes.HasPrefix(known.payload, m.shortMessage):
		return known.payload
	}
	return slices.Concat(m.shortMessage, known.payload)
}

// readContent fills s, using and returning scratch. It cannot fail: content
// that makes no sense is kept whole as Binary.
func (m *message) readContent(known *knownTLVs, options *Options, s *text.Segment, scratch []byte) []byte {
	data, alphabet := m.userData(known), options.Alphabet
	s.Body, s.Concat = data, known.sar()
	s.Coding, s.Marks = ParseDataCoding(m.dataCoding)
	s.Marks.PID = m.protocolID
	if s.Coding == text.GSM {
		s.Coding = alphabet.read()
	}
	if len(known.subunit) == 1 && known.subunit[0] == subunitDisplay && s.Marks.Scheme == 0 {
		s.Marks.Class, known.flash = text.Flash, true
	}
	if m.esmClass&esmUDH != 0 && len(data) > 0 {
		var err error
		if scratch, err = s.CutUDH(scratch); err != nil {
			s.Coding = text.Binary
		}
	}
	if start := len(scratch); s.Coding == text.GSM && alphabet == GSMPacked {
		scratch = text.Unpack(scratch, s.Body, len(data)-len(s.Body))
		s.Body = since(scratch, start)
	}
	if s.Coding == text.ASCIIOrGSM {
		s.Coding = options.Coding1.coding()
	}
	if s.Concat.Total <= 1 { // A part waits for the others.
		s.Coding = s.Coding.Resolve(s.Body)
	}
	if start := len(scratch); len(known.destinationPort) == 2 && !text.HasElement(s.Header, isPorts) {
		scratch = known.appendPorts(append(scratch, s.Header...))
		s.Header, known.ports = since(scratch, start), true
	}
	return scratch
}

func isPorts(element byte) bool { return element == shortPortsElement || element == portsElement }

func (k *knownTLVs) sar() text.Concat {
	if len(k.sarRef) != 2 || len(k.sarTotal) != 1 || len(k.sarIndex) != 1 {
		return text.Concat{}
	}
	return text.NewConcat(binary.BigEndian.Uint16(k.sarRef), k.sarTotal[0], k.sarIndex[0])
}

// appendPorts turns the port TLVs into the header that every protocol can carry.
func (k *knownTLVs) appendPorts(dst []byte) []byte {
	var source [2]byte
	copy(source[:], k.sourcePort)
	return append(dst, portsElement, 4, k.destinationPort[0], k.destinationPort[1], source[0], source[1])
}

// putContent puts s in m and in the TLVs.
func (c *codec) putContent(w *wire.Walker, m *message, s text.Segment) {
	var ok bool
	if m.dataCoding, ok = dataCoding(&s, c.options.Alphabet); !ok {
		w.Fail("data_coding", "this link has no value for "+s.Coding.String()+" content with these marks")
	}
	m.protocolID = s.Marks.PID
	if s.Concat.Total > 0 && c.options.LongMessages == SAR {
		c.putSAR(&s)
	}
	fits := c.options.LongMessages != Payload || !c.hasTLVs() || s.FitsOneMessage()
	if start := len(c.scratch); s.Coding == text.GSM && c.options.Alphabet == UTF8 {
		c.scratch, _ = text.GSM.Decode(c.scratch, s.Body) // Split wrote these septets.
		s.Body = since(c.scratch, start)
	}
	data, udhLen := s.Body, s.UDHLen()
	if udhLen > 0 {
		m.esmClass |= esmUDH
	}
	if start := len(c.scratch); s.Coding == text.GSM && c.options.Alphabet == GSMPacked {
		c.scratch = text.Pack(s.AppendUDH(c.scratch), s.Body, udhLen)
		data = since(c.scratch, start)
	} else if udhLen > 0 {
		c.scratch = append(s.AppendUDH(c.scratch), s.Body...)
		data = since(c.scratch, start)
	}
	switch {
	case udhLen > 0x100:
		w.Fail("short_message", "the user data header is longer than 255 bytes")
	case len(data) <= maxShortMessage && fits:
		m.shortMessage = data
	case c.hasTLVs() && len(data) <= maxTLVValue:
		c.tlvs.add(tagPayload, data...)
	default:
		w.Fail("short_message", "the content is too long for one PDU")
	}
}

// putSAR moves the segment's place into TLVs where they are allowed. Elsewhere
// it stays for the header, which has room for an 8-bit reference only.
func (c *codec) putSAR(s *text.Segment) {
	if !c.hasTLVs() || s.TiedByHeader() {
		s.Concat.Ref &= 0xFF
		return
	}
	c.tlvs.add(tagSARRef, byte(s.Concat.Ref>>8), byte(s.Concat.Ref))
	c.tlvs.add(tagSARTotal, s.Concat.Total)
	c.tlvs.add(tagSARIndex, s.Concat.Index)
	s.Concat = text.Concat{}
}
