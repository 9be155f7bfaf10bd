package encoding

import (
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

func walkCounted(w *tagged.Walker, field tagged.Field, counted **message.Counted) {
	if !tagged.Optional(w, field, counted) {
		return
	}
	c := *counted
	w.Flags(1, &c.Charged, &c.Retried)
	w.String(2, &c.Route)
	w.String(3, &c.Template)
	w.String(4, &c.Country)
	w.String(5, &c.Network)
	tagged.Int(w, 6, &c.Province)
	tagged.Int(w, 7, &c.Status)
	w.String(8, (*string)(&c.Reason))
	tagged.Int(w, 9, &c.Delay)
	tagged.Int(w, 10, &c.BillableParts)
	w.End()
}
