package committer

import (
	"hash/fnv"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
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

const maxTexts = 1000

var (
	alreadySent   = message.Refuse(protocol.Forbidden, AlreadySent, "to", "the campaign has sent this text to this phone already")
	otherTextSent = message.Refuse(protocol.Forbidden, OtherTextSent, "to", "the campaign has sent another text to this phone already")
	tooManyTexts  = message.Refuse(protocol.Forbidden, "too_many_texts", "to", "a campaign may send one phone at most %d texts", maxTexts)
)

// drawOnce draws on the tenant's limits, unless the message is a repeat. Only a message that is accepted is remembered.
func drawOnce(r *round, m *message.Message, once Once) (giveBack func(), refusal *message.Refusal) {
	if once == 0 {
		return r.limits.Draw(m)
	}
	fact, digest := store.CampaignTexts(m.Tenant, m.Campaign, m.To), fnv.New64a()
	digest.Write([]byte(m.Content.Body))
	switch earlier, reached := fact.Get(&r.draft); {
	case slices.Contains(earlier, digest.Sum64()):
		return nil, alreadySent
	case reached && once == OncePerPhone:
		return nil, otherTextSent
	case len(earlier) == maxTexts:
		return nil, tooManyTexts
	default:
		if giveBack, refusal = r.limits.Draw(m); refusal == nil {
			fact.Set(&r.draft, append(earlier, digest.Sum64()), m.ValidUntil.Add(r.config.Store.Retention))
		}
		return giveBack, refusal
	}
}
