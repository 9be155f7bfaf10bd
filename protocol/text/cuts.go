package text

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// piece is one part of a long message as its sender cut it.
type piece struct{ header, body string }

// appendCut adds a part to Content.Cuts: the lengths of its body and header, then the header.
func appendCut(cuts, header []byte, bodyLen int) []byte {
	return append(append(binary.BigEndian.AppendUint32(cuts, uint32(bodyLen)), byte(len(header))), header...)
}

const cutLen = 5

// cutsOf returns the cuts that must be kept: those of binary content, and those of
// text whose parts have elements of their own. Other text is cut afresh.
func cutsOf(segments []Segment, isBinary bool) string {
	if len(segments) == 1 {
		return ""
	}
	first := segments[0].textHeader()
	alike := !slices.ContainsFunc(segments[1:], func(s Segment) bool { return !bytes.Equal(s.textHeader(), first) })
	if alike && !HasElement(first, isUnrepeated) && (!isBinary || isCutFull(segments)) {
		return ""
	}
	var cuts []byte
	// A character that is cut in two goes with the later part.
	for i, start := 0, 0; i < len(segments); i++ {
		header, length := segments[i].Header, len(segments[i].Body)
		if !isBinary {
			header, length = segments[i].textHeader(), 0
			if decoded, ok := appendRun(nil, segments[start:i+1]); ok {
				length, start = len(decoded), i+1
			}
		}
		cuts = appendCut(cuts, header, length)
	}
	return string(cuts)
}

// isCutFull reports whether binary parts with one header are cut just as Split would cut them.
func isCutFull(segments []Segment) bool {
	room, last := radioOctets-1-concat8Len-len(segments[0].Header), len(segments)-1
	aloneRoom := radioOctets - (&Segment{Header: segments[0].Header}).UDHLen()
	return len(segments[last].Body) > 0 && len(segments[last].Body) <= room && (last > 1 || len(segments[last].Body)+room > aloneRoom) &&
		!slices.ContainsFunc(segments[:last], func(s Segment) bool { return len(s.Body) != room })
}

// pieces applies c.Cuts. If the text has changed since, as by a signature before it,
// the difference falls in the first piece.
func (c *Content) pieces() []piece {
	var pieces []piece
	var lengths []int
	for rest := c.Cuts; len(rest) >= cutLen && len(rest) >= cutLen+int(rest[cutLen-1]); {
		end := cutLen + int(rest[cutLen-1])
		pieces, lengths = append(pieces, piece{header: rest[cutLen:end]}), append(lengths, int(binary.BigEndian.Uint32([]byte(rest[:4]))))
		rest = rest[end:]
	}
	body := c.Body
	for i := len(pieces) - 1; i >= 0; i-- {
		start := max(len(body)-lengths[i], 0)
		for start > 0 && (i == 0 || !c.Binary && start < len(body) && !utf8.RuneStart(body[start])) {
			start--
		}
		pieces[i].body, body = body[start:], body[:start]
	}
	return pieces
}

// cutAsSent returns the parts of content that has Cuts, not yet numbered. A piece too long
// for the link is cut further. It returns nil when the content is better cut afresh.
func cutAsSent(c *Content, p *Profile, pl plan) (parts []Segment) {
	pieces, ownElements := c.pieces(), false
	if pl.coding == GB18030 {
		pl.coding = UCS2
	}
	// Parts that have no element at all are left to the link's own method.
	tied := slices.ContainsFunc(pieces, func(p piece) bool { return p.header != "" })
	for i, piece := range pieces {
		pl.units = len(piece.body) // It only sizes a buffer.
		if pl.setRoom(piece.header, p); pl.first < minRoom {
			return nil
		}
		ownElements = ownElements || i > 0 && piece.header != repeated(c.Header)
		parts = pl.appendParts(parts, &Content{Header: piece.header, Body: piece.body, Marks: c.Marks}, tied)
	}
	if len(parts) < 2 || len(parts) > len(pieces) && !ownElements {
		return nil
	}
	return parts
}
