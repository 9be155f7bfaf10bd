package smpp

import (
	"strconv"

	"github.com/shortwire-sms/shortwire/protocol"
)

// states is indexed by message_state. SCHEDULED (0) and SKIPPED (9) are from 5.0.
var states = [...]protocol.State{
	protocol.Enroute, protocol.Enroute, protocol.Delivered, protocol.Expired, protocol.Deleted,
	protocol.Undeliverable, protocol.Accepted, protocol.Unknown, protocol.Rejected, protocol.Undeliverable,
}

var stateCodes = [...]uint8{
	protocol.Enroute: 1, protocol.Delivered: 2, protocol.Expired: 3, protocol.Deleted: 4,
	protocol.Undeliverable: 5, protocol.Accepted: 6, protocol.Unknown: 7, protocol.Rejected: 8,
}

func stateOf(code uint8) (state protocol.State, defined bool) {
	if int(code) >= len(states) {
		return protocol.Unknown, false
	}
	return states[code], true
}

// sameOutcome reports whether two states differ at most in the kind of failure
// or progress.
func sameOutcome(a, b protocol.State) bool {
	return a.Final() == b.Final() && (a == protocol.Delivered) == (b == protocol.Delivered)
}

func stateWord(p *protocol.PDU, state protocol.State) []byte {
	start := len(p.Scratch)
	p.Scratch = append(p.Scratch, state.String()...)
	return since(p.Scratch, start)
}

// errorText writes a network's error code as receipts do, with at least three digits.
func errorText(p *protocol.PDU, code uint16) []byte {
	start := len(p.Scratch)
	for limit := uint16(100); limit > 1 && code < limit; limit /= 10 {
		p.Scratch = append(p.Scratch, '0')
	}
	p.Scratch = strconv.AppendUint(p.Scratch, uint64(code), 10)
	return since(p.Scratch, start)
}
