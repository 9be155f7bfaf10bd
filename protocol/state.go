package protocol

import "bytes"

// State is where a submitted message stands, as receipts report it.
type State uint8

// Enroute and Accepted are progress; the others are final.
const (
	Enroute State = iota
	Accepted
	Delivered
	Expired
	Deleted
	Undeliverable
	Rejected
	Unknown
)

var stateWords = [...]string{
	"ENROUTE", "ACCEPTD", "DELIVRD", "EXPIRED", "DELETED", "UNDELIV", "REJECTD", "UNKNOWN",
}

// Final reports whether no later receipt is expected.
func (s State) Final() bool { return s >= Delivered }

// String returns the seven-letter word that SMPP, CMPP and SMGP share.
func (s State) String() string { return stateWords[s] }

var vendorWords = []struct {
	word  string
	state State
}{
	{"DELIVERED", Delivered}, {"REJECTED", Rejected}, {"ACCEPTED", Accepted},
	{"ACKED", Accepted}, {"BUFFRED", Enroute}, {"BUFFERD", Enroute}, {"BUFFERED", Enroute},
	{"SCHEDULED", Enroute},
}

// These prefixes say that the next hop never answered or never reported, so
// the phone may have the message.
var doubtfulPrefixes = [...]string{"MA:", "MC:", "IA:", "IC:"}

// ParseState maps a carrier's status word to a State. An unlisted word is a
// final failure.
func ParseState(word []byte) State {
	for state, known := range stateWords {
		if bytes.EqualFold(word, []byte(known)) {
			return State(state)
		}
	}
	for _, vendor := range vendorWords {
		if bytes.EqualFold(word, []byte(vendor.word)) {
			return vendor.state
		}
	}
	for _, prefix := range doubtfulPrefixes {
		if bytes.HasPrefix(word, []byte(prefix)) {
			return Unknown
		}
	}
	return Undeliverable
}
