package protocol

import (
	"fmt"
	"slices"
	"strings"
)

// Result is what a peer's result code asks of us.
type Result uint8

// The results, in the words that configuration uses for them.
const (
	Success Result = iota
	// Retry means not accepted this time; send again, a bounded number of times.
	Retry
	// Throttle means not accepted; slow down and send again.
	Throttle
	// Permanent means that the message will never pass.
	Permanent
	// Reroute means that it will never pass here, but another channel may take it.
	Reroute
	// AccountFatal is a fault of the contract or the credentials.
	AccountFatal
	// SessionInvalid means that we must connect and log in again.
	SessionInvalid
	// NotSupported means that the peer does not offer the operation.
	NotSupported
)

var resultNames = []string{
	"success", "retry", "throttle", "permanent", "reroute", "account-fatal", "session-invalid", "not-supported",
}

func (r Result) String() string { return resultNames[r] }

// UnmarshalText reads a result's name.
func (r *Result) UnmarshalText(name []byte) error {
	i := slices.Index(resultNames, string(name))
	if i < 0 {
		return fmt.Errorf("%q is not a result; use one of %s", name, strings.Join(resultNames, ", "))
	}
	*r = Result(i)
	return nil
}

// Refusal is why we turn a request down. Each dialect has a code for each.
type Refusal uint8

// The first three are retryable.
const (
	// RateExceeded asks the sender to slow down.
	RateExceeded Refusal = iota + 1
	// QueueFull means that we hold too much already.
	QueueFull
	// Unavailable means that we cannot store anything just now.
	Unavailable
	BadCredentials
	AddressNotAllowed
	TooManyConnections
	AlreadyLoggedIn
	// WrongState is a request before login, or one that the mode forbids.
	WrongState
	BadCommand
	Malformed
	BadSender
	BadRecipient
	BadContent
	TooLong
	BadSchedule
	BadValidity
	NoRoute
	// Forbidden is a refusal by policy: a block list, a word, a suspension.
	Forbidden
	QuotaExceeded
	// NoSuchMessage answers a Query or Cancel for an id that we do not know.
	NoSuchMessage
	// TooLate answers a Cancel or Replace for a message that has left.
	TooLate
	// NotCarried is a TLV, and CannotReplace a wish to replace, that no channel could pass on.
	NotCarried
	CannotReplace
)

// Retryable reports whether the same request may succeed shortly.
func (r Refusal) Retryable() bool { return r >= RateExceeded && r <= Unavailable }
