package sgip

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
)

// The values of Result and ErrorCode that we send or act on.
const (
	loginRefused       = 1
	secondBind         = 2
	tooManyConnections = 3
	badLoginType       = 4
	badParameter       = 5
	badNumber          = 6
	badCommand         = 7
	badLength          = 8
	badSequence        = 9
	nodeBusy           = 11
	nodeUnavailable    = 21
	misrouted          = 22
	noRoute            = 23
	unreachable        = 25
	notOffered         = 30
	systemFailure      = 32
	centreFull         = 33
	// rateExceeded is SMPP's code, which some gateways pass on.
	rateExceeded = 88
)

var (
	loginCodes = china.Codes{loginRefused: protocol.AccountFatal, badLoginType: protocol.AccountFatal}
	codes      = china.Codes{
		loginRefused: protocol.SessionInvalid, secondBind: protocol.SessionInvalid,
		tooManyConnections: protocol.SessionInvalid, badCommand: protocol.SessionInvalid,
		badLoginType: protocol.AccountFatal,
		badSequence:  protocol.Retry, nodeUnavailable: protocol.Retry, systemFailure: protocol.Retry,
		nodeBusy: protocol.Throttle, centreFull: protocol.Throttle, rateExceeded: protocol.Throttle,
		misrouted: protocol.Reroute, noRoute: protocol.Reroute,
	}
	refusals = china.Refusals{
		protocol.RateExceeded: nodeBusy, protocol.QueueFull: nodeBusy, protocol.Unavailable: nodeBusy,
		protocol.BadCredentials: loginRefused, protocol.AddressNotAllowed: loginRefused, protocol.WrongState: loginRefused,
		protocol.TooManyConnections: tooManyConnections, protocol.AlreadyLoggedIn: secondBind,
		protocol.BadCommand: badCommand, protocol.BadRecipient: badNumber, protocol.TooLong: badLength,
		protocol.NoRoute: noRoute, protocol.Forbidden: notOffered, protocol.QuotaExceeded: notOffered,
	}
)

func (dialect) Classify(request protocol.Kind, status uint32) protocol.Result {
	if request == protocol.Login {
		return loginCodes.ClassifyLogin(status)
	}
	return codes.Classify(status)
}

func (dialect) StatusName(_ protocol.Kind, status uint32) string { return china.Name(status) }

func (dialect) Status(request protocol.Kind, why protocol.Refusal) uint32 {
	if request == protocol.Login && why == protocol.Forbidden {
		return loginRefused
	}
	return refusals.Code(why, badParameter)
}

var loginFaults = protocol.LoginFaults{
	loginRefused: protocol.LoginWrong, secondBind: protocol.LoginDuplicate, tooManyConnections: protocol.LoginTooMany,
	badLoginType: protocol.LoginMalformed, badParameter: protocol.LoginMalformed,
	nodeBusy: protocol.LoginPeerBusy, systemFailure: protocol.LoginPeerBusy,
}

func (dialect) LoginFault(status uint32) protocol.LoginFault { return loginFaults.Of(status) }
