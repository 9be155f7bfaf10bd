package encoding

import (
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

// walkSteps takes four field numbers.
func walkSteps(w *tagged.Walker, first tagged.Field, m *message.Message) {
	for i := 0; tagged.Item(w, first, &m.Steps, i); i++ {
		step := &m.Steps[i]
		tagged.Int(w, 1, &step.Medium)
		w.StringOr(2, &step.Address, m.To)
		w.String(3, &step.Route)
		tagged.Int(w, 4, &step.Wait)
		w.StringOr(5, &step.From, m.From)
		w.String(6, &step.Zone)
		tagged.Int(w, 7, &step.Until)
		tagged.Int(w, 8, &step.Parts)
		tagged.Int(w, 9, &step.Price)
		w.End()
	}
	if len(m.Steps) > 0 {
		tagged.Offset(w, first+1, &m.ValidUntil, m.Created)
		w.String(first+2, &m.Plan)
		tagged.Int(w, first+3, &m.ChargeRule)
	}
}

func walkDetails(w *tagged.Walker, field tagged.Field, details **message.Details) {
	if !tagged.Optional(w, field, details) {
		return
	}
	d := *details
	for i := 0; tagged.Item(w, 1, &d.Bodies, i); i++ {
		body := &d.Bodies[i]
		tagged.Int(w, 1, &body.Medium)
		WalkBody(w, &body.Body)
		w.End()
	}
	for i := 0; tagged.Item(w, 2, &d.Templates, i); i++ {
		template := &d.Templates[i]
		w.String(1, &template.Channel)
		tagged.Int(w, 2, &template.Medium)
		w.String(3, &template.ID)
		walkValues(w, 4, &template.Variables)
		w.End()
	}
	w.End()
}

func walkValues(w *tagged.Walker, field tagged.Field, values *[]medium.Value) {
	for i := 0; tagged.Item(w, field, values, i); i++ {
		w.String(1, &(*values)[i].Name)
		w.String(2, &(*values)[i].Text)
		w.End()
	}
}

// WalkBody takes the field numbers 2 to 7.
func WalkBody(w *tagged.Walker, body *medium.Body) {
	w.String(2, &body.Subject)
	w.String(3, &body.Text)
	w.String(4, &body.HTML)
	w.String(5, &body.URL)
	w.String(6, &body.Language)
	walkValues(w, 7, &body.Data)
}
