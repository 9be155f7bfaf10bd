package admission

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// The most characters in a message's reference, and in its label or campaign.
const (
	MaxReference = 128
	MaxLabel     = catalog.MaxName
)

// draft is what the recipients of one request have in common.
type draft struct {
	message.Message
	policy   *policy
	tenant   *tenant
	fragment *text.Segment
	// pattern is nil for free text.
	pattern *catalog.Pattern
	listed  bool
	// ways is nil for an SMS that follows no plan.
	ways *ways
	// extras are those that all recipients have, and stated is the latest one's type of number.
	extras *protocol.Extras
	stated protocol.Numbering

	// counted is for the latest recipient, and counts for the first few profiles.
	counted count
	counts  [4]count
}

type count struct {
	profile text.Profile
	coding  text.Coding
	parts   int
}

func (d *draft) count(profile text.Profile) count {
	i := 0
	for i < len(d.counts)-1 && d.counts[i].parts != 0 && d.counts[i].profile != profile {
		i++
	}
	if c := &d.counts[i]; c.parts == 0 || c.profile != profile {
		c.profile = profile
		c.coding, c.parts = text.Count(d.Content, profile)
	}
	return d.counts[i]
}

// prepare makes the checks that do not depend on the recipient.
func (a *Admission) prepare(d *draft, tenant string, req *Request, now time.Time) (refusal *message.Refusal) {
	d.policy = a.policy.Load()
	if d.tenant, refusal = d.policy.tenant(tenant); refusal != nil {
		return refusal
	}
	t := d.tenant
	d.listed = req.Listed
	d.Tenant, d.Class, d.Currency, d.Created = t.ID, t.classOf(req), t.Currency, message.At(now)
	d.FromNumbering, d.Priority, d.Service, d.Origin = req.FromNumbering, req.Priority, req.Service, req.Origin
	phoneFrom := req.From
	if strings.Contains(phoneFrom, "@") && (req.Medium != nil && *req.Medium == medium.Email || req.Plan != "") {
		phoneFrom = ""
	}
	if refusal = d.setSender(phoneFrom); refusal != nil {
		return refusal
	}
	if refusal = d.setLabels(req); refusal != nil {
		return refusal
	}
	if refusal = d.setExtras(req); refusal != nil {
		return refusal
	}
	if refusal = d.setContent(req); refusal != nil {
		return refusal
	}
	return d.setTimes(message.At(req.SendAt), message.At(req.ValidUntil))
}

func (t *tenant) classOf(req *Request) model.Class {
	switch {
	case req.Class != nil:
		return t.Capped(*req.Class)
	case req.HasPriority && len(t.PriorityClasses) > 0:
		return t.Capped(t.PriorityClasses[min(int(req.Priority), len(t.PriorityClasses)-1)])
	}
	return t.Capped(t.Class)
}

func (d *draft) setSender(from string) *message.Refusal {
	// A PDU has a type even for an empty address, and it says nothing of the default one.
	if from == "" && d.Origin.Via != message.ViaAPI && d.Origin.Via != message.ViaKannel {
		d.FromNumbering = protocol.Numbering{}
	}
	if from == "" || from == d.tenant.Sender {
		d.From = d.tenant.DefaultSender()
		return nil
	}
	d.From = from
	return d.policy.owners.checkSender(d.tenant, from)
}

func (d *draft) setLabels(req *Request) *message.Refusal {
	d.Reference, d.Label, d.Campaign = req.Reference, req.Label, req.Campaign
	switch {
	case !isPlain(d.Reference, MaxReference):
		return badLabel("reference", MaxReference)
	case !isPlain(d.Label, MaxLabel):
		return badLabel("label", MaxLabel)
	case !isPlain(d.Campaign, MaxLabel):
		return badLabel("campaign", MaxLabel)
	case d.tenant.catalog.CampaignState(d.Campaign) == catalog.Cancelled:
		return message.Refuse(protocol.Forbidden, "campaign_cancelled", "campaign", "campaign %q is cancelled", d.Campaign)
	}
	return nil
}

func isPlain(s string, limit int) bool {
	return s == "" || utf8.RuneCountInString(s) <= limit && utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

func badLabel(field string, limit int) *message.Refusal {
	return message.Refuse(protocol.Malformed, "bad_label", field, "it must be at most %d characters, with no control character", limit)
}

func (d *draft) setTimes(sendAt, validUntil message.Time) *message.Refusal {
	if limit := d.policy.Messages.MaxSchedule; sendAt > d.Created.Add(limit) {
		return message.Refuse(protocol.BadSchedule, "bad_schedule", "send_at",
			"it is later than %s, the furthest that can be scheduled", d.Created.Add(limit).Time().Format(time.RFC3339))
	}
	start := d.Created
	if sendAt > start {
		d.SendAt, start = sendAt, sendAt
	}
	d.ValidUntil, d.ValidityAsked = validUntil, validUntil != 0
	if validUntil == 0 {
		d.ValidUntil = start.Add(d.policy.Classes.Of(d.Class).Validity)
	} else if validUntil <= start {
		return message.Refuse(protocol.BadValidity, "bad_validity", "valid_until", "it ends before the message can be sent")
	}
	return nil
}
