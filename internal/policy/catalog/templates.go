package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// MaxTemplate is the most characters in a template's text.
const MaxTemplate = 4000

// Template is a text with variables, written like {code}. It fixes the class of
// its messages.
type Template struct {
	Tenant string      `json:"tenant"`
	Name   string      `json:"name"`
	Text   string      `json:"text"`
	Class  model.Class `json:"class"`
	// Bodies say it in the media other than SMS. One with no text has Text.
	Bodies map[medium.Medium]Body `json:"bodies,omitempty"`
	// Plan is that of the messages whose requests name no plan and no medium.
	Plan string `json:"plan,omitempty"`
	// Suppliers are set by an operator, and not shown to the tenant.
	Suppliers []Registration `json:"suppliers,omitempty"`
	// Types has each variable's. An application may leave out any, for its default.
	Types map[string]VariableType `json:"types,omitempty"`
	// Variables and all that follows are set by the catalog.
	Variables []string `json:"variables,omitempty"`
	Version   int      `json:"version"`
	Approval
	// Successor was applied for while this version was approved, and has not been approved itself.
	Successor *Template `json:"successor,omitempty"`
	// Dropped is the last successor that the tenant took back, so that no other takes its mark. It is not shown.
	Dropped VersionMark `json:"dropped,omitzero"`
	// Differences are a successor's, and are never stored.
	Differences []Difference `json:"differences,omitempty"`
}

// UnmarshalJSON gives types and a version to a template that was stored without them.
func (t *Template) UnmarshalJSON(stored []byte) error {
	type fields Template
	err := json.Unmarshal(stored, (*fields)(t))
	t.assumeTypes()
	t.Version = max(t.Version, 1)
	return err
}

// ApplyForTemplate stores a tenant's application. It replaces one of that name, or
// becomes the successor of one that is approved. Repeating a call changes nothing.
func (c *Catalog) ApplyForTemplate(ctx context.Context, t Template) (Template, error) {
	if err := checkName("a template's name", t.Name); err != nil {
		return Template{}, err
	}
	if t.Text == "" || !utf8.ValidString(t.Text) || utf8.RuneCountInString(t.Text) > MaxTemplate {
		return Template{}, fmt.Errorf("%w: a template's text must be 1 to %d characters of UTF-8", ErrInvalid, MaxTemplate)
	}
	if err := t.checkBodies(); err != nil {
		return Template{}, err
	}
	_, names := SplitVariables(t.Text)
	for _, body := range t.Bodies {
		names = append(names, body.variables()...)
	}
	t.Suppliers, t.Version, t.Successor, t.Differences = nil, 1, nil, nil
	t.Variables, t.Approval = slices.Compact(slices.Sorted(slices.Values(names))), Approval{State: Pending, Applied: now()}
	asksTypes := len(t.Types) > 0
	if err := t.setTypes(); err != nil {
		return Template{}, err
	}
	act := Act{Who: c.tenantName(t.Tenant), What: "template.apply", Subject: c.subject(t.Tenant, t.Name)}
	return editOwn(ctx, c, act, templateKind.name(t.Tenant, t.Name), func(old *Template) (*Template, error) {
		if old != nil {
			next := t // This may run again, after another node's change.
			return old.withApplication(&next, asksTypes), nil
		}
		if c.Tenant(t.Tenant).count(templateKind) >= MaxTemplates {
			return nil, c.refuse(t.Tenant, errTooManyTemplates)
		}
		return &t, nil
	})
}

// ReviewTemplate approves or rejects one version of a template.
func (c *Catalog) ReviewTemplate(ctx context.Context, who, tenant, name string, r Review) (Template, error) {
	return review(ctx, c, who, templateKind.name(tenant, name), r, (*Template).decide)
}

// DeleteTemplate removes a template. Messages already accepted are unaffected.
func (c *Catalog) DeleteTemplate(ctx context.Context, who, tenant, name string) error {
	return c.remove(ctx, Act{Who: who, What: "template.delete", Subject: c.subject(tenant, name)}, templateKind.name(tenant, name))
}

// Template returns one template, in any state.
func (c *Catalog) Template(ctx context.Context, tenant, name string) (Template, error) {
	return get[Template](ctx, c, templateKind.name(tenant, name))
}

// Templates lists a tenant's templates by name; for "", every tenant's.
func (c *Catalog) Templates(ctx context.Context, tenant string, q Query) (Page[Template], error) {
	return list(ctx, c, under(templateKind.within(tenant)), q, document[Template])
}

func mostSpecificFirst(a, b *Pattern) int {
	return cmp.Or(cmp.Compare(b.fixed, a.fixed), cmp.Compare(a.Name, b.Name))
}

func (t *Tenant) rememberTemplate(name string, value []byte) error {
	template, err := decode[Template](value)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.templates[name] = struct{}{}; template == nil {
		delete(t.templates, name)
	}
	if old := t.patterns[name]; old != nil {
		i, _ := slices.BinarySearchFunc(t.specific, old, mostSpecificFirst)
		t.specific = slices.Delete(t.specific, i, i+1)
		delete(t.patterns, name)
		t.registered = slices.DeleteFunc(t.registered, func(p *Pattern) bool { return p == old })
	}
	if template != nil && template.State == Approved {
		pattern := compile(template)
		i, _ := slices.BinarySearchFunc(t.specific, pattern, mostSpecificFirst)
		t.specific = slices.Insert(t.specific, i, pattern)
		t.patterns[name] = pattern
		if len(pattern.suppliers) > 0 {
			i, _ = slices.BinarySearchFunc(t.registered, pattern, mostSpecificFirst)
			t.registered = slices.Insert(t.registered, i, pattern)
		}
	}
	return nil
}

// Pattern returns the approved template of that name, or nil.
func (t *Tenant) Pattern(name string) *Pattern {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.patterns[name]
}

// Match returns the approved template that could have made one of the texts, or nil, and
// the values that would have. Among several it is the one with the most fixed text.
func (t *Tenant) Match(texts ...string) (*Pattern, map[string]string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return match(t.specific, texts)
}

// MatchRegistered is Match among the templates that some supplier has registered.
func (t *Tenant) MatchRegistered(texts ...string) (*Pattern, map[string]string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return match(t.registered, texts)
}

func match(patterns []*Pattern, texts []string) (*Pattern, map[string]string) {
	for _, pattern := range patterns {
		for _, text := range texts {
			if values, ok := pattern.read(text); ok {
				return pattern, values
			}
		}
	}
	return nil, nil
}
