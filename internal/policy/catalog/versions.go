package catalog

import (
	"fmt"
	"maps"
	"time"
)

// ErrSuppliersNeeded refuses an approval that would take a template from the channels that need its id.
var ErrSuppliersNeeded = fmt.Errorf("%w: suppliers have ids for the wording in force, and none for the new one; "+
	"register its ids first, or approve it with without_suppliers", ErrConflict)

// VersionMark is what tells one version of a template from another.
type VersionMark struct {
	Version int       `json:"version"`
	Applied time.Time `json:"applied"`
}

// latest is the version that was last applied for.
func (t *Template) latest() *Template {
	if t.Successor != nil {
		return t.Successor
	}
	return t
}

// appliedAt returns the version that an operator has read. The zero time stands for the latest.
func (t *Template) appliedAt(applied time.Time) (*Template, error) {
	if applied.Equal(t.Applied) {
		return t, nil
	}
	return t.latest(), t.latest().checkUnchanged(applied)
}

// InState reports whether either version is in a state.
func (t *Template) InState(state ApprovalState) bool {
	return t.State == state || t.latest().State == state
}

func (t *Template) sameWording(other *Template) bool {
	return t.Text == other.Text && maps.Equal(t.Bodies, other.Bodies)
}

// repeats reports whether an application asks for what a version has. One that names no types accepts those that were approved.
func (t *Template) repeats(version *Template, asksTypes bool) bool {
	return version.State != Rejected && t.sameWording(version) && t.Class == version.Class && t.Plan == version.Plan &&
		(maps.Equal(t.Types, version.Types) || !asksTypes && version.State == Approved)
}

// withApplication returns the template as it is after an application under its name.
func (t *Template) withApplication(next *Template, asksTypes bool) *Template {
	latest := t.latest()
	switch {
	case next.repeats(latest, asksTypes):
		return t
	case next.repeats(t, asksTypes):
		t.Successor, t.Dropped = nil, VersionMark{latest.Version, latest.Applied}
		return t
	}
	last := VersionMark{latest.Version, latest.Applied}
	if t.Dropped.Version > last.Version {
		last = t.Dropped
	}
	next.Version = last.Version + 1
	// The time names the version in a review, so it must differ even if a node's clock is behind.
	if !next.Applied.After(last.Applied) {
		next.Applied = last.Applied.Add(time.Millisecond)
	}
	if t.State != Approved {
		return next
	}
	t.Successor = next
	return t
}

// decide applies a review to the version that it names. An approved successor takes the template's place.
func (t *Template) decide(r Review) (decision, error) {
	version, err := t.appliedAt(r.Applied)
	if err != nil {
		return decision{}, err
	}
	decided, err := version.Approval.decide(r)
	decided.version = version.Version
	if err != nil || version == t || !r.Approve {
		return decided, err
	}
	switch {
	case len(version.Suppliers) > 0 || len(t.Suppliers) == 0 || r.WithoutSuppliers:
	case version.sameWording(t):
		version.Suppliers = t.Suppliers
	default:
		// A supplier sends the wording that it has under an id, so the ids cannot pass to another.
		return decided, ErrSuppliersNeeded
	}
	*t = *version
	return decided, nil
}
