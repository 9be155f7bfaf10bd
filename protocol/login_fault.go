package protocol

// LoginFault is why a peer refused our login, as a stable name for programs.
type LoginFault string

// The faults.
const (
	LoginWrong          LoginFault = "bad_login"
	LoginBadAddress     LoginFault = "address_not_allowed"
	LoginTooMany        LoginFault = "too_many_connections"
	LoginDuplicate      LoginFault = "already_bound"
	LoginBadVersion     LoginFault = "version_refused"
	LoginMalformed      LoginFault = "login_malformed"
	LoginAccountBarred  LoginFault = "account_barred"
	LoginPeerBusy       LoginFault = "peer_busy"
	LoginLimitOrOther   LoginFault = "limit_or_other"
	LoginWrongOrTooMany LoginFault = "bad_login_or_limit"
	LoginUnexplained    LoginFault = "login_refused"
)

var loginFaultWords = map[LoginFault]string{
	LoginWrong:          "the login or the password is wrong",
	LoginBadAddress:     "the account may not connect from this address",
	LoginTooMany:        "the account has too many connections",
	LoginDuplicate:      "the peer still counts an earlier connection",
	LoginBadVersion:     "the peer does not speak this version of the protocol",
	LoginMalformed:      "the peer does not accept a field of the login",
	LoginAccountBarred:  "the account is barred, expired or over its quota",
	LoginPeerBusy:       "the peer is busy or has a fault of its own",
	LoginLimitOrOther:   "too many connections, or another cause that has no code of its own",
	LoginWrongOrTooMany: "a wrong login, password or address, or too many connections",
	LoginUnexplained:    "the protocol gives this code no meaning; ask the peer",
}

// Words explains the fault to a person.
func (f LoginFault) Words() string { return loginFaultWords[f] }

// LoginFaults gives the meaning of a dialect's codes.
type LoginFaults map[uint32]LoginFault

// Of returns the meaning of a code, listed or not.
func (f LoginFaults) Of(status uint32) LoginFault {
	if fault, listed := f[status]; listed {
		return fault
	}
	return LoginUnexplained
}
