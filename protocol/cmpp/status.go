package cmpp

import (
	"math"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// status is a result code, of one octet in 2.0 and four in 3.0.
type status struct {
	code  uint32
	width int
}

func (c *codec) status(code uint32) status {
	if c.version() == Version2 {
		return status{code, 1}
	}
	return status{code, 4}
}

// walk reads the width off the PDU, of which after octets follow the status,
// because peers answer in the other version's layout.
func (s *status) walk(w *wire.Walker, name string, after int) {
	if s.width = china.Rest(w, s.width+after) - after; s.width >= 4 {
		w.U32(name, &s.code)
		return
	}
	if w.Writing() && s.code > math.MaxUint8 {
		w.Fail(name, "does not fit the one octet of version 2.0")
	}
	narrow := uint8(s.code)
	w.U8(name, &narrow)
	s.code = uint32(narrow)
}

// The Status of a CONNECT_RESP.
const (
	loginMalformed  = 1
	loginBadAddress = 2
	loginBadProof   = 3
	loginTooNew     = 4
	loginOther      = 5
)

// notRemoved is the only failure that a CANCEL_RESP has.
const notRemoved = 1

// The Result of a SUBMIT_RESP or DELIVER_RESP. Version 2.0 ends at flowControl.
const (
	malformed    = 1
	badCommand   = 2
	seqRepeated  = 3
	tooLong      = 6
	badService   = 7
	flowControl  = 8
	notServed    = 9
	badSender    = 10
	badCompany   = 11
	badRecipient = 13
	// forbidden and overQuota are ours, in the range that is left to vendors.
	forbidden = 100
	overQuota = 101
)

var (
	loginCodes = china.Codes{
		loginMalformed: protocol.AccountFatal, loginBadAddress: protocol.AccountFatal,
		loginBadProof: protocol.AccountFatal, loginTooNew: protocol.AccountFatal,
	}
	resultCodes = china.Codes{
		badCommand: protocol.SessionInvalid, seqRepeated: protocol.Retry, badService: protocol.AccountFatal,
		flowControl: protocol.Throttle, notServed: protocol.Reroute, badCompany: protocol.AccountFatal,
	}
	loginRefusals = china.Refusals{
		protocol.Malformed: loginMalformed, protocol.AddressNotAllowed: loginBadAddress,
		protocol.BadCredentials: loginBadProof,
	}
	refusals = china.Refusals{
		protocol.RateExceeded: flowControl, protocol.QueueFull: flowControl, protocol.Unavailable: flowControl,
		protocol.WrongState: badCommand, protocol.BadCommand: badCommand,
		protocol.BadSender: badSender, protocol.BadRecipient: badRecipient, protocol.TooLong: tooLong,
		protocol.NoRoute: notServed, protocol.Forbidden: forbidden, protocol.QuotaExceeded: overQuota,
	}
)

func (d dialect) Classify(request protocol.Kind, status uint32) protocol.Result {
	switch {
	case request == protocol.Login:
		return loginCodes.ClassifyLogin(status)
	case d.version == Version2 && status > flowControl:
		return protocol.Permanent
	}
	return resultCodes.Classify(status)
}

func (dialect) StatusName(_ protocol.Kind, status uint32) string { return china.Name(status) }

func (dialect) Status(request protocol.Kind, why protocol.Refusal) uint32 {
	switch request {
	case protocol.Login:
		return loginRefusals.Code(why, loginOther)
	case protocol.Cancel:
		return notRemoved
	}
	return refusals.Code(why, malformed)
}

var loginFaults = protocol.LoginFaults{
	loginMalformed: protocol.LoginMalformed, loginBadAddress: protocol.LoginBadAddress, loginBadProof: protocol.LoginWrong,
	loginTooNew: protocol.LoginBadVersion, loginOther: protocol.LoginLimitOrOther,
}

func (dialect) LoginFault(status uint32) protocol.LoginFault { return loginFaults.Of(status) }
