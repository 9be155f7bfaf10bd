package smgp

import (
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type query struct{ china.Totals }

func (b *query) Layout(w *wire.Walker) { b.Question(w, "QueryTime", "QueryType", "QueryCode") }

type queryResp struct {
	china.Totals
	reserve []byte
}

func (b *queryResp) Layout(w *wire.Walker) {
	b.Question(w, "QueryTime", "QueryType", "QueryCode")
	b.Counts(w)
	w.Padded("Reserve", &b.reserve, reserveWidth)
}
