package sgip

import (
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// trace asks which gateways a submit has passed. We describe it, and refuse it.
type trace struct {
	submit           sequence
	handset, reserve []byte
}

func (b *trace) Layout(w *wire.Walker) {
	b.submit.walk(w)
	w.Padded("UserNumber", &b.handset, china.NumberWidth)
	reserveLayout(w, &b.reserve)
}

type traceResp struct{ nodes []traceNode }

func (b *traceResp) Layout(w *wire.Walker) {
	count := uint8(len(b.nodes))
	if w.U8("Count", &count); !w.Writing() {
		b.nodes = make([]traceNode, count)
	}
	china.Array(w, "nodes", func() {
		for i := range b.nodes {
			china.Object(w, "node", func() { b.nodes[i].layout(w) })
		}
	})
}

type traceNode struct {
	result                      uint8
	id, received, sent, reserve []byte
}

func (n *traceNode) layout(w *wire.Walker) {
	w.U8("Result", &n.result)
	w.Padded("NodeId", &n.id, 6)
	w.Padded("ReceiveTime", &n.received, 16)
	w.Padded("SendTime", &n.sent, 16)
	reserveLayout(w, &n.reserve)
}
