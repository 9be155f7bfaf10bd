package testkit

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Part is one submit or reply as it arrived. In a script its byte slices last
// only for the call.
type Part struct {
	protocol.Message
	Time time.Time
	// Connection counts from 1, in the order of connecting.
	Connection int
	Login      string
	// Number counts the parts that have arrived, from 1.
	Number int64
	// ID and Status are what it was answered with. A script sees neither.
	ID     string
	Status uint32
	// Accepted is whether it was, or will be, answered with success.
	Accepted bool
}

// Sender returns From as text.
func (p Part) Sender() string { return string(p.From) }

// Recipient returns the first of To as text.
func (p Part) Recipient() string {
	if len(p.To) == 0 {
		return ""
	}
	return string(p.To[0])
}

// Text decodes this part alone. It is empty if the part cannot be read.
func (p Part) Text() string {
	content, _ := text.Join([]text.Segment{p.Segment})
	return content.Body
}

// Text is a whole message to one recipient.
type Text struct {
	From, To string
	text.Content
	// Parts are in order.
	Parts []Part
	// Err says why the parts could not be read.
	Err error
}

// assemble joins the accepted parts, and lists the messages as they became whole.
func assemble(parts []Part) []Text {
	type key struct {
		login, from, to string
		ref             uint16
		total           uint8
	}
	var texts []Text
	open := map[key][]Part{}
	for _, part := range parts {
		if !part.Accepted {
			continue
		}
		concat := part.Segment.Concat
		for _, to := range part.To {
			k := key{part.Login, part.Sender(), string(to), concat.Ref, concat.Total}
			at, repeat := slices.BinarySearchFunc(open[k], concat.Index, func(p Part, index uint8) int {
				return int(p.Segment.Concat.Index) - int(index)
			})
			if !repeat {
				open[k] = slices.Insert(open[k], at, part)
			}
			if len(open[k]) >= int(concat.Total) {
				texts = append(texts, join(k.from, k.to, open[k]))
				delete(open, k)
			}
		}
	}
	return texts
}

func join(from, to string, parts []Part) Text {
	segments := make([]text.Segment, len(parts))
	for i, part := range parts {
		segments[i] = part.Segment
	}
	content, err := text.Join(segments)
	return Text{From: from, To: to, Content: content, Parts: parts, Err: err}
}

// Compose returns the parts of a message as this end's link codes them, with a
// new reference and a wish for every receipt.
func (e *endpoint) Compose(from, to string, content text.Content) ([]protocol.Message, error) {
	segments, err := text.Split(nil, content, e.options.Text(), uint16(uint8(e.references.Add(1))))
	if err != nil {
		return nil, err
	}
	parts := make([]protocol.Message, len(segments))
	for i, segment := range segments {
		parts[i] = protocol.Message{From: []byte(from), To: []protocol.Address{[]byte(to)}, Segment: segment, Receipt: protocol.Always}
	}
	return parts, nil
}
