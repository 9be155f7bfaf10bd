package catalog

import (
	"fmt"
	"time"
	"unicode/utf8"
)

// ApprovalState is where an application stands.
type ApprovalState string

// The states of an application.
const (
	Pending  ApprovalState = "pending"
	Approved ApprovalState = "approved"
	Rejected ApprovalState = "rejected"
)

// Approval is the history of an application for a template or a signature.
type Approval struct {
	State    ApprovalState `json:"state"`
	Applied  time.Time     `json:"applied"`
	Reviewed time.Time     `json:"reviewed,omitzero"`
	// Note is the operator's word to the tenant.
	Note string `json:"note,omitempty"`
}

// Review is an operator's decision. An approval can be withdrawn by rejecting.
type Review struct {
	Approve bool
	Note    string
	// Applied, when set, is that of the application that the operator read. The
	// review fails if the tenant has replaced it since.
	Applied time.Time
}

const maxNote = 500

func (r Review) state() ApprovalState {
	if r.Approve {
		return Approved
	}
	return Rejected
}

func (r Review) act(who, what, subject string) Act {
	return Act{Who: who, What: what + ".review", Subject: subject, Detail: string(r.state())}
}

func (a *Approval) decide(r Review) error {
	if utf8.RuneCountInString(r.Note) > maxNote {
		return fmt.Errorf("%w: a note has at most %d characters", ErrInvalid, maxNote)
	}
	if err := a.checkUnchanged(r.Applied); err != nil {
		return err
	}
	a.State, a.Reviewed, a.Note = r.state(), now(), r.Note
	return nil
}

func (a *Approval) checkUnchanged(applied time.Time) error {
	if !applied.IsZero() && !applied.Equal(a.Applied) {
		return fmt.Errorf("%w: the tenant has changed the application; read it again", ErrConflict)
	}
	return nil
}
