package cmpp

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type query struct {
	china.Totals
	reserve []byte
}

func (b *query) Layout(w *wire.Walker) {
	b.Question(w, "Time", "Query_Type", "Query_Code")
	w.Padded("Reserve", &b.reserve, reserveWidth)
}

type queryResp struct{ china.Totals }

func (b *queryResp) Layout(w *wire.Walker) {
	b.Question(w, "Time", "Query_Type", "Query_Code")
	b.Counts(w)
}

func (c *codec) decodeQuery(p *protocol.PDU) error {
	if p.Response {
		var b queryResp
		return c.framer.ReadTotals(&b, &b.Totals, p)
	}
	var b query
	return c.framer.ReadTotals(&b, &b.Totals, p)
}

type cancel struct{ id msgID }

func (b *cancel) Layout(w *wire.Walker)       { b.id.walk(w) }
func (b *cancel) Derive(listing *wire.Fields) { b.id.derive(listing) }

type cancelResp struct{ result status }

func (b *cancelResp) Layout(w *wire.Walker) { b.result.walk(w, "Success_Id", 0) }

func (c *codec) decodeCancel(p *protocol.PDU) error {
	if p.Response {
		var b cancelResp
		err := c.framer.Read(&b)
		p.Status = b.result.code
		return err
	}
	var b cancel
	err := c.framer.Read(&b)
	p.ID = b.id.text(p)
	return err
}
