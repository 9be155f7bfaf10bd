package smpp

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	headerLen = 16
	// maxFrame holds the largest message_payload and everything around it.
	maxFrame    = 70_000
	maxSequence = 0x7FFFFFFF
)

// A response has its request's command id with responseBit set.
const (
	bindReceiver      uint32 = 0x01
	bindTransmitter   uint32 = 0x02
	querySM           uint32 = 0x03
	submitSM          uint32 = 0x04
	deliverSM         uint32 = 0x05
	unbind            uint32 = 0x06
	replaceSM         uint32 = 0x07
	cancelSM          uint32 = 0x08
	bindTransceiver   uint32 = 0x09
	outbind           uint32 = 0x0B
	enquireLink       uint32 = 0x15
	submitMulti       uint32 = 0x21
	alertNotification uint32 = 0x102
	dataSM            uint32 = 0x103
	responseBit       uint32 = 0x80000000
	genericNack              = responseBit
)

type header struct {
	length, command, status, sequence uint32
}

func (h *header) layout(w *wire.Walker) {
	w.U32("command_length", &h.length)
	w.U32("command_id", &h.command)
	w.U32("command_status", &h.status)
	w.U32("sequence_number", &h.sequence)
}

// kindOf names a command as far as its id can. esm_class may say more.
func kindOf(command uint32, role protocol.Role) protocol.Kind {
	switch command {
	case genericNack:
		return protocol.Nack
	case dataSM, dataSM | responseBit:
		if (role == protocol.Server) == (command == dataSM) {
			return protocol.Submit
		}
		return protocol.Reply
	}
	switch command &^ responseBit {
	case submitSM, submitMulti:
		return protocol.Submit
	case deliverSM:
		return protocol.Reply
	case bindReceiver, bindTransmitter, bindTransceiver:
		return protocol.Login
	case unbind:
		return protocol.Logout
	case enquireLink:
		return protocol.Probe
	case querySM:
		return protocol.Query
	case cancelSM:
		return protocol.Cancel
	case replaceSM:
		return protocol.Replace
	case alertNotification, outbind:
		return protocol.Notice
	}
	return protocol.Unsupported
}

// commandOf returns the request's command id for p, or 0 if SMPP has none.
func commandOf(p *protocol.PDU) uint32 {
	if p.Kind == protocol.Unsupported || p.Kind == protocol.Nack {
		return 0
	}
	if p.Response && p.Echo.Command != 0 {
		return p.Echo.Command
	}
	switch p.Kind {
	case protocol.Submit:
		if len(p.Message.To) > 1 || len(p.Refused) > 0 {
			return submitMulti
		}
		return submitSM
	case protocol.Reply, protocol.Receipt:
		return deliverSM
	case protocol.Login:
		return bindCommands[p.Login.Mode]
	case protocol.Logout:
		return unbind
	case protocol.Probe:
		return enquireLink
	case protocol.Query:
		return querySM
	case protocol.Cancel:
		return cancelSM
	case protocol.Replace:
		return replaceSM
	}
	return 0
}
