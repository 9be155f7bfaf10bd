package api

import (
	"iter"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// submission is one request on its way to the committer.
type submission struct {
	body   view.Send
	drafts []view.Draft
	// decisions has one for each recipient. Once the committer has answered, one with
	// a Message may have a Refusal too.
	decisions []admission.Decision
	work      committer.Work
	// accepted copies what the answer needs of each submit, whose message the committer owns.
	accepted []view.Accepted

	// room saves a request for one message from allocating each slice.
	room struct {
		draft    [1]view.Draft
		decision [1]admission.Decision
		submit   [1]committer.Submit
		accepted [1]view.Accepted
		answer   [96]byte
	}
}

func readSubmission(c *call) (*submission, *problem) {
	sub := new(submission)
	if p := c.decode(&sub.body); p != nil {
		return nil, p
	}
	if p := c.meter.holdRecipients(&sub.body); p != nil {
		return nil, p
	}
	return sub, sub.prepare()
}

// prepare checks the form of the body, and finds its drafts.
func (sub *submission) prepare() *problem {
	if sub.drafts = sub.body.Messages; sub.drafts == nil {
		sub.drafts = append(sub.room.draft[:0], sub.body.Draft)
	}
	sub.decisions = sub.room.decision[:0]
	if p := sub.readOnce(); p != nil {
		return p
	}
	return checkBatch(&sub.body)
}

func (sub *submission) readOnce() *problem {
	switch sub.body.OncePer {
	case "":
		return nil
	case view.OncePerPhone:
		sub.work.Once = committer.OncePerPhone
	case view.OncePerText:
		sub.work.Once = committer.OncePerText
	default:
		return badField("once_per", "it must be phone or text")
	}
	if slices.ContainsFunc(sub.drafts, func(d view.Draft) bool { return d.Campaign == "" }) {
		return badField("once_per", "it needs a campaign on every message")
	}
	return nil
}

func (sub *submission) request(draft int, cfg *model.Config, now time.Time) (admission.Request, *message.Refusal) {
	req, refusal := requestOf(&sub.drafts[draft], cfg, now)
	req.Listed = sub.body.CheckLengths
	return req, refusal
}

func (sub *submission) refuse(d *view.Draft, refusal *message.Refusal) {
	for range d.To {
		sub.decisions = append(sub.decisions, admission.Decision{Refusal: refusal})
	}
}

func anyRefusal(*message.Refusal) bool  { return true }
func retryable(r *message.Refusal) bool { return r.Why.Retryable() }
func mistake(r *message.Refusal) bool   { return statusOf(r.Why) == http.StatusBadRequest }

// verdict refuses the whole request for a mistake in it, or when it should be tried
// again later. A recipient that policy excludes does not stop the others.
func (sub *submission) verdict() *problem {
	if sub.body.Partial {
		return sub.firstRefusal(retryable)
	}
	if p := sub.firstRefusal(mistake); p != nil {
		return p
	}
	if p := sub.firstRefusal(retryable); p != nil {
		return p
	}
	if slices.ContainsFunc(sub.decisions, func(d admission.Decision) bool { return d.Refusal == nil }) {
		return nil
	}
	return sub.firstRefusal(anyRefusal)
}

func (sub *submission) firstRefusal(kind func(*message.Refusal) bool) *problem {
	for refusal, rejected := range sub.refusals(kind) {
		return refused(refusal, rejected.Field)
	}
	return nil
}

// refusals yields those of one kind, each with its place in the request.
func (sub *submission) refusals(kind func(*message.Refusal) bool) iter.Seq2[*message.Refusal, view.Rejected] {
	return func(yield func(*message.Refusal, view.Rejected) bool) {
		index := 0
		for draft := range sub.drafts {
			for position, typed := range sub.drafts[draft].To {
				if r := sub.decisions[index].Refusal; r != nil && kind(r) {
					field := sub.field(r.Field, draft, position)
					if !yield(r, view.Rejected{Index: index, To: typed, Code: r.Code, Field: field, Detail: r.Detail}) {
						return
					}
				}
				index++
			}
		}
	}
}

func (sub *submission) field(name string, draft, position int) string {
	if name == "to" && len(sub.drafts[draft].To) > 1 {
		name += "[" + strconv.Itoa(position) + "]"
	}
	if name != "" && sub.body.Messages != nil {
		name = "messages[" + strconv.Itoa(draft) + "]." + name
	}
	return name
}

func (sub *submission) rejected() (list []view.Rejected) {
	for _, rejected := range sub.refusals(anyRefusal) {
		list = append(list, rejected)
	}
	return list
}

func (sub *submission) submit() {
	sub.work.Submits = slices.Grow(sub.room.submit[:0], len(sub.decisions))
	sub.accepted = slices.Grow(sub.room.accepted[:0], len(sub.decisions))
	for _, decision := range sub.decisions {
		if m := decision.Message; m != nil {
			sub.work.Submits = append(sub.work.Submits, committer.Submit{Message: m})
			sub.accepted = append(sub.accepted, view.Accepted{ID: m.ID, To: m.KnownPhone(), Parts: m.Parts})
		}
	}
}

// settle takes over the committer's refusals, and counts the messages that it stored.
func (sub *submission) settle() (stored int) {
	submits := sub.work.Submits
	for i := range sub.decisions {
		if d := &sub.decisions[i]; d.Message != nil {
			if d.Refusal, submits = submits[0].Refusal, submits[1:]; d.Refusal == nil {
				stored++
			}
		}
	}
	return stored
}

// appendAnswer writes a view.Sent without reflection.
func (sub *submission) appendAnswer(dst []byte) []byte {
	const usualSize = 64
	dst = append(slices.Grow(dst, usualSize*len(sub.accepted)), `{"messages":[`...)
	stored := 0
	for i, m := range sub.accepted {
		if sub.work.Submits[i].Refusal != nil {
			continue
		}
		if stored++; stored > 1 {
			dst = append(dst, ',')
		}
		dst = m.ID.Append(append(dst, `{"id":"`...))
		dst, _ = jsontext.AppendQuote(append(dst, `","to":`...), m.To) // An address is valid UTF-8.
		dst = append(strconv.AppendInt(append(dst, `,"parts":`...), int64(m.Parts), 10), '}')
	}
	dst = append(dst, ']')
	if stored < len(sub.decisions) {
		rejected, _ := view.JSON(sub.rejected()) // Strings and numbers always encode.
		dst = append(append(dst, `,"rejected":`...), rejected...)
	}
	return append(dst, '}')
}
