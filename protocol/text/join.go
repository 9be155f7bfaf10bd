package text

import (
	"errors"
	"fmt"
	"slices"
)

// Join makes one content of segments that are in index order, with the header
// and marks of the first. If the octets are not text in their coding, it
// returns an error and also the content as Binary.
func Join(segments []Segment) (Content, error) {
	if len(segments) == 0 {
		return Content{}, errors.New("there are no segments to join")
	}
	first := &segments[0]
	c := Content{Header: string(first.textHeader()), Marks: first.Marks}
	var decoded []byte
	for rest := segments; len(rest) > 0; {
		// A character may be cut across parts, so equal codings are read as one.
		coding, tables, n := rest[0].Coding, rest[0].shifts(), 1
		for n < len(rest) && rest[n].Coding == coding && rest[n].shifts() == tables {
			n++
		}
		if n == len(segments) && tables == (shifts{}) {
			if coded := bodies(rest); coding == Binary || coding.Resolve(coded).isUTF8(coded) {
				c.Body, c.Binary = string(coded), coding == Binary
				c.Cuts = cutsOf(segments, c.Binary)
				return c, nil
			}
		}
		var ok bool
		if decoded, ok = appendRun(decoded, rest[:n]); !ok {
			c.Body, c.Header, c.Binary, c.Wide = string(bodies(segments)), string(first.Header), true, false
			return c, fmt.Errorf("the content cannot be read as %s text", coding.Resolve(bodies(rest[:n])))
		}
		c.Wide = c.Wide || coding == UCS2
		rest = rest[n:]
	}
	c.Body, c.Cuts = string(decoded), cutsOf(segments, false)
	return c, nil
}

// appendRun decodes segments that have one coding, and reports whether every octet made sense.
func appendRun(dst []byte, run []Segment) ([]byte, bool) {
	coded := bodies(run)
	if tables := run[0].shifts(); tables != (shifts{}) {
		return tables.appendUTF8(dst, coded)
	}
	return run[0].Coding.Resolve(coded).appendUTF8(slices.Grow(dst, len(coded)), coded)
}

// shifts returns the national tables that s is written in. They apply to septets, which
// is what a link's narrow text is once it names such a table.
func (s *Segment) shifts() shifts {
	if len(s.Header) == 0 || s.Coding == UCS2 || s.Coding == Binary || s.Coding == GB18030 || !isASCII(s.Body) {
		return shifts{}
	}
	return shiftsOf(s.Header)
}

// textHeader is the header less the elements that only say how the text was coded.
func (s *Segment) textHeader() []byte {
	if len(s.Header) == 0 || s.Coding == Binary {
		return s.Header
	}
	return without(s.Header, isShift)
}

func bodies(segments []Segment) []byte {
	if len(segments) == 1 {
		return segments[0].Body
	}
	joined := make([]byte, 0, len(segments)*radioSeptets)
	for i := range segments {
		joined = append(joined, segments[i].Body...)
	}
	return joined
}

// Clone returns a segment that shares no memory with s.
func (s Segment) Clone() Segment {
	s.Header, s.Body = slices.Clone(s.Header), slices.Clone(s.Body)
	return s
}
