package message

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func byIndex(s text.Segment, index uint8) int { return cmp.Compare(s.Concat.Index, index) }

// HasRoomFor reports whether a segment is one that is missing, or an exact repeat.
func (m *Message) HasRoomFor(segment *text.Segment) bool {
	i, taken := slices.BinarySearchFunc(m.Fragments, segment.Concat.Index, byIndex)
	return !taken || bytes.Equal(m.Fragments[i].Body, segment.Body)
}

// AddPart adds a part's segment and its sender's wishes, and reports whether the message is now whole.
func (m *Message) AddPart(part *Message) bool {
	segment, ours, its := part.Fragments[0], &m.Origin, &part.Origin
	if i, repeat := slices.BinarySearchFunc(m.Fragments, segment.Concat.Index, byIndex); !repeat {
		m.Fragments = slices.Insert(m.Fragments, i, segment)
	}
	if m.Extras != nil || part.Extras != nil {
		m.addExtras(part)
	}
	if ours.Callback == "" && its.Callback != "" {
		ours.Callback, ours.Flags, ours.Accepted, ours.Progress = its.Callback, its.Flags, its.Accepted, its.Progress
	}
	if its.Receipt != protocol.NoReceipt {
		ours.Receipt, ours.Progress = ours.Receipt|its.Receipt, ours.Progress || its.Progress
		for _, id := range its.IDs {
			if !slices.Contains(ours.IDs, id) {
				ours.IDs = append(ours.IDs, id)
			}
		}
	}
	return len(m.Fragments) >= int(segment.Concat.Total)
}
