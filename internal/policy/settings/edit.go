package settings

import (
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// Request asks for one change.
type Request struct {
	Kind config.Kind
	Name string
	// Who is named in the history and the audit log.
	Who string
	// Action is Update, which also creates, Delete or Undo.
	Action Action
	// Version, unless nil, is the one that the caller read. 0 is for an item that is not stored.
	Version *int
	// Item is an update's new state. Before, unless nil, is the route that is to follow it, or "" for none.
	Item   *config.Item
	Before *string
	// To, unless 0, is the version that an undo returns to.
	To int
	// Force deletes in spite of what is at stake.
	Force bool
}

// edit is a request, worked out against one state.
type edit struct {
	*Request
	declared *model.Config
	base     *state
	// old is the record as it stands. from and to are its item before and after, and nil for none.
	old      *record
	from, to *config.Item
	// tenantID is the id that a tenant is to have, or "" for a new one.
	tenantID string
	before   *string
	// implied is the channel of the implied route as things stand, and fallback the one that is to keep it.
	implied, fallback string
	// kept are the fields of the secrets that were taken from the earlier state.
	kept []string
}

// prepare checks a request against the state, and settles what the item is to become.
func (m *Manager) prepare(ctx context.Context, r *Request, declared *model.Config) (_ *edit, err error) {
	base := m.state.Load()
	e := &edit{Request: r, declared: declared, base: base, old: base.record(r.Kind, r.Name), before: r.Before, fallback: base.routing.Fallback}
	if implied := m.host.Config().ImpliedRoute(); implied != nil {
		e.implied, e.fallback = implied.Channels[0].Name, implied.Channels[0].Name
	}
	// A stored item that a file has come to collide with can still be deleted.
	if position := slices.Index(declaredNames(declared, r.Kind), r.Name); position >= 0 && (r.Action != Delete || !e.old.Content.exists()) {
		return nil, m.declaredInFile(declared, r.Kind, position)
	}
	if r.Version != nil && *r.Version != e.old.Version && (*r.Version != 0 || e.old.Content.exists()) {
		if *r.Version == 0 {
			return nil, refuse(StaleVersion, "the %s %q exists already, at version %d", r.Kind.Singular(), r.Name, e.old.Version)
		}
		return nil, refuse(StaleVersion, "the %s %.70q is at version %d, not %d; read it again", r.Kind.Singular(), r.Name, e.old.Version, *r.Version)
	}
	if e.from, err = m.vault.reveal(ctx, e.old, &e.old.Content); err != nil {
		return nil, err
	}
	switch r.Action {
	case Delete:
		err = e.prepareDeletion()
	case Undo:
		err = e.prepareUndo(ctx, m)
	default:
		err = within(e.old, e.prepareUpdate())
	}
	return e, err
}

func (e *edit) isDefaultRoute() bool { return e.Kind == config.Routes && e.Name == model.DefaultRoute }

func (e *edit) prepareUpdate() (err error) {
	e.to, e.tenantID = e.Item.Clone(), e.old.Content.Tenant.ID
	if name := e.to.Text("name"); name != "" && name != e.Name {
		return invalidField("name", "it differs from the name in the path", "leave it out, or create the item under the new name and delete this one")
	}
	e.to.SetName(e.Name)
	if formerly := e.to.Text("formerly"); e.from != nil && formerly != "" && formerly != e.from.Text("formerly") {
		return invalidField("formerly", "it counts only when a tenant is created", "delete this tenant first, or remove the key")
	}
	e.kept, err = e.to.KeepSecrets(e.from)
	return err
}

func (e *edit) prepareDeletion() error {
	if e.from == nil && (!e.isDefaultRoute() || e.implied == "") {
		return notFound(e.Kind, e.Name)
	}
	if e.isDefaultRoute() {
		e.fallback = ""
	}
	return nil
}

func (e *edit) prepareUndo(ctx context.Context, m *Manager) error {
	if e.old.Version == 0 {
		return refuse(NotFound, "no change of a %s named %.70q has been stored", e.Kind.Singular(), e.Name)
	}
	version := e.old.Version - 1
	if e.To != 0 {
		version = e.To
	}
	target := &revision{}
	if version > 0 {
		var err error
		if target, err = m.journal.revision(ctx, e.old, version); err != nil {
			return err
		}
	}
	if target == nil {
		return refuse(NotFound, "version %d of the %s %q is not kept", version, e.Kind.Singular(), e.Name)
	}
	// The change that ended a version knows where that version stood.
	ended, err := m.journal.revision(ctx, e.old, version+1)
	if err != nil {
		return err
	}
	if ended != nil {
		if e.before = ended.WasBefore; ended.WasFallback != "" {
			e.fallback = ended.WasFallback
		}
	}
	e.tenantID = target.Content.Tenant.ID
	e.to, err = m.vault.reveal(ctx, e.old, &target.Content)
	return err
}

// removes reports whether the edit ends an item, or puts another tenant in its place.
func (e *edit) removes() bool {
	return e.to == nil || e.old.Content.Tenant.ID != "" && e.tenantID != e.old.Content.Tenant.ID
}

// routing returns the routes' order and fallback after the edit, and the route that followed the edited one before it.
func (e *edit) routing(running *model.Config) (next routing, wasBefore *string, _ error) {
	next = routing{Order: e.base.routing.Order, Fallback: e.fallback}
	if e.Kind == config.Channels && e.to == nil && e.Name == e.fallback {
		if len(running.WrittenRoutes()) > 0 && e.implied == e.Name {
			return next, nil, refuse(InUse, "the implied route %q sends to this channel; replace or delete that route first", model.DefaultRoute)
		}
		next.Fallback = ""
	}
	if e.Kind != config.Routes {
		return next, nil, nil
	}
	routes := running.WrittenRoutes()
	order := routeNames(routes)
	// The node may be unable to run the latest state, and so lack some of its routes.
	for r := range e.base.live(config.Routes) {
		if running.RouteNamed(r.Name) == nil {
			order = append(order, r.Name)
		}
	}
	at := slices.Index(order, e.Name)
	if at >= 0 {
		order = slices.Delete(order, at, at+1)
		wasBefore = new(append(order[at:len(order):len(order)], "")[0])
	}
	if next.Order = order; e.to == nil {
		return next, wasBefore, nil
	}
	at, err := e.position(order, at, running)
	if err == nil {
		next.Order = slices.Insert(order, at, e.Name)
	}
	return next, wasBefore, err
}

// position returns where a route goes among the others. was is where it stood, or -1.
func (e *edit) position(others []string, was int, running *model.Config) (int, error) {
	if e.before != nil {
		if at := slices.Index(others, *e.before); at >= 0 {
			return at, nil
		}
		if *e.before == "" || *e.before == model.DefaultRoute && e.implied != "" {
			return len(others), nil
		}
		if e.Action != Undo {
			return 0, within(e.old, invalidField("before", "no other route has this name", model.Suggest(*e.before, others)))
		}
	}
	if was >= 0 {
		return was, nil
	}
	route, _ := config.Complete[model.Route](e.declared, e.to) // Composing reports its faults.
	at := slices.IndexFunc(others, func(name string) bool {
		other := running.RouteNamed(name)
		return other != nil && hides(other, route)
	})
	if at < 0 {
		return len(others), nil
	}
	return at, nil
}

func notFound(kind config.Kind, name string) error {
	return refuse(NotFound, "there is no %s %.100q", kind.Singular(), name)
}
