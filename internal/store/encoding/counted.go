package encoding

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

// walkCounted spends few bytes on the usual values, as memory holds this for every message that awaits a receipt.
func walkCounted(w *tagged.Walker, field tagged.Field, counted **message.Counted) {
	if !tagged.Optional(w, field, counted) {
		return
	}
	c := *counted
	w.Flags(1, &c.Charged, &c.Retried)
	w.StringOr(2, &c.Route, "default")
	w.String(3, &c.Template)
	w.StringOr(4, &c.Country, "CN")
	tagged.Int(w, 6, &c.Province)
	tagged.Int(w, 7, &c.Status)
	w.String(8, (*string)(&c.Reason))
	tagged.Int(w, 9, &c.Delay)
	tagged.Int(w, 10, &c.BillableParts)
	walkNetwork(w, 11, &c.Network)
	w.End()
}

// usualNetworks are stored by their positions, from 1.
var usualNetworks = [...]string{"460-00", "460-01", "460-03", "460-15"}

// walkNetwork takes two field numbers.
func walkNetwork(w *tagged.Walker, first tagged.Field, network *string) {
	position := slices.Index(usualNetworks[:], *network) + 1
	if tagged.Int(w, first, &position); position < 1 || position > len(usualNetworks) {
		w.String(first+1, network)
	} else if *network == "" {
		*network = usualNetworks[position-1]
	}
}
