package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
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
	// Types has each variable's. An application may leave out any, for its default.
	Types map[string]VariableType `json:"types,omitempty"`
	// Variables and Approval are set by the catalog.
	Variables []string `json:"variables,omitempty"`
	Approval
}

// UnmarshalJSON gives types to a template that was stored without them.
func (t *Template) UnmarshalJSON(stored []byte) error {
	type fields Template
	err := json.Unmarshal(stored, (*fields)(t))
	t.assumeTypes()
	return err
}

// ApplyForTemplate stores a tenant's application. It replaces one of that name
// unless it is approved, and so perhaps in use. Repeating a call changes nothing.
func (c *Catalog) ApplyForTemplate(ctx context.Context, t Template) (Template, error) {
	if err := checkName("a template's name", t.Name); err != nil {
		return Template{}, err
	}
	if t.Text == "" || !utf8.ValidString(t.Text) || utf8.RuneCountInString(t.Text) > MaxTemplate {
		return Template{}, fmt.Errorf("%w: a template's text must be 1 to %d characters of UTF-8", ErrInvalid, MaxTemplate)
	}
	_, names := SplitVariables(t.Text)
	t.Variables, t.Approval = slices.Compact(slices.Sorted(slices.Values(names))), Approval{State: Pending, Applied: now()}
	asksTypes := len(t.Types) > 0
	if err := t.setTypes(); err != nil {
		return Template{}, err
	}
	act := Act{Who: c.tenantName(t.Tenant), What: "template.apply", Subject: c.subject(t.Tenant, t.Name)}
	return editOwn(ctx, c, act, templateKind.name(t.Tenant, t.Name), func(old *Template) (*Template, error) {
		switch {
		case old == nil && c.Tenant(t.Tenant).count(templateKind) >= MaxTemplates:
			return nil, c.refuse(t.Tenant, errTooManyTemplates)
		case old == nil || old.State == Rejected:
		case old.Text == t.Text && old.Class == t.Class && (maps.Equal(old.Types, t.Types) || !asksTypes && old.State == Approved):
			return old, nil
		case old.State == Approved:
			return nil, fmt.Errorf("%w: template %q is approved; use another name, or delete it first", ErrConflict, t.Name)
		}
		return &t, nil
	})
}

// ReviewTemplate approves or rejects a template.
func (c *Catalog) ReviewTemplate(ctx context.Context, who, tenant, name string, r Review) (Template, error) {
	return amend(ctx, c, r.act(who, "template", c.subject(tenant, name)), templateKind.name(tenant, name),
		func(t *Template) error { return t.decide(r) })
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
	}
	if template != nil && template.State == Approved {
		pattern := compile(template)
		i, _ := slices.BinarySearchFunc(t.specific, pattern, mostSpecificFirst)
		t.specific = slices.Insert(t.specific, i, pattern)
		t.patterns[name] = pattern
	}
	return nil
}

// Pattern returns the approved template of that name, or nil.
func (t *Tenant) Pattern(name string) *Pattern {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.patterns[name]
}

// Match returns the approved template that could have made one of the texts, or
// nil. Among several it is the one with the most fixed text.
func (t *Tenant) Match(texts ...string) *Pattern {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, pattern := range t.specific {
		if slices.ContainsFunc(texts, pattern.matches) {
			return pattern
		}
	}
	return nil
}
