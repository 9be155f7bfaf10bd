package message

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Refusal is why a message is not accepted, fit to be shown to its sender.
type Refusal struct {
	Why protocol.Refusal
	// Code is a stable name for programs, such as "no_route".
	Code string
	// Field is the faulty field as the HTTP API names it, if there is one.
	Field string
	// Detail may quote the sender's input, so it is not for logs.
	Detail string
}

// Refuse makes a Refusal.
func Refuse(why protocol.Refusal, code, field, format string, args ...any) *Refusal {
	return &Refusal{why, code, field, fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string {
	if r.Field == "" {
		return r.Detail
	}
	return r.Field + ": " + r.Detail
}
