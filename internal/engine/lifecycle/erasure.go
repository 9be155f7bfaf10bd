package lifecycle

import (
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
)

const erasedReason = string(reason.AddressErased)

// Erased removes a message's text and addresses, and lets nothing more of it leave. What has left is still
// awaited, counted and charged. waiting is false if a sender has the message, or it is archived.
func (lc *Machine) Erased(m *message.Message, waiting bool) Next {
	joining := len(m.Fragments) > 0
	if joining && !m.Inbound {
		lc.begin(m)
	}
	m.Erase()
	switch m.NoMoreSteps = m.NoMoreSteps || len(m.Steps) > 0 && m.Done == 0; {
	case !waiting:
		return Next{}
	case joining && m.Inbound:
		return Next{Move: Remove}
	case joining:
		return lc.end(m, message.Cancelled, erasedReason)
	}
	return lc.next(m, timer)
}
