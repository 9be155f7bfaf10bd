// Package text codes message content for the wire, splits it into parts, and
// joins parts again. It never shortens text or replaces a character.
package text

// Coding is how the octets of a segment are to be read.
type Coding uint8

// GSM is the GSM 03.38 default alphabet with one septet in each octet; a codec
// packs it if its link wants that. UCS2 is UTF-16, big-endian.
const (
	GSM Coding = iota
	ASCII
	Latin1
	UCS2
	GB18030
	Binary
	Cyrillic
	Hebrew
	// ASCIIOrGSM is only read: its sender says ASCII, and may have written GSM. The
	// octets of the whole message decide; see Resolve.
	ASCIIOrGSM
	// UTF8 is only read, from links that write their default alphabet so.
	UTF8
)

// Class is the GSM message class, shifted by one so that zero is none.
type Class uint8

// The classes.
const (
	NoClass Class = iota
	// Flash is class 0: shown at once and not stored.
	Flash
	Class1
	Class2
	Class3
)

// Marks are the instructions to the phone that travel beside the content.
type Marks struct {
	Class Class
	// PID is the GSM protocol identifier.
	PID uint8
	// Scheme, when not zero, is a whole GSM coding byte that says more than a
	// coding and a class can, such as a message-waiting indication. It is sent
	// as it is.
	Scheme uint8
}

// Content is a whole message, free of any protocol.
type Content struct {
	// Body is UTF-8, or raw octets when Binary is set.
	Body   string
	Binary bool
	// Wide keeps text in UCS-2 even if it would fit a narrow coding.
	Wide bool
	// Header holds user data header elements other than concatenation, such as
	// ports, without the leading length octet. Every part repeats them, but for
	// those that belong to the first alone.
	Header string
	Marks  Marks
	// Cuts, when not empty, is how the sender cut a long message that must stay so.
	// Only Join and Split know its form.
	Cuts string
}

// Method is how the parts of a long message are tied together.
type Method uint8

// Payload sends the whole content in one PDU, for the carrier to split.
const (
	UDH Method = iota
	SAR
	Payload
)

// Concat places a segment in a long message. Total is 0 when it stands alone.
type Concat struct {
	Ref          uint16
	Total, Index uint8
}

// Segment is one PDU's share of a message.
type Segment struct {
	Coding Coding
	Marks  Marks
	Concat Concat
	// Header is as in Content.
	Header []byte
	// Body is the coded content, without any header.
	Body []byte
}

// Profile is what one link can carry.
type Profile struct {
	// Narrow is used for text that fits it: GSM, ASCII or Latin1.
	Narrow Coding
	// NarrowAlone and NarrowPart are how many narrow units fit a message that
	// stands alone, and one part of a long one.
	NarrowAlone, NarrowPart int
	// Wide is used for other text: UCS2, or GB18030 where it fits one message.
	Wide   Coding
	Method Method
	// Reserve is the length, in characters, of a signature that the carrier adds
	// to the first part. Such a signature is Chinese, so it makes all text wide.
	Reserve int
	// Languages are the national tables that may be used for text that GSM lacks.
	Languages Languages
}

// Standard is the profile of a GSM network.
var Standard = Profile{Narrow: GSM, NarrowAlone: 160, NarrowPart: 153, Wide: UCS2}

// MaxParts is the most parts that a concatenation header can count.
const MaxParts = 255
