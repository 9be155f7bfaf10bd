package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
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
	// WithoutSuppliers lets a template's successor be approved though suppliers have ids only for the version in force.
	WithoutSuppliers bool
}

const maxNote = 500

func (r Review) state() ApprovalState {
	if r.Approve {
		return Approved
	}
	return Rejected
}

// decision is what came of a review. Only a template has a version.
type decision struct {
	// repeated is set when the same had been decided already.
	repeated bool
	version  int
}

// InState reports whether the application is in a state.
func (a *Approval) InState(state ApprovalState) bool { return a.State == state }

func (a *Approval) decide(r Review) (decision, error) {
	if utf8.RuneCountInString(r.Note) > maxNote {
		return decision{}, fmt.Errorf("%w: a note has at most %d characters", ErrInvalid, maxNote)
	}
	if err := a.checkUnchanged(r.Applied); err != nil {
		return decision{}, err
	}
	if a.State == r.state() && a.Note == r.Note {
		return decision{repeated: true}, nil
	}
	a.State, a.Reviewed, a.Note = r.state(), now(), r.Note
	return decision{}, nil
}

var reviewable = map[kind]struct {
	act     string
	notices map[ApprovalState]message.NoticeType
}{
	templateKind:  {"template.review", map[ApprovalState]message.NoticeType{Approved: message.TemplateApproved, Rejected: message.TemplateRejected}},
	signatureKind: {"signature.review", map[ApprovalState]message.NoticeType{Approved: message.SignatureApproved, Rejected: message.SignatureRejected}},
}

// review stores a decision and its notice to the tenant in one commit, so that each decision is told once.
func review[T any](ctx context.Context, c *Catalog, who, name string, r Review, decide func(*T, Review) (decision, error)) (result T, err error) {
	k, tenant, item := splitName(name)
	act := Act{Who: who, What: reviewable[k].act, Subject: c.subject(tenant, item)}
	err = c.commit(ctx, &act, func() (_ []store.EntryWrite, err error) {
		if result, err = get[T](ctx, c, name); err != nil {
			return nil, err
		}
		decided, err := decide(&result, r)
		if err != nil || decided.repeated {
			return nil, err
		}
		if act.Detail = string(r.state()); decided.version > 1 {
			act.Detail += fmt.Sprint(" version ", decided.version)
		}
		value, err := json.Marshal(result)
		notice := message.Notice{Type: reviewable[k].notices[r.state()], Name: item, Version: decided.version, Note: r.Note}
		return []store.EntryWrite{set(name, value), store.OweNotice(tenant, notice)}, err
	})
	return result, err
}

func (a *Approval) checkUnchanged(applied time.Time) error {
	if !applied.IsZero() && !applied.Equal(a.Applied) {
		return fmt.Errorf("%w: the tenant has changed the application; read it again", ErrConflict)
	}
	return nil
}
