package ledger

import (
	"hash/fnv"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Once says what a campaign may not repeat. Unlike an Idempotency key, it holds however
// the messages are grouped into requests, and for as long as history is kept.
type Once uint8

const (
	// OncePerPhone refuses a phone's second message.
	OncePerPhone Once = iota + 1
	// OncePerText refuses it only if the text is the same.
	OncePerText
)

// The codes of the refusals.
const (
	AlreadySent   = "already_sent"
	OtherTextSent = "other_text_sent"
)

const (
	// A phone's entry has one digest for each text that it was sent.
	digestSize = 8
	maxTexts   = 1000
)

var (
	alreadySent   = message.Refuse(protocol.Forbidden, AlreadySent, "to", "the campaign has sent this text to this phone already")
	otherTextSent = message.Refuse(protocol.Forbidden, OtherTextSent, "to", "the campaign has sent another text to this phone already")
	tooManyTexts  = message.Refuse(protocol.Forbidden, "too_many_texts", "to", "a campaign may send one phone at most %d texts", maxTexts)
)

// drawOnce is draw, unless the message is a repeat. Only a message that is accepted is remembered.
func (r *round) drawOnce(m *message.Message, once Once) (giveBack func(), refusal *message.Refusal) {
	if once == 0 {
		return r.draw(m)
	}
	reached := r.guarded(reachedKey(m))
	var earlier []byte
	if reached.present {
		earlier = slices.Clip(reached.Value)
	}
	text := fnv.New64a()
	text.Write([]byte(m.Content.Body))
	digests := text.Sum(earlier)
	for digest := range slices.Chunk(earlier, digestSize) {
		if slices.Equal(digest, digests[len(earlier):]) {
			return nil, alreadySent
		}
	}
	switch {
	case reached.present && once == OncePerPhone:
		return nil, otherTextSent
	case len(earlier) == maxTexts*digestSize:
		return nil, tooManyTexts
	}
	if giveBack, refusal = r.draw(m); refusal == nil {
		reached.set(digests, m.ValidUntil.Add(r.config.Store.Retention))
		r.reached.add(reached.Key)
	}
	return giveBack, refusal
}
