package admission

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ways is how a request may reach its recipients, when that is by more than one SMS.
type ways struct {
	plan *model.Plan
	// implied is set for the plan of a class or a template. A step of it never makes a request fail.
	implied bool
	// to is the medium of the request's recipients, or nil if their form is to tell.
	to *medium.Medium
	// addresses are as they were typed, and emailFrom is empty for the channel's own.
	addresses map[medium.Medium]string
	emailFrom string
	// unfit says why the content cannot be sent in a medium.
	unfit [medium.Count]*message.Refusal
}

// has reports whether any step may be in a medium.
func (w *ways) has(in medium.Medium) bool {
	if w == nil {
		return in == medium.SMS
	}
	return slices.ContainsFunc(w.plan.Steps, func(s model.PlanStep) bool { return s.Medium == in })
}

// filled is a template with its values. Either may be nil.
type filled struct {
	pattern *catalog.Pattern
	values  map[string]string
}

func badWays(field, format string, args ...any) *message.Refusal {
	return message.Refuse(protocol.Malformed, "bad_request", field, format, args...)
}

// chooseWays sets the draft's ways, and what it says in each.
func (d *draft) chooseWays(req *Request, source filled) *message.Refusal {
	plan, implied, refusal := d.planOf(req)
	if refusal != nil {
		return refusal
	}
	if d.ways, d.Details = nil, nil; plan != nil {
		d.ways = &ways{plan: plan, implied: implied, to: req.Medium, addresses: req.Addresses}
	}
	if plan == nil || plan.Name == "" {
		in := medium.SMS
		if req.Medium != nil {
			in = *req.Medium
		}
		if field := in.Unused(&req.Body); field != "" {
			return badWays(field, "%s has no place for it", in)
		}
		if len(req.Addresses) > 0 {
			return badWays("addresses", "they need a plan")
		}
	}
	if d.tenant.RequireTemplate && req.Body.Size() > len(req.Body.Language) {
		return message.Refuse(protocol.Forbidden, "template_required", "template", "the tenant may send only what its approved templates say")
	}
	if plan == nil && source.pattern == nil {
		return nil
	}
	d.setDetails(req, source)
	return d.setEmailSender(req.From)
}

// planOf returns nil for one SMS, and a plan with no name for one message in another medium.
func (d *draft) planOf(req *Request) (_ *model.Plan, implied bool, _ *message.Refusal) {
	switch {
	case req.Plan != "" && req.Channel != "":
		return nil, false, badWays("channel", "a plan chooses its own channels")
	case req.Plan != "":
		if plan := d.policy.PlanNamed(req.Plan); plan != nil {
			return plan, false, nil
		}
		return nil, false, message.Refuse(protocol.Malformed, "no_such_plan", "plan", "there is no plan named %.70q", req.Plan)
	case req.Medium != nil && *req.Medium != medium.SMS:
		return &model.Plan{Steps: []model.PlanStep{{Medium: *req.Medium}}}, false, nil
	case req.Medium != nil || req.Channel != "" || d.hasChosen():
		return nil, false, nil
	case d.pattern != nil && d.policy.PlanNamed(d.pattern.Plan) != nil:
		return d.policy.PlanNamed(d.pattern.Plan), true, nil
	case d.policy.Classes.Of(d.Class).Plan != "":
		return d.policy.PlanNamed(d.policy.Classes.Of(d.Class).Plan), true, nil
	}
	return nil, false, nil
}

func (d *draft) hasChosen() bool {
	_, chosen := message.ChosenChannel(d.Route)
	return chosen
}

// setEmailSender takes a request's sender, which may be one for SMS.
func (d *draft) setEmailSender(from string) *message.Refusal {
	if !d.ways.has(medium.Email) {
		return nil
	}
	asked, err := medium.Email.ReadAddress(from)
	for _, sender := range d.tenant.EmailSenders {
		if own, _ := medium.Email.ReadAddress(sender); err != nil || strings.EqualFold(own, asked) {
			d.ways.emailFrom = sender
			break
		}
	}
	if err == nil && d.ways.emailFrom == "" || err != nil && from != "" && d.ways.plan.Name == "" {
		return message.Refuse(protocol.BadSender, "sender_not_allowed", "from", "the tenant may not send mail as %.100q", from)
	}
	return nil
}

// setDetails comes before the signature is added, which only an SMS has.
func (d *draft) setDetails(req *Request, source filled) {
	var details message.Details
	for _, in := range medium.All() {
		if !d.ways.has(in) {
			continue
		}
		if source.pattern != nil {
			details.Templates = append(details.Templates, source.pattern.Registered(in, source.values)...)
		}
		if in == medium.SMS {
			continue
		}
		body, refusal := d.bodyIn(in, req, source)
		if d.ways.unfit[in] = refusal; refusal != nil {
			continue
		}
		if body.Text == d.Content.Body && (d.tenant.Signature == "" || !d.ways.has(medium.SMS)) {
			body.Text = ""
		}
		if body.Size() > 0 {
			details.Bodies = append(details.Bodies, message.Body{Medium: in, Body: body})
		}
	}
	if len(details.Bodies)+len(details.Templates) > 0 {
		d.Details = &details
	}
}

// bodyIn takes from the request what the template leaves out.
func (d *draft) bodyIn(in medium.Medium, req *Request, source filled) (body medium.Body, _ *message.Refusal) {
	if d.Content.Binary || d.Content.Header != "" {
		return body, badWays("medium", "only an SMS can be binary, or have a header")
	}
	if d.pattern != nil {
		var err error
		// A text that was only matched may lack some of the body's variables. It then goes as it is.
		if body, err = d.pattern.RenderBody(in, source.values); err != nil && req.Template != "" {
			return body, badVariables(err)
		} else if err != nil {
			body = medium.Body{}
		}
	}
	asked := in.Used(&req.Body)
	body = medium.Body{
		Subject: cmp.Or(body.Subject, asked.Subject), Text: cmp.Or(body.Text, d.Content.Body), HTML: cmp.Or(body.HTML, asked.HTML),
		URL: cmp.Or(body.URL, asked.URL), Language: cmp.Or(asked.Language, body.Language), Data: asked.Data,
	}
	if field, err := in.Check(&body); err != nil {
		return body, message.Refuse(protocol.BadContent, "bad_content", field, "%v", err)
	}
	said := []string{body.Subject, body.Text, html.UnescapeString(body.HTML), body.URL}
	for _, value := range body.Data {
		said = append(said, value.Text)
	}
	return body, d.checkWords(strings.Join(said, "\n"))
}
