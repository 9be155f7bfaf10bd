package committer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// maxAssemblies bounds the long messages open at once under one reference, so
// that a sender who never finishes any cannot make each part cost more.
const maxAssemblies = 64

// assemble stores one part of a long message, and joins them when it is the last.
// Two messages may share a reference, so the fact lists all that are open. It also
// keeps finished replies, for repeats.
func assemble(r *round, part *message.Message) {
	fact, timeout := store.OpenAssemblies(part), r.config.Messages.AssemblyTimeout
	listed, _ := fact.Get(&r.draft)
	var open []protocol.ID
	var target *record
	for _, id := range listed {
		rec := r.records.get(id)
		if rec.Message == nil {
			continue
		}
		unfinished := len(rec.Message.Fragments) > 0
		if unfinished || part.Inbound {
			open = append(open, id)
		}
		if unfinished && target == nil && rec.Message.HasRoomFor(&part.Fragments[0]) {
			target = rec
		}
	}
	if target == nil {
		whole := *part
		whole.Fragments, whole.Origin.IDs = nil, nil
		target = r.records.index(r.records.create(store.Record{ID: whole.ID, Message: &whole}))
		open = append(open[max(0, len(open)+1-maxAssemblies):], target.ID)
	} else if !part.Inbound {
		store.JoinedInto(part.ID).Set(&r.draft, []protocol.ID{target.ID}, part.ValidUntil.Add(r.config.Store.Retention))
	}
	if target.BodyChanged = true; target.Message.AddPart(part) {
		open = slices.DeleteFunc(open, func(id protocol.ID) bool { return id == target.ID && !part.Inbound })
		join(r, target)
	} else {
		r.apply(target, lifecycle.Next{Move: lifecycle.Wait, Wake: r.now.Add(timeout)})
	}
	if len(open) == 0 {
		fact.Delete(&r.draft)
	} else {
		fact.Set(&r.draft, open, r.now.Add(2*timeout))
	}
}

// join turns the parts that have come into content, and sends the message on.
func join(r *round, rec *record) {
	m := rec.Message
	if m.Inbound && m.Incomplete && onlyRepeats(r, m) {
		r.apply(rec, lifecycle.Next{Move: lifecycle.Remove})
		return
	}
	have, total := len(m.Fragments), m.Fragments[0].Concat.Total
	content, err := text.Join(m.Fragments)
	m.Content, m.Fragments, m.Parts = content, nil, have
	switch {
	case m.Inbound:
		// What cannot be read as text has been kept as bytes.
		deliverReply(r, rec)
		return
	case m.Incomplete:
		err = fmt.Errorf("only %d of its %d parts arrived", have, total)
	case err == nil:
		err = admitJoined(r, m)
	}
	if err != nil {
		r.apply(rec, r.life.Rejected(m, err.Error()))
	} else {
		r.apply(rec, r.life.Accepted(m))
	}
}

// onlyRepeats reports whether all that came of a reply is in one already delivered
// under its reference, as when a carrier missed our answer and sent a part again.
func onlyRepeats(r *round, m *message.Message) bool {
	listed, _ := store.OpenAssemblies(m).Get(&r.draft)
	return slices.ContainsFunc(listed, func(id protocol.ID) bool {
		earlier := r.records.get(id).Message
		return earlier != nil && earlier.Done != 0 && !slices.ContainsFunc(m.Fragments, func(part text.Segment) bool {
			content, _ := text.Join([]text.Segment{part}) // What is not text is compared as bytes.
			return !strings.Contains(earlier.Content.Body, content.Body)
		})
	})
}

func admitJoined(r *round, m *message.Message) error {
	refusal := r.rules.Complete(m)
	if refusal == nil {
		_, refusal = r.limits.Draw(m)
	}
	if refusal != nil {
		return refusal
	}
	return nil
}
