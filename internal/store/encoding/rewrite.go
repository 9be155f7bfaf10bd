package encoding

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

func walkRewrite(w *tagged.Walker, field tagged.Field, rewrite **message.Rewrite) {
	if tagged.Optional(w, field, rewrite) {
		r := *rewrite
		w.Flags(1, &r.Transliterate)
		w.String(2, &r.Sender)
		w.String(3, &r.Recipient)
		walkAddedTLVs(w, 4, &r.TLVs)
		w.End()
	}
}

func walkRewritten(w *tagged.Walker, field tagged.Field, rewritten **message.Rewritten) {
	if tagged.Optional(w, field, rewritten) {
		r := *rewritten
		w.Flags(1, &r.Transliterated)
		w.String(2, &r.To)
		walkAddedTLVs(w, 3, &r.TLVs)
		w.End()
	}
}

func walkAddedTLVs(w *tagged.Walker, field tagged.Field, tlvs *[]model.AddedTLV) {
	for i := 0; tagged.Item(w, field, tlvs, i); i++ {
		tlv := &(*tlvs)[i]
		tagged.Int(w, 1, &tlv.Tag)
		w.String(2, &tlv.Text)
		w.String(3, (*string)(&tlv.Hex))
		w.End()
	}
}
