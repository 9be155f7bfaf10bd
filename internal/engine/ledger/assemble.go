package ledger

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// maxAssemblies bounds the long messages open at once under one reference, so
// that a sender who never finishes any cannot make each part cost more.
const maxAssemblies = 64

// assemblyKey groups the parts that may belong together. A reply has no tenant
// yet, and its Service names the account that it came by.
func assemblyKey(part *message.Message) store.Key {
	concat := part.Fragments[0].Concat
	source := part.Tenant
	if part.Inbound {
		source = "\x01" + strings.TrimPrefix(part.Service, part.Origin.Via+"/")
	}
	return entryKey(store.Assemblies, source, part.Origin.Via, part.From, part.To,
		string([]byte{byte(concat.Ref >> 8), byte(concat.Ref), concat.Total}))
}

// assemble stores one part of a long message, and joins them when it is the last.
// Two messages may share a reference, so the entry lists all that are open. It also
// keeps finished replies, for repeats.
func (r *round) assemble(part *message.Message) {
	e := r.guarded(assemblyKey(part))
	var open []protocol.ID
	var home *item
	for _, id := range decodeIDs(e.Value) {
		it := r.item(id)
		if it == nil || it.Message == nil {
			continue
		}
		unfinished := len(it.Message.Fragments) > 0 && it.Message.Done == 0
		if unfinished || part.Inbound {
			open = append(open, id)
		}
		if unfinished && home == nil && fits(it.Message.Fragments, &part.Fragments[0]) {
			home = it
		}
	}
	if home == nil {
		home = r.openAssembly(part)
		open = append(open[max(0, len(open)+1-maxAssemblies):], home.id)
	} else if !part.Inbound {
		r.put(r.create(part.ID, message.Stored{PartOf: home.id}), store.Place{Stage: store.History})
	}
	if addPart(home.Message, part) {
		open = slices.DeleteFunc(open, func(id protocol.ID) bool { return id == home.id && !part.Inbound })
		r.join(home)
	} else {
		r.park(home, r.now.Add(r.config.Messages.AssemblyTimeout))
	}
	if len(open) == 0 {
		e.delete()
	} else {
		e.set(encodeIDs(open...), r.now.Add(2*r.config.Messages.AssemblyTimeout))
	}
}

func (r *round) openAssembly(first *message.Message) *item {
	whole := *first
	whole.Fragments, whole.Origin.IDs = nil, nil
	it := r.create(whole.ID, message.Stored{Message: &whole})
	r.remember(it)
	return it
}

// fits reports whether a segment is one that is missing, or an exact repeat.
func fits(have []text.Segment, segment *text.Segment) bool {
	i, taken := slices.BinarySearchFunc(have, segment.Concat.Index, byIndex)
	return !taken || bytes.Equal(have[i].Body, segment.Body)
}

func byIndex(s text.Segment, index uint8) int { return cmp.Compare(s.Concat.Index, index) }

// addPart reports whether the message is now whole.
func addPart(whole, part *message.Message) bool {
	segment := part.Fragments[0]
	if i, repeat := slices.BinarySearchFunc(whole.Fragments, segment.Concat.Index, byIndex); !repeat {
		whole.Fragments = slices.Insert(whole.Fragments, i, segment)
	}
	if ours, its := &whole.Origin, &part.Origin; ours.Callback == "" && its.Callback != "" {
		ours.Callback, ours.Flags, ours.Accepted, ours.Progress = its.Callback, its.Flags, its.Accepted, its.Progress
	}
	if origin := &part.Origin; origin.Receipt != protocol.NoReceipt {
		whole.Origin.Receipt |= origin.Receipt
		for _, id := range origin.IDs {
			if !slices.Contains(whole.Origin.IDs, id) {
				whole.Origin.IDs = append(whole.Origin.IDs, id)
			}
		}
	}
	return len(whole.Fragments) >= int(segment.Concat.Total)
}

// join turns the parts that have come into content, and sends the message on.
func (r *round) join(it *item) {
	m := it.Message
	if m.Inbound && m.Incomplete && r.onlyRepeats(m) {
		r.remove(it)
		return
	}
	have, total := len(m.Fragments), m.Fragments[0].Concat.Total
	content, err := text.Join(m.Fragments)
	m.Content, m.Fragments, m.Parts = content, nil, have
	if m.Inbound {
		// What cannot be read as text has been kept as bytes.
		r.deliverReply(it)
		return
	}
	if m.Incomplete {
		err = fmt.Errorf("only %d of its %d parts arrived", have, total)
	} else if err == nil {
		err = r.admitJoined(m)
	}
	r.countAccepted(m)
	if err != nil {
		r.finish(it, message.Failed, err.Error())
	} else {
		r.queueForSending(it, nil)
	}
}

// onlyRepeats reports whether all that came of a reply is in one already delivered
// under its reference, as when a carrier missed our answer and sent a part again.
func (r *round) onlyRepeats(m *message.Message) bool {
	return slices.ContainsFunc(decodeIDs(r.entry(assemblyKey(m)).Value), func(id protocol.ID) bool {
		earlier := r.item(id)
		if earlier == nil || earlier.Message == nil || earlier.Message.Done == 0 {
			return false
		}
		return !slices.ContainsFunc(m.Fragments, func(part text.Segment) bool {
			content, _ := text.Join([]text.Segment{part}) // What is not text is compared as bytes.
			return !strings.Contains(earlier.Message.Content.Body, content.Body)
		})
	})
}

func (r *round) admitJoined(m *message.Message) error {
	refusal := r.rules.Complete(m)
	if refusal == nil {
		_, refusal = r.draw(m)
	}
	if refusal != nil {
		return refusal
	}
	return nil
}
