package settings

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Cause is why a request was refused. The admin API gives it as the problem's code.
type Cause string

// The causes.
const (
	Invalid        Cause = "invalid_settings"
	NotFound       Cause = "not_found"
	StaleVersion   Cause = "stale_version"
	DeclaredInFile Cause = "declared_in_file"
	InUse          Cause = "in_use"
	NeedsForce     Cause = "needs_force"
	Conflict       Cause = "conflict"
)

// Refusal is the error of a request that changed nothing. Any other comes from the store or the key.
type Refusal struct {
	Cause  Cause
	Detail string
	Faults []Fault
}

func (r *Refusal) Error() string { return r.Detail }

// Fault is one thing that is wrong with the result of a change.
type Fault struct {
	// Item is set when the fault lies in another than the one that is changed, like routes[main].
	Item       string `json:"item,omitzero"`
	Field      string `json:"field"`
	Problem    string `json:"problem"`
	Suggestion string `json:"suggestion"`
}

func refuse(cause Cause, format string, args ...any) *Refusal {
	return &Refusal{Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

func invalidField(field, problem, suggestion string) error {
	return model.Faults{{Path: field, Problem: problem, Suggestion: suggestion}}
}

// within puts the faults of one item under its path. It returns any other error as it is.
func within(r *record, err error) error {
	if faults, ok := errors.AsType[model.Faults](err); ok {
		for i := range faults {
			faults[i].Path = strings.TrimSuffix(r.faultPath()+"."+faults[i].Path, ".")
		}
	}
	return err
}

func (r *record) faultPath() string { return model.ItemPath(string(r.Kind), r.Name) }

// mostFaults bounds the answer when thousands of items name the one that is changed.
const mostFaults = 50

// refusalOf turns the faults of a whole configuration into the refusal of a change to one record.
func refusalOf(faults model.Faults, changed *record, cause Cause) *Refusal {
	refusal := &Refusal{Cause: cause}
	var lines []string
	for _, fault := range faults[:min(len(faults), mostFaults)] {
		shown := Fault{Field: fault.Path, Problem: fault.Problem, Suggestion: fault.Suggestion}
		if item, field, ok := strings.Cut(fault.Path, "]"); ok {
			shown.Item, shown.Field = item+"]", strings.TrimPrefix(field, ".")
		}
		if shown.Item == changed.faultPath() {
			shown.Item, fault.Path = "", shown.Field
		}
		if cause == InUse && strings.Contains(fault.Problem, "is defined under") {
			fault.Problem, fault.Suggestion = fmt.Sprintf("it names the %s %q", changed.Kind.Singular(), changed.Name), "change or delete it first"
			shown.Problem, shown.Suggestion = fault.Problem, fault.Suggestion
		}
		refusal.Faults, lines = append(refusal.Faults, shown), append(lines, fault.String())
	}
	refusal.Detail = strings.Join(lines, "\n")
	return refusal
}
