package smgp

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
)

// The values of Status that we send or act on.
const (
	busy               = 1
	tooManyConnections = 2
	malformed          = 10
	badCommand         = 11
	seqRepeated        = 12
	badAddress         = 20
	badProof           = 21
	tooNew             = 22
	badFormat          = 34
	badLength          = 36
	misrouted          = 39
	badService         = 43
	badValidity        = 44
	badSchedule        = 45
	badSender          = 46
	badRecipient       = 47
	badServiceCode     = 49
	noRoute            = 58
	badCompany         = 69
	badProduct         = 73
	closedHours        = 74
	overQuota          = 75
	accountExpired     = 76
	// forbidden is ours, in the range that is left to vendors.
	forbidden = 128
)

var (
	codes = china.Codes{
		busy: protocol.Throttle, closedHours: protocol.Throttle, seqRepeated: protocol.Retry,
		tooManyConnections: protocol.SessionInvalid, badCommand: protocol.SessionInvalid,
		misrouted: protocol.Reroute, noRoute: protocol.Reroute,
		badAddress: protocol.AccountFatal, badProof: protocol.AccountFatal, tooNew: protocol.AccountFatal,
		badService: protocol.AccountFatal, badProduct: protocol.AccountFatal,
		badServiceCode: protocol.AccountFatal, badCompany: protocol.AccountFatal,
		overQuota: protocol.AccountFatal, accountExpired: protocol.AccountFatal,
	}
	refusals = china.Refusals{
		protocol.RateExceeded: busy, protocol.QueueFull: busy, protocol.Unavailable: busy,
		protocol.BadCredentials: badProof, protocol.AddressNotAllowed: badAddress,
		protocol.TooManyConnections: tooManyConnections,
		protocol.AlreadyLoggedIn:    badCommand, protocol.WrongState: badCommand, protocol.BadCommand: badCommand,
		protocol.BadSender: badSender, protocol.BadRecipient: badRecipient,
		protocol.BadContent: badFormat, protocol.TooLong: badLength,
		protocol.BadSchedule: badSchedule, protocol.BadValidity: badValidity,
		protocol.NoRoute: noRoute, protocol.Forbidden: forbidden, protocol.QuotaExceeded: overQuota,
	}
)

func (dialect) Classify(request protocol.Kind, status uint32) protocol.Result {
	if request == protocol.Login {
		return codes.ClassifyLogin(status)
	}
	return codes.Classify(status)
}

func (dialect) StatusName(_ protocol.Kind, status uint32) string { return china.Name(status) }

func (dialect) Status(_ protocol.Kind, why protocol.Refusal) uint32 {
	return refusals.Code(why, malformed)
}

var loginFaults = protocol.LoginFaults{
	busy: protocol.LoginPeerBusy, tooManyConnections: protocol.LoginTooMany, malformed: protocol.LoginMalformed,
	badAddress: protocol.LoginBadAddress, badProof: protocol.LoginWrong, tooNew: protocol.LoginBadVersion,
	overQuota: protocol.LoginAccountBarred, accountExpired: protocol.LoginAccountBarred,
}

func (dialect) LoginFault(status uint32) protocol.LoginFault { return loginFaults.Of(status) }
