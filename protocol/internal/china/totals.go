package china

import (
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	// ServiceWidth is the size of a service label.
	ServiceWidth = 10
	dayWidth     = 8
)

// Totals is the query of CMPP and SMGP, and its response.
type Totals struct {
	protocol.DayTotals
	OneService uint8
}

// Question walks the day and the service, under a protocol's names for them.
func (t *Totals) Question(w *wire.Walker, day, kind, service string) {
	w.Padded(day, &t.Day, dayWidth)
	w.U8(kind, &t.OneService)
	w.Padded(service, &t.Service, ServiceWidth)
}

// Counts walks the answer.
func (t *Totals) Counts(w *wire.Walker) {
	w.U32("MT_TLMsg", &t.Messages)
	w.U32("MT_Tlusr", &t.Recipients)
	w.U32("MT_Scs", &t.Delivered)
	w.U32("MT_WT", &t.Waiting)
	w.U32("MT_FL", &t.Failed)
	w.U32("MO_Scs", &t.Replies)
	w.U32("MO_WT", &t.RepliesWaiting)
	w.U32("MO_FL", &t.Missed)
}

// ReadTotals reads body, of which t is a part, and fills p from t. It keeps the
// question in p's echo for the response.
func (f *Framer) ReadTotals(body Body, t *Totals, p *protocol.PDU) error {
	err := f.Read(body)
	p.Totals = t.DayTotals
	if t.OneService == 0 {
		p.Totals.Service = nil
	}
	day, _ := digits.Parse(t.Day)
	binary.BigEndian.PutUint32(p.Echo.Token[:], uint32(day))
	copy(p.Echo.Token[4:], p.Totals.Service)
	return err
}

// Totals writes p's. A response that names no day repeats its request's question.
func (f *Framer) Totals(p *protocol.PDU) Totals {
	t := Totals{DayTotals: p.Totals}
	if p.Response && len(t.Day) == 0 {
		t.Day = f.Keep(digits.Append(f.Scratch, uint64(binary.BigEndian.Uint32(p.Echo.Token[:])), dayWidth))
		t.Service = wire.Trim(p.Echo.Token[4:])
	}
	t.OneService = Flag(len(t.Service) > 0)
	return t
}
