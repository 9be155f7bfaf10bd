package catalog_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// drafting is the shop's template "code", whose first version is approved. No time passes.
type drafting struct {
	*catalog.Catalog
	t     *testing.T
	first catalog.Template
}

func withApprovedTemplate(t *testing.T, test func(t *testing.T, d drafting)) {
	synctest.Test(t, func(t *testing.T) {
		d := drafting{Catalog: catalogtest.Open(t, catalogtest.Store(t)), t: t}
		d.first = d.apply("Code {c}", model.Marketing)
		require.NoError(t, d.review(catalog.Review{Approve: true}))
		test(t, d)
	})
}

func (d drafting) apply(text string, class model.Class) catalog.Template {
	d.t.Helper()
	applied, err := d.ApplyForTemplate(d.t.Context(), catalog.Template{Tenant: "shop", Name: "code", Text: text, Class: class})
	require.NoError(d.t, err)
	return applied
}

func (d drafting) review(r catalog.Review) error {
	return errorOf(d.ReviewTemplate(d.t.Context(), "ann", "shop", "code", r))
}

func (d drafting) register(applied time.Time, id string) error {
	return errorOf(d.Register(d.t.Context(), "ann", "shop", "code", applied, []catalog.Registration{{Channel: "cloud", ID: id}}))
}

// inForce is what a message would say, followed by the suppliers' ids that it would go by.
func (d drafting) inForce() string {
	pattern, values := d.Tenant("shop").Pattern("code"), map[string]string{"c": "1"}
	if pattern == nil {
		return ""
	}
	text, err := pattern.Render(values)
	require.NoError(d.t, err)
	for _, registered := range pattern.Registered(medium.SMS, values) {
		text += " as " + registered.ID
	}
	return text
}

func TestTheApprovedVersionStaysUntilItsSuccessorIsApproved(t *testing.T) {
	withApprovedTemplate(t, func(t *testing.T, d drafting) {
		second := d.apply("Your code {c}", model.Marketing).Successor
		assert.Equal(t, second, d.apply("Your code {c}", model.Marketing).Successor, "a repeat changes nothing")
		assert.Nil(t, matched(d.Tenant("shop"), "Your code 1"))
		for range 2 {
			require.NoError(t, d.review(catalog.Review{Note: "no"}))
		}
		assert.Equal(t, "Code 1", d.inForce())

		third := d.apply("Win {c}", model.Marketing).Successor
		assert.Equal(t, []any{2, 3, catalog.Pending, ""}, []any{second.Version, third.Version, third.State, third.Note})
		assert.ErrorIs(t, d.review(catalog.Review{Approve: true, Applied: second.Applied}), catalog.ErrConflict)
		require.NoError(t, d.review(catalog.Review{Approve: true, Applied: d.first.Applied}))
		assert.Equal(t, "Code 1", d.inForce(), "approving what was read approves nothing else")

		require.NoError(t, d.review(catalog.Review{Approve: true, Applied: third.Applied}))
		assert.Equal(t, "Win 1", d.inForce())
		assert.Nil(t, matched(d.Tenant("shop"), "Code 1"))
		assert.ErrorIs(t, d.review(catalog.Review{Applied: d.first.Applied}), catalog.ErrConflict)
	})
}

func TestEitherVersionCanBeWithdrawnWithoutTheOther(t *testing.T) {
	withApprovedTemplate(t, func(t *testing.T, d drafting) {
		dropped := d.apply("Your code {c}", model.Marketing).Successor
		assert.Nil(t, d.apply("Code {c}", model.Marketing).Successor)
		assert.Equal(t, "Code 1", d.inForce())

		next := d.apply("New code {c}", model.Marketing).Successor
		assert.Equal(t, 3, next.Version)
		assert.ErrorIs(t, d.review(catalog.Review{Approve: true, Applied: dropped.Applied}), catalog.ErrConflict)
		require.NoError(t, d.review(catalog.Review{Applied: d.first.Applied}))
		assert.Empty(t, d.inForce())
		require.NoError(t, d.review(catalog.Review{Approve: true, Applied: next.Applied}))
		assert.Equal(t, "New code 1", d.inForce())
	})
}

func TestSuppliersIDsPassOnlyToTheSameWording(t *testing.T) {
	withApprovedTemplate(t, func(t *testing.T, d drafting) {
		d.apply("Code {c}", model.Transactional)
		require.NoError(t, d.register(time.Time{}, "old"))
		require.NoError(t, d.review(catalog.Review{Approve: true}))
		assert.Equal(t, "Code 1 as old", d.inForce())

		reworded := d.apply("Your code {c}", model.Transactional).Successor
		assert.ErrorIs(t, d.review(catalog.Review{Approve: true}), catalog.ErrSuppliersNeeded)
		require.NoError(t, d.register(reworded.Applied, "new"))
		assert.Equal(t, "Code 1 as old", d.inForce())
		require.NoError(t, d.review(catalog.Review{Approve: true}))
		assert.Equal(t, "Your code 1 as new", d.inForce())

		d.apply("Last code {c}", model.Transactional)
		require.NoError(t, d.review(catalog.Review{Approve: true, WithoutSuppliers: true}))
		assert.Equal(t, "Last code 1", d.inForce())
	})
}

func TestATemplateStoredWithoutAVersionIsTheFirst(t *testing.T) {
	s := catalogtest.Store(t)
	const stored = `{"tenant":"shop","name":"code","text":"Code {c}","class":"marketing","variables":["c"],"state":"approved","applied":"2026-12-01T00:00:00Z"}`
	entry := store.Entry{Key: store.Key{Space: store.Catalog, Name: "tshop\x00code"}, Value: []byte(stored)}
	require.NoError(t, store.Write(t.Context(), s, &store.Batch{Entries: []store.EntryWrite{{Entry: entry}}}))
	d := drafting{Catalog: catalogtest.Open(t, s), t: t}
	applied := d.apply("Your code {c}", model.Marketing)
	assert.Equal(t, []any{1, 2, "Code 1"}, []any{applied.Version, applied.Successor.Version, d.inForce()})
}

func TestDifferencesSpellBothVersionsHoweverLittleTimeIsLeft(t *testing.T) {
	before, after := "【商店】验证码是{c}😀，五分钟内有效", "【商店】验证码为{c}😁，十分钟内有效"
	for _, deadline := range []time.Time{time.Now().Add(time.Hour), {}} {
		template := catalog.Template{Text: "same", Bodies: map[medium.Medium]catalog.Body{medium.Email: {Subject: before}}}
		template.Successor = &catalog.Template{Text: "same", Bodies: map[medium.Medium]catalog.Body{medium.Email: {Subject: after}}}
		template.Compare(deadline)
		require.Len(t, template.Successor.Differences, 1)
		difference := template.Successor.Differences[0]
		without := func(change string) string {
			var text strings.Builder
			for _, piece := range difference.Pieces {
				if piece.Change != change {
					text.WriteString(piece.Text)
				}
			}
			return text.String()
		}
		assert.Equal(t, []string{"bodies.email.subject", "【商店】验证码", before, after},
			[]string{difference.Field, difference.Pieces[0].Text, without("added"), without("removed")})
	}
}
