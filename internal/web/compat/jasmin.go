package compat

import (
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func (c *call) answerSend(r *reply) {
	outcome := `Error "`
	if r.status == fasthttp.StatusOK {
		outcome = `Success "`
	} else {
		// An error repeats what the caller sent.
		c.Response.Header.Set("X-Content-Type-Options", "nosniff")
	}
	c.answer(r.status, "text/plain", outcome+r.words+`"`)
}

func (c *call) send() *reply {
	form := jasminForm{known: sendFields}
	if r := form.read(c.RequestCtx); r != nil {
		return r
	}
	if !form.given.has(jContent) && !form.given.has(jHexContent) {
		return badRequest("content or hex-content not present.")
	}
	var req admission.Request
	if r := c.jasminRequest(&req, &form); r != nil {
		c.recordUnadmitted(message.ViaJasmin, form.values[jTo])
		return r
	}
	decision := c.admission.Admit(nil, c.tenant, &req, c.now)[0]
	refusal := decision.Refusal
	if refusal == nil {
		id := decision.Message.ID
		if refusal = c.store([]committer.Submit{{Message: decision.Message}}); refusal == nil {
			return &reply{fasthttp.StatusOK, webhook.UUID(id)}
		}
	}
	c.admission.RecordRefused(c.tenant.ID, &req, nil, refusal, c.now)
	return c.jasminRefusal(refusal)
}

// jasminRequest translates a form whose syntax is right, and authenticates it.
func (c *call) jasminRequest(req *admission.Request, form *jasminForm) *reply {
	if r := form.setContent(req); r != nil {
		return r
	}
	var ok bool
	if req.SendAt, ok = smpp.ParseTime(form.values[jSchedule], c.now); !ok {
		return form.invalid(jSchedule)
	}
	if r := c.logIn(form); r != nil {
		return r
	}
	var err error
	if req.Extras, err = customTLVs(form.values[jCustomTLVs], c.config.TLVs); err != nil {
		return badTLVs(err.Error())
	}
	req.To, req.From = []string{string(form.values[jTo])}, string(form.values[jFrom])
	req.Priority, req.HasPriority = uint8(form.number(jPriority)), form.given.has(jPriority)
	req.ValidUntil = c.inMinutes(form.number(jValidity))
	return c.setOrigin(req, form)
}

func (c *call) logIn(form *jasminForm) *reply {
	if login := form.values[jUsername]; !c.authenticate(login, form.values[jPassword]) {
		return &reply{fasthttp.StatusForbidden, "Authentication failure for username:" + string(login)}
	}
	return nil
}

func (f *jasminForm) setContent(req *admission.Request) *reply {
	field, segment := jContent, text.Segment{Body: f.values[jContent]}
	segment.Coding, segment.Marks = smpp.ParseDataCoding(uint8(f.number(jCoding)))
	var ok bool
	switch hexadecimal := f.given.has(jHexContent); {
	case hexadecimal && f.given.has(jContent):
		return badRequest("content and hex-content cannot be used both in same request.")
	case hexadecimal:
		var err error
		if segment.Body, err = hex.AppendDecode(nil, f.values[jHexContent]); err != nil {
			return badRequest("Invalid hex-content data: 'b'" + string(f.values[jHexContent]) + "''")
		}
		field, ok = jHexContent, setCoded(req, segment)
	case segment.Coding == text.GSM:
		req.Content.Body, ok = string(segment.Body), utf8.Valid(segment.Body)
	default:
		ok = setCoded(req, segment)
	}
	if !ok {
		return f.invalid(field)
	}
	return nil
}

func (c *call) setOrigin(req *admission.Request, form *jasminForm) *reply {
	dlrURL, level := string(form.values[jDLRURL]), form.number(jDLRLevel)
	if dlrURL != "" || string(form.values[jDLR]) == "yes" {
		level = max(level, 1)
	}
	req.Origin = webhook.JasminOrigin(uint16(level), isGet(form.values[jDLRMethod]), dlrURL)
	if dlrURL == "" {
		return nil
	}
	switch err := webhook.CheckURL(dlrURL, &c.config.Webhooks); {
	case errors.Is(err, webhook.ErrPrivateAddress):
		return c.notAuthorized(err.Error())
	case err != nil:
		return form.invalid(jDLRURL)
	}
	return nil
}

func (c *call) notAuthorized(reason string) *reply {
	return badRequest("Authorization failed for user [" + c.tenant.Login + "] (" + reason + ").")
}

func badTLVs(why string) *reply {
	return badRequest("Argument [custom_tlvs] has an invalid value: [" + why + "].")
}

// filters are Jasmin's names for the fields of a refusal.
var filters = map[string]string{
	"to": "destination_address", "from": "source_address", "valid_until": "validity_period", "text": "content",
}

func (c *call) jasminRefusal(refusal *message.Refusal) *reply {
	switch refusal.Why {
	case protocol.RateExceeded:
		return &reply{fasthttp.StatusForbidden, "User throughput exceeded"}
	case protocol.QuotaExceeded:
		return &reply{fasthttp.StatusForbidden, "Cannot charge submit_sm, check RouterPB log file for details"}
	case protocol.QueueFull, protocol.Unavailable:
		return &reply{fasthttp.StatusInternalServerError, "Cannot send submit_sm, check SMPPClientManagerPB log file for details"}
	case protocol.NoRoute:
		return &reply{fasthttp.StatusPreconditionFailed, "No route found"}
	case protocol.NotCarried:
		return badTLVs(strings.TrimPrefix(refusal.Error(), "tlvs: "))
	case protocol.TooLong:
		return c.notAuthorized("Long content not authorized")
	case protocol.BadSchedule:
		return c.notAuthorized("Setting schedule delivery time not authorized")
	}
	if filter, ok := filters[refusal.Field]; ok {
		return badRequest("Value filter failed for user [" + c.tenant.Login + "] (" + filter + " filter mismatch).")
	}
	return c.notAuthorized("Cannot send MT messages")
}
