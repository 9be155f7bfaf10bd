package settings

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Outcome is what a request would lead to.
type Outcome struct {
	// Running is the whole configuration before, and Config the one afterwards.
	Running, Config *model.Config
	Changes         []config.Change
	// LeftBehind says what a deletion leaves without an owner or a way out.
	LeftBehind []Warning
	// Kept are the fields of the secrets that the request left to the earlier state.
	Kept []string

	edit       *edit
	routing    routing
	wasBefore  *string
	identities identity.Assignment
}

// Preview works a request out, and changes nothing.
func (m *Manager) Preview(ctx context.Context, r *Request) (*Outcome, error) {
	m.host.Lock()
	defer m.host.Unlock()
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return m.workOut(ctx, r)
}

// Write makes a change, and returns the item once the change is in force on this node.
func (m *Manager) Write(ctx context.Context, r *Request) (*Shown, error) {
	m.host.Lock()
	defer m.host.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A caller who hangs up must not leave a change stored and not applied.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	for {
		o, err := m.workOut(ctx, r)
		if err == nil && (len(o.Changes) > 0 || o.edit.switches()) {
			err = m.commit(ctx, o)
		}
		if err == nil {
			return m.showStored(m.state.Load().record(r.Kind, r.Name))
		}
		if !errors.Is(err, store.ErrConflict) || ctx.Err() != nil {
			return nil, err
		}
	}
}

// switches reports a change that no field shows: of an item that has only a name, or of who a tenant is.
func (e *edit) switches() bool {
	return (e.from == nil) != (e.to == nil) || e.to != nil && e.tenantID != e.old.Content.Tenant.ID
}

func (m *Manager) workOut(ctx context.Context, r *Request) (*Outcome, error) {
	if err := m.runLatest(ctx, false); err != nil {
		return nil, err
	}
	declared, err := m.host.Declared(ctx)
	if err != nil {
		return nil, err
	}
	e, err := m.prepare(ctx, r, declared)
	var o *Outcome
	if err == nil {
		o, err = m.outcomeOf(ctx, e)
	}
	if faults, ok := errors.AsType[model.Faults](err); ok {
		cause := Invalid
		if e.to == nil {
			cause = InUse
		}
		return nil, refusalOf(faults, e.old, cause)
	}
	if unclear, ok := errors.AsType[identity.Refusal](err); ok {
		return nil, refuse(Conflict, "%v", unclear)
	}
	return o, err
}

func (m *Manager) outcomeOf(ctx context.Context, e *edit) (_ *Outcome, err error) {
	running := m.host.Config()
	o := &Outcome{edit: e, Kept: e.kept, Running: running}
	if o.routing, o.wasBefore, err = e.routing(running); err != nil {
		return nil, err
	}
	standIn := content{Tenant: identity.Former{ID: e.tenantID}}
	if e.to != nil {
		standIn.Concealed = jsontext.Value("{}")
	}
	d := draft{e.old.succeededBy(standIn), e.to}
	next := e.base.with(change{[]*record{d.record}, &o.routing})
	if o.Config, err = m.composer.compose(ctx, e.declared, next, d); err != nil {
		return nil, err
	}
	if e.Action == Delete && e.from == nil && o.Config.ImpliedRoute() != nil {
		return nil, refuse(Conflict, "this route is implied for as long as there is one channel and no other route")
	}
	if o.identities, err = m.identities.Plan(ctx, o.Config, next.formerTenants()); err != nil {
		return nil, err
	}
	o.Config.SetIdentities(o.identities.IDs)
	o.Changes = append(config.Changes(e.from, e.to), o.routeChanges(running)...)
	if e.removes() {
		if o.LeftBehind, err = m.host.LeftBehind(ctx, o.Config); err != nil {
			return nil, err
		}
	}
	if err := m.host.CheckPorts(o.Config); err != nil {
		return nil, refuse(Conflict, "%v", err)
	}
	return o, nil
}

// routeChanges describes a route's move, and the end or return of the implied one.
func (o *Outcome) routeChanges(running *model.Config) []config.Change {
	e := o.edit
	quoted := func(text string) jsontext.Value { return jsontext.Value(strconv.Quote(text)) }
	if at := slices.Index(o.routing.Order, e.Name); e.Kind == config.Routes && at >= 0 && o.wasBefore != nil {
		if now := append(slices.Clone(o.routing.Order[at+1:]), "")[0]; now != *o.wasBefore {
			return []config.Change{{Field: "before", From: quoted(*o.wasBefore), To: quoted(now)}}
		}
	}
	if was, is := running.ImpliedRoute() != nil, o.Config.ImpliedRoute() != nil; e.isDefaultRoute() && e.from == nil && e.to == nil && was != is {
		return []config.Change{{Field: "implied", From: strconv.AppendBool(nil, was), To: strconv.AppendBool(nil, is)}}
	}
	return nil
}

func (m *Manager) commit(ctx context.Context, o *Outcome) error {
	e := o.edit
	if len(o.LeftBehind) > 0 && !e.Force {
		return refuse(NeedsForce, "%s; to go on all the same, repeat with force=true", strings.Join(namesOf(o.LeftBehind, func(w *Warning) string { return w.Text }), "; "))
	}
	stored, err := m.contentOf(ctx, o)
	if err != nil {
		return err
	}
	next := e.old.succeededBy(stored)
	c := change{Records: []*record{next}}
	if was := e.base.routing; o.routing.Fallback != was.Fallback || !slices.Equal(o.routing.Order, was.Order) {
		c.Routing = &o.routing
	}
	latest := &revision{Version: versionOf(next, e.Who, e.action(), o.Changes), Content: stored, WasBefore: o.wasBefore}
	if o.routing.Fallback == "" {
		latest.WasFallback = e.implied
	}
	writes := slices.Concat(c.writes(e.base), next.revisionWrites(latest), o.identities.Writes)
	writes = append(writes, m.host.AuditWrite(actOf(next, &latest.Version)))
	if err := store.Write(ctx, m.journal.store, &store.Batch{Entries: writes}); err != nil {
		if !store.Unwritten(err) {
			m.lookAgain()
		}
		return err
	}
	m.identities.Recorded(o.identities)
	m.state.Store(e.base.with(c))
	if err = m.host.Run(o.Config); err != nil {
		err = fmt.Errorf("the change is stored as version %d, and this node cannot apply it yet: %w", next.Version, err)
	}
	m.settle(err)
	return err
}

func (m *Manager) contentOf(ctx context.Context, o *Outcome) (stored content, err error) {
	e := o.edit
	if e.to == nil {
		return stored, nil
	}
	if stored, err = m.vault.conceal(ctx, e.old, e.to); e.Kind == config.Tenants {
		t := o.Config.TenantNamed(e.Name)
		stored.Tenant = identity.Former{ID: t.ID, Name: t.Name, Senders: t.AllSenders(), Extension: t.Extension}
	}
	return stored, err
}

func (e *edit) action() Action {
	if e.Action == Update && e.from == nil {
		return Create
	}
	return e.Action
}

func versionOf(r *record, who string, action Action, changes []config.Change) Version {
	return Version{Version: r.Version, At: time.Now().UTC().Truncate(time.Millisecond), By: who, Action: action, Deleted: !r.Content.exists(), Changes: changes}
}

// longestDetail bounds a line of the audit log, in characters. The item's history has every change.
const longestDetail = 2000

func actOf(r *record, v *Version) catalog.Act {
	parts := []string{fmt.Sprintf("version %d", v.Version)}
	for _, c := range v.Changes {
		parts = append(parts, c.String())
	}
	detail := strings.Join(parts, "; ")
	if short := fmt.Sprintf("%.*s", longestDetail, detail); short != detail {
		detail = short + "…"
	}
	return catalog.Act{Who: v.By, What: r.Kind.Singular() + "." + string(v.Action), Subject: r.Name, Detail: detail}
}
