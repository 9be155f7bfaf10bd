package message

import (
	"cmp"
	"strconv"
)

// ErrorCode returns the carrier's code for a receipt's err field. That has no room
// for a refusal's name, so a refusal gives its number.
func (e *Event) ErrorCode() string {
	if e.Refused {
		return strconv.FormatUint(uint64(e.RefusalStatus), 10)
	}
	return e.Report.Error
}

// DoneAt returns a receipt's done date, which is never before its submit date.
func (e *Event) DoneAt() Time { return max(cmp.Or(e.Report.At, e.Created), e.Submitted) }
