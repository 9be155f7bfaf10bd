package compat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	maxAccount = 64
	// maxService is what SMPP's service_type holds.
	maxService = 5
	// maxNamed keeps the list of skipped recipients within what proxies allow a header.
	maxNamed = 50
)

var (
	accepted     = &reply{fasthttp.StatusAccepted, "0: Accepted for delivery"}
	unauthorized = &reply{fasthttp.StatusForbidden, "Authorization failed for sendsms"}
	allDenied    = &reply{fasthttp.StatusBadRequest, "Number(s) has/have been denied by white- and/or black-lists."}
	notRoutable  = &reply{fasthttp.StatusForbidden, "Not routable. Do not try again."}
	tryLater     = &reply{fasthttp.StatusServiceUnavailable, "Temporal failure, try again later."}
	badBody      = rejected("Charset or body misformed")
)

func rejected(why string) *reply { return &reply{fasthttp.StatusBadRequest, why + ", rejected"} }

func misformed(title string) *reply { return rejected(title + " field misformed") }

func (c *call) answerKannel(r *reply) {
	c.Response.Header.Set("Pragma", "no-cache")
	c.Response.Header.Set("Cache-Control", "no-cache")
	c.answer(r.status, "text/html", r.words)
}

// sendsms makes Kannel's checks in Kannel's order.
func (c *call) sendsms() *reply {
	var form kannelForm
	if c.IsGet() {
		form.readQuery(c.QueryArgs())
	} else if r := form.readPost(&c.Request); r != nil {
		return r
	}
	var req admission.Request
	if r := c.kannelRequest(&req, &form); r != nil {
		c.recordUnadmitted(message.ViaKannel, form[kTo])
		return r
	}
	return c.submitAll(&req)
}

// kannelRequest authenticates a form, and translates it.
func (c *call) kannelRequest(req *admission.Request, form *kannelForm) *reply {
	if !c.authenticate(form[kUsername], form[kPassword]) {
		return unauthorized
	}
	if r := c.setRecipients(req, form[kTo]); r != nil {
		return r
	}
	header, r := form.header()
	if r != nil {
		return r
	}
	if r := c.translate(req, form, header); r != nil {
		if c.allDenied(req.To) {
			return allDenied
		}
		return r
	}
	return nil
}

func (c *call) setRecipients(req *admission.Request, to []byte) *reply {
	switch {
	case len(to) > 0:
	case c.IsPost():
		return rejected("Missing receiver(s) number(s)")
	case c.QueryArgs().Has("to"):
		return rejected("Empty receiver number not allowed")
	default:
		return rejected("Missing receiver number")
	}
	if req.To = strings.Fields(string(to)); len(req.To) > view.MaxBatch {
		return rejected("More than " + strconv.Itoa(view.MaxBatch) + " receivers")
	}
	slices.Sort(req.To)
	req.To = slices.Compact(req.To)
	return nil
}

// translate fills in all but the recipients.
func (c *call) translate(req *admission.Request, form *kannelForm, header text.Segment) *reply {
	if t := c.tenant; len(form[kFrom]) == 0 && t.Sender == "" && len(t.Senders) == 0 && t.Extension == "" && !t.Rewrite.SetSender() {
		return rejected("Sender missing and no global set")
	}
	if account := form[kAccount]; len(account) > maxAccount || bytes.ContainsAny(account, "[]\r\n") {
		return rejected("Account field misformed or too long")
	}
	dlrURL := cmp.Or(string(form[kDLRURL]), c.tenant.DLRURL)
	if r := c.checkDLRURL(dlrURL); r != nil {
		return r
	}
	for field := kDLRMask; field < kannelFieldCount; field++ {
		if n := form.number(field); n < absent || n > kannelFields[field].highest {
			return misformed(kannelFields[field].title)
		}
	}
	if !form.setContent(req, header) {
		return badBody
	}
	if err := setMetaData(req, form[kMetaData], c.config.TLVs); err != nil {
		return rejected("Meta-Data: " + html.EscapeString(err.Error()))
	}
	if form.number(kRPI) > 0 {
		req.Extras = req.Extras.With(protocol.ReplyPath, "\x01")
	}
	req.From, req.Label, req.Channel = string(form[kFrom]), string(form[kAccount]), string(form[kSMSC])
	req.SendAt, req.ValidUntil = c.inMinutes(form.number(kDeferred)), c.inMinutes(form.number(kValidity))
	req.Origin = webhook.KannelOrigin(uint16(max(form.number(kDLRMask), 0)), dlrURL)
	if priority := form.number(kPriority); priority != absent {
		req.Priority, req.HasPriority = uint8(priority), true
	}
	if binfo := form[kBInfo]; len(binfo) <= maxService && bytes.IndexByte(binfo, 0) < 0 {
		req.Service = string(binfo)
	}
	return nil
}

func (c *call) checkDLRURL(dlrURL string) *reply {
	if dlrURL == "" {
		return nil
	}
	switch err := webhook.CheckKannelURL(dlrURL, &c.config.Webhooks); {
	case errors.Is(err, webhook.ErrPrivateAddress):
		return rejected("DLR-URL: " + err.Error())
	case err != nil:
		return misformed("DLR-URL")
	}
	return nil
}

// skippable reports whether a refusal concerns one recipient only.
func skippable(refusal *message.Refusal) bool {
	return refusal != nil && refusal.Field == "to" && (refusal.Why == protocol.BadRecipient || refusal.Why == protocol.Forbidden)
}

// denied reports whether Kannel too would skip a recipient: one that is on a list,
// or has a character that Kannel does not allow.
func denied(to string, refusal *message.Refusal) bool {
	if !skippable(refusal) {
		return false
	}
	if refusal.Why == protocol.BadRecipient {
		return strings.Trim(to, "0123456789+-") != ""
	}
	return refusal.Code != "no_price" && refusal.Code != "below_cost"
}

// allDenied is asked only of a request with another fault, which Kannel finds later.
func (c *call) allDenied(to []string) bool {
	for i, preview := range c.admission.Preview(c.tenant, &admission.Request{To: to}, c.now) {
		if !denied(to[i], preview.Refusal) {
			return false
		}
	}
	return true
}

// submitAll skips recipients that are denied or malformed. One reply must do for the others, so
// all of them are accepted or none.
func (c *call) submitAll(req *admission.Request) *reply {
	submits := make([]committer.Submit, 0, len(req.To))
	var skipped []string
	noneLeft := allDenied
	decisions := c.admission.Admit(nil, c.tenant, req, c.now)
	for i, decision := range decisions {
		switch refusal := decision.Refusal; {
		case refusal == nil:
			submits = append(submits, committer.Submit{Message: decision.Message})
		case !skippable(refusal):
			c.admission.RecordRefused(c.tenant.ID, req, decisions, admission.ForOthers(refusal), c.now)
			return kannelRefusal(refusal)
		default:
			if skipped = append(skipped, req.To[i]); !denied(req.To[i], refusal) {
				noneLeft = kannelRefusal(refusal)
			}
		}
	}
	c.nameSkipped(skipped)
	var whole *message.Refusal
	answer := accepted
	if len(submits) == 0 {
		answer = noneLeft
	} else if whole = c.store(submits); whole != nil {
		answer = kannelRefusal(whole)
	}
	if whole != nil || len(skipped) > 0 {
		c.admission.RecordRefused(c.tenant.ID, req, decisions, whole, c.now)
	}
	return answer
}

// nameSkipped uses headers, because callers compare the body with Kannel's.
func (c *call) nameSkipped(skipped []string) {
	if len(skipped) == 0 {
		return
	}
	named := make([]string, min(len(skipped), maxNamed))
	for i := range named {
		named[i] = url.QueryEscape(fmt.Sprintf("%.24s", skipped[i]))
	}
	c.Response.Header.Set("Shortwire-Skipped", strings.Join(named, " "))
	c.Response.Header.Set("Shortwire-Skipped-Count", strconv.Itoa(len(skipped)))
}

// kannelRefusal uses our own words where Kannel has none.
func kannelRefusal(refusal *message.Refusal) *reply {
	switch {
	case refusal.Why.Retryable():
		return tryLater
	case refusal.Why == protocol.NoRoute:
		return notRoutable
	}
	r := rejected(html.EscapeString(refusal.Error()))
	if refusal.Why == protocol.Forbidden || refusal.Why == protocol.QuotaExceeded {
		r.status = fasthttp.StatusForbidden
	}
	return r
}
