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
	c := Content{Header: string(first.Header), Marks: first.Marks}
	var decoded []byte
	for rest := segments; len(rest) > 0; {
		// A character may be cut across parts, so equal codings are read as one.
		coding, n := rest[0].Coding, 1
		for n < len(rest) && rest[n].Coding == coding {
			n++
		}
		coded := bodies(rest[:n])
		coding = coding.Resolve(coded)
		if n == len(segments) && (coding == Binary || coding.isUTF8(coded)) {
			c.Body, c.Binary = string(coded), coding == Binary
			return c, nil
		}
		var ok bool
		if decoded, ok = coding.appendUTF8(slices.Grow(decoded, len(coded)), coded); !ok {
			c.Body, c.Binary, c.Wide = string(bodies(segments)), true, false
			return c, fmt.Errorf("the content cannot be read as %s text", coding)
		}
		c.Wide = c.Wide || coding == UCS2
		rest = rest[n:]
	}
	c.Body = string(decoded)
	return c, nil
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
