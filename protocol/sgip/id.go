package sgip

import (
	"math"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	wordDigits         = 10
	submitSequenceName = "SubmitSequenceNumber"
)

// sequence is a SequenceNumber, which for a Submit is also the message's id. As
// text it is three words of ten digits.
type sequence struct{ node, stamp, seq uint32 }

func newSequence(node uint32, id protocol.ID) sequence {
	return sequence{node, uint32(beijing.StampOf(id.Time())), uint32(id)}
}

func (s *sequence) walk(w *wire.Walker) {
	china.Triple(w, submitSequenceName, &s.node, &s.stamp, &s.seq)
}

func (s sequence) append(dst []byte) []byte {
	for _, word := range [...]uint32{s.node, s.stamp, s.seq} {
		dst = digits.Append(dst, uint64(word), wordDigits)
	}
	return dst
}

// text writes s in p's Scratch, as PDU.ID has it.
func (s sequence) text(p *protocol.PDU) []byte { return china.Keep(&p.Scratch, s.append(p.Scratch)) }

func parseSequence(text []byte) (sequence, bool) {
	var words [3]uint32
	if len(text) != len(words)*wordDigits {
		return sequence{}, false
	}
	for i := range words {
		word, ok := digits.Parse(text[i*wordDigits:][:wordDigits])
		if !ok || word > math.MaxUint32 {
			return sequence{}, false
		}
		words[i] = uint32(word)
	}
	return sequence{words[0], words[1], words[2]}, true
}

// sequence reads a PDU.ID that is to be sent in a field.
func (c *codec) sequence(field string, text []byte) sequence {
	s, ok := parseSequence(text)
	if !ok {
		c.framer.Fail(field, "must be three numbers of 32 bits, in ten digits each")
	}
	return s
}

// AppendID leaves the node id zero, as that belongs to a link's settings.
func (dialect) AppendID(dst []byte, id protocol.ID) []byte { return newSequence(0, id).append(dst) }

func (dialect) ParseID(text []byte, now time.Time) (protocol.ID, bool) {
	s, ok := parseSequence(text)
	if !ok {
		return 0, false
	}
	return china.ID(beijing.Stamp(s.stamp), s.seq, now)
}
