package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

const maxRegistrations = 64

// Registration is the id under which a channel's supplier has approved a template.
type Registration struct {
	Channel string        `json:"channel"`
	Medium  medium.Medium `json:"medium"`
	ID      string        `json:"id"`
	// Variables gives, for each of the supplier's names or numbers, the template's variable.
	// Without it the supplier has the template's own names, in the order in which its text first has them.
	Variables map[string]string `json:"variables,omitempty"`
}

// Register replaces the ids that suppliers have for one version of a template. applied is as
// in Review, but without it the ids are those of the version in force.
func (c *Catalog) Register(ctx context.Context, who, tenant, name string, applied time.Time, all []Registration) (Template, error) {
	act := Act{Who: who, What: "template.suppliers", Subject: c.subject(tenant, name), Detail: fmt.Sprint(len(all), " ids")}
	return amend(ctx, c, act, templateKind.name(tenant, name), func(t *Template) error {
		version, err := t.appliedAt(cmp.Or(applied, t.Applied))
		if err != nil {
			return err
		}
		if len(all) > maxRegistrations {
			return fmt.Errorf("%w: a template may have %d suppliers' ids", ErrInvalid, maxRegistrations)
		}
		for i := range all {
			if err := all[i].check(version, all[:i]); err != nil {
				return err
			}
		}
		version.Suppliers = all
		return nil
	})
}

func (r *Registration) check(t *Template, earlier []Registration) error {
	if r.ID = strings.TrimSpace(r.ID); r.ID == "" || len(r.ID) > 128 || strings.ContainsFunc(r.ID, unicode.IsControl) {
		return fmt.Errorf("%w: a supplier's id must be 1 to 128 bytes of text", ErrInvalid)
	}
	if slices.ContainsFunc(earlier, func(other Registration) bool { return other.Channel == r.Channel && other.Medium == r.Medium }) {
		return fmt.Errorf("%w: a channel has two ids for %s", ErrInvalid, r.Medium)
	}
	for theirs, ours := range r.Variables {
		if err := checkName("a supplier's name for a variable", theirs); err != nil {
			return err
		}
		if !slices.Contains(t.Variables, ours) {
			return fmt.Errorf("%w: the template has no variable %.70q", ErrInvalid, ours)
		}
	}
	return nil
}

// Registered returns the template as its suppliers in a medium know it, with values that Render and RenderBody have checked.
func (p *Pattern) Registered(in medium.Medium, values map[string]string) (all []message.SupplierTemplate) {
	own := p.variables
	if b := p.bodies[in]; b != nil && len(b.text.variables) > 0 {
		own = b.text.variables
	}
	for _, r := range p.suppliers {
		if variables, complete := r.values(own, values); r.Medium == in && complete {
			all = append(all, message.SupplierTemplate{Channel: r.Channel, Medium: in, ID: r.ID, Variables: variables})
		}
	}
	return all
}

func (r *Registration) values(own []string, values map[string]string) (named []medium.Value, complete bool) {
	theirs := own
	if len(r.Variables) > 0 {
		// Shorter names first puts numbers in their order.
		theirs = slices.SortedFunc(maps.Keys(r.Variables), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	}
	for i, name := range theirs {
		value, given := values[cmp.Or(r.Variables[name], name)]
		if !given {
			return nil, false
		}
		if !slices.Contains(theirs[:i], name) {
			named = append(named, medium.Value{Name: name, Text: value})
		}
	}
	return named, true
}

// CheckValues holds to their types the values that only a supplier's template uses.
func (p *Pattern) CheckValues(values map[string]string) error {
	for _, r := range p.suppliers {
		for _, name := range r.Variables {
			if err := p.allTypes[name].check(values[name], values[name]); err != nil {
				return fmt.Errorf("the variable %q is of type %s: %w", name, p.allTypes[name], err)
			}
		}
	}
	return nil
}
