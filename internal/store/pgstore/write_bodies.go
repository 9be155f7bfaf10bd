package pgstore

import (
	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
)

// bodyWrites is what a batch does to the tables bodies and texts, in order of id.
type bodyWrites struct {
	spans, removed, removedTexts []int64

	ids, created   []int64
	classes, parts []int16
	inbound        []bool
	texts          [6][]string
	rests          byteArrays

	apartIDs []int64
	apart    byteArrays
}

func (w *recordWrites) writeBody(c *store.Change) {
	b, id := &w.bodies, column(c.ID)
	if c.Was.Stage != message.Absent {
		outdated := c.BodyChanged || c.Stage == message.Absent
		if outdated {
			b.removed = append(b.removed, id)
		}
		if outdated || c.Message.TextDropped {
			b.removedTexts = append(b.removedTexts, id)
		}
	}
	if c.Stage == message.Absent || !c.WritesBody() {
		return
	}
	if n := len(b.spans); n == 0 || b.spans[n-1] != span(c.ID) {
		b.spans = append(b.spans, span(c.ID))
	}
	rest := *c.Message
	if encoding.HasTextApart(&rest) {
		b.apartIDs, b.apart = append(b.apartIDs, id), append(b.apart, w.keep(encoding.AppendText(w.buffer, &rest)))
	}
	if rest.Ephemeral || len(rest.Fragments) > 0 {
		rest.Content.Body = ""
	}
	for i, field := range textFields(&rest) {
		var text string
		if field != &rest.Content.Body || !rest.Content.Binary {
			text = asText(*field, w.unicode)
		}
		b.texts[i], *field = append(b.texts[i], text), (*field)[len(text):]
	}
	b.ids, b.created, b.inbound = append(b.ids, id), append(b.created, int64(rest.Created)), append(b.inbound, rest.Inbound)
	b.classes, b.parts = append(b.classes, int16(rest.Class)), append(b.parts, int16(rest.Parts))
	b.rests = append(b.rests, w.keep(encoding.AppendBody(w.buffer, &rest)))
}

const insertBodies = `INSERT INTO bodies (id, created, class, parts, inbound, rest, ` + bodyTexts + `)
	SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::smallint[]), unnest($4::smallint[]), unnest($5::boolean[]), unnest($6::bytea[]),
		unnest($7::text[]), unnest($8::text[]), unnest($9::text[]), unnest($10::text[]), unnest($11::text[]), unnest($12::text[])`

func (b *bodyWrites) queue(statements *pgx.Batch) {
	queueIfAny(statements, b.spans, `SELECT require_partitions($1)`)
	if n := len(b.removed); n > 0 {
		statements.Queue(`DELETE FROM bodies WHERE id = ANY ($1) AND id BETWEEN $2 AND $3`, b.removed, b.removed[0], b.removed[n-1])
	}
	queueIfAny(statements, b.ids, insertBodies, b.created, b.classes, b.parts, b.inbound, b.rests,
		b.texts[0], b.texts[1], b.texts[2], b.texts[3], b.texts[4], b.texts[5])
	queueIfAny(statements, b.removedTexts, `DELETE FROM texts WHERE id = ANY ($1)`)
	queueIfAny(statements, b.apartIDs, `INSERT INTO texts SELECT unnest($1::bigint[]), unnest($2::bytea[])`, b.apart)
}
