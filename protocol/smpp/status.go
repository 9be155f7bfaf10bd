package smpp

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	statusOK                = 0x00
	statusBadLength         = 0x01
	statusBadFrame          = 0x02
	statusBadCommand        = 0x03
	statusBindFailed        = 0x0D
	statusCancelFailed      = 0x11
	statusReplaceFailed     = 0x13
	statusBadRecipientCount = 0x33
	statusBadESMClass       = 0x43
	statusNoCannedMessages  = 0x63
	statusLongTLVs          = 0xC2
	statusNoLists           = 0x44
	statusSubmitFailed      = 0x45
	statusBadRecipientPlan  = 0x51
	statusBadSchedule       = 0x61
	statusBadValidity       = 0x62
	statusTryLater          = 0x64
	statusNotThisOne        = 0x66
	statusQueryFailed       = 0x67
	statusBadTLVs           = 0xC0
	statusProhibited        = 0x101
)

var statuses = map[uint32]struct {
	name   string
	result protocol.Result
}{
	statusOK:                {"ESME_ROK", protocol.Success},
	statusBadLength:         {"ESME_RINVMSGLEN", protocol.Permanent},
	statusBadFrame:          {"ESME_RINVCMDLEN", protocol.SessionInvalid},
	statusBadCommand:        {"ESME_RINVCMDID", protocol.NotSupported},
	0x04:                    {"ESME_RINVBNDSTS", protocol.SessionInvalid},
	0x05:                    {"ESME_RALYBND", protocol.SessionInvalid},
	0x06:                    {"ESME_RINVPRTFLG", protocol.Permanent},
	0x07:                    {"ESME_RINVREGDLVFLG", protocol.Permanent},
	0x08:                    {"ESME_RSYSERR", protocol.Retry},
	0x0A:                    {"ESME_RINVSRCADR", protocol.Permanent},
	0x0B:                    {"ESME_RINVDSTADR", protocol.Permanent},
	0x0C:                    {"ESME_RINVMSGID", protocol.Permanent},
	statusBindFailed:        {"ESME_RBINDFAIL", protocol.SessionInvalid},
	0x0E:                    {"ESME_RINVPASWD", protocol.AccountFatal},
	0x0F:                    {"ESME_RINVSYSID", protocol.AccountFatal},
	statusCancelFailed:      {"ESME_RCANCELFAIL", protocol.Permanent},
	statusReplaceFailed:     {"ESME_RREPLACEFAIL", protocol.Permanent},
	0x14:                    {"ESME_RMSGQFUL", protocol.Throttle},
	0x15:                    {"ESME_RINVSERTYP", protocol.Permanent},
	statusBadRecipientCount: {"ESME_RINVNUMDESTS", protocol.Permanent},
	0x34:                    {"ESME_RINVDLNAME", protocol.Permanent},
	0x40:                    {"ESME_RINVDESTFLAG", protocol.Permanent},
	0x42:                    {"ESME_RINVSUBREP", protocol.Permanent},
	statusBadESMClass:       {"ESME_RINVESMCLASS", protocol.Permanent},
	statusNoLists:           {"ESME_RCNTSUBDL", protocol.Permanent},
	statusSubmitFailed:      {"ESME_RSUBMITFAIL", protocol.Permanent},
	0x48:                    {"ESME_RINVSRCTON", protocol.Permanent},
	0x49:                    {"ESME_RINVSRCNPI", protocol.Permanent},
	0x50:                    {"ESME_RINVDSTTON", protocol.Permanent},
	statusBadRecipientPlan:  {"ESME_RINVDSTNPI", protocol.Permanent},
	0x53:                    {"ESME_RINVSYSTYP", protocol.AccountFatal},
	0x54:                    {"ESME_RINVREPFLAG", protocol.Permanent},
	0x55:                    {"ESME_RINVNUMMSGS", protocol.Permanent},
	0x58:                    {"ESME_RTHROTTLED", protocol.Throttle},
	statusBadSchedule:       {"ESME_RINVSCHED", protocol.Permanent},
	statusBadValidity:       {"ESME_RINVEXPIRY", protocol.Permanent},
	statusNoCannedMessages:  {"ESME_RINVDFTMSGID", protocol.Permanent},
	statusTryLater:          {"ESME_RX_T_APPN", protocol.Retry},
	0x65:                    {"ESME_RX_P_APPN", protocol.Permanent},
	statusNotThisOne:        {"ESME_RX_R_APPN", protocol.Permanent},
	statusQueryFailed:       {"ESME_RQUERYFAIL", protocol.Permanent},
	statusBadTLVs:           {"ESME_RINVOPTPARSTREAM", protocol.Permanent},
	0xC1:                    {"ESME_ROPTPARNOTALLWD", protocol.Permanent},
	statusLongTLVs:          {"ESME_RINVPARLEN", protocol.Permanent},
	0xC3:                    {"ESME_RMISSINGOPTPARAM", protocol.Permanent},
	0xC4:                    {"ESME_RINVOPTPARAMVAL", protocol.Permanent},
	0xFE:                    {"ESME_RDELIVERYFAILURE", protocol.Permanent},
	0xFF:                    {"ESME_RUNKNOWNERR", protocol.Retry},
	0x100:                   {"ESME_RSERTYPUNAUTH", protocol.Permanent},
	statusProhibited:        {"ESME_RPROHIBITED", protocol.NotSupported},
	0x102:                   {"ESME_RSERTYPUNAVAIL", protocol.Retry},
	0x103:                   {"ESME_RSERTYPDENIED", protocol.Permanent},
	0x104:                   {"ESME_RINVDCS", protocol.Permanent},
	0x105:                   {"ESME_RINVSRCADDRSUBUNIT", protocol.Permanent},
	0x106:                   {"ESME_RINVDSTADDRSUBUNIT", protocol.Permanent},
}

// refusals holds the reasons that have a code of their own.
var refusals = map[protocol.Refusal]uint32{
	protocol.RateExceeded:    0x58,
	protocol.QueueFull:       0x14,
	protocol.Unavailable:     0x08,
	protocol.BadCredentials:  statusBindFailed,
	protocol.AlreadyLoggedIn: 0x05,
	protocol.WrongState:      0x04,
	protocol.BadCommand:      statusBadCommand,
	protocol.BadSender:       0x0A,
	protocol.BadRecipient:    0x0B,
	protocol.NoRoute:         0x0B,
	protocol.TooLong:         statusBadLength,
	protocol.BadSchedule:     statusBadSchedule,
	protocol.BadValidity:     statusBadValidity,
	protocol.NoSuchMessage:   0x0C,
	protocol.NotCarried:      0xC1,
	protocol.CannotReplace:   0x42,
	protocol.TooLate:         statusCancelFailed,
}

func (dialect) Classify(request protocol.Kind, status uint32) protocol.Result {
	if status == statusOK {
		return protocol.Success
	}
	known, listed := statuses[status]
	switch {
	case status == statusProhibited && (request == protocol.Submit || request == protocol.Login):
		return protocol.AccountFatal
	case request == protocol.Login && known.result != protocol.AccountFatal:
		return protocol.SessionInvalid
	case !listed, request == protocol.Submit && status == statusBadCommand:
		return protocol.Permanent
	}
	return known.result
}

func (dialect) StatusName(_ protocol.Kind, status uint32) string {
	if known, listed := statuses[status]; listed {
		return known.name
	}
	return fmt.Sprintf("0x%08X", status)
}

func (dialect) Status(request protocol.Kind, why protocol.Refusal) uint32 {
	delivery := request == protocol.Reply || request == protocol.Receipt || request == protocol.Notice
	status, specific := refusals[why]
	switch {
	case delivery && why.Retryable():
		return statusTryLater
	case request == protocol.Replace && (!specific || why == protocol.TooLate):
		return statusReplaceFailed
	case specific:
		return status
	case delivery:
		return statusNotThisOne
	case request == protocol.Login:
		return statusBindFailed
	case request == protocol.Query:
		return statusQueryFailed
	case request == protocol.Cancel:
		return statusCancelFailed
	case why != protocol.Malformed:
		return statusSubmitFailed
	case request == protocol.Submit:
		return statusBadLength // statusBadFrame would make the peer drop the link.
	}
	return statusBadFrame
}

var loginFaults = protocol.LoginFaults{
	statusBindFailed: protocol.LoginWrongOrTooMany, 0x0E: protocol.LoginWrong, 0x0F: protocol.LoginWrong,
	0x05: protocol.LoginDuplicate, 0x08: protocol.LoginPeerBusy, 0x58: protocol.LoginPeerBusy,
	statusBadFrame: protocol.LoginMalformed, 0x53: protocol.LoginMalformed,
	statusBadCommand: protocol.LoginBadVersion, statusProhibited: protocol.LoginAccountBarred,
}

func (dialect) LoginFault(status uint32) protocol.LoginFault { return loginFaults.Of(status) }
