package admin

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var managementRoutes = append(itemRoutes(),
	route{"GET /admin/settings/{kind}", viewer, listItems},
	route{"GET /admin/config", operator, noParams(exportConfig)},
	route{"POST /admin/channels/{name}/try-login", operator, tryLogin},
	route{"POST /admin/channels/{name}/test-message", operator, sendTestMessage},
)

func itemRoutes() (all []route) {
	for _, kind := range config.Kinds {
		path, items := "/admin/"+string(kind)+"/{name}", itemHandlers{kind}
		all = append(all,
			route{"GET " + path, viewer, noParams(items.get)},
			route{"PUT " + path, operator, items.put},
			route{"DELETE " + path, operator, items.delete},
			route{"POST " + path + "/preview", operator, items.preview},
			route{"GET " + path + "/versions", viewer, items.versions},
			route{"POST " + path + "/undo", operator, items.undo},
		)
	}
	return all
}

// itemHandlers serve the routes of one kind of item.
type itemHandlers struct{ kind config.Kind }

// itemHeading has the members that are about an item.
type itemHeading struct {
	settings.Heading `json:",inline"`
	// Secrets are the fields that are set and not shown.
	Secrets []string `json:"secrets"`
	// Before is the route that follows a route.
	Before string `json:"before,omitzero"`
}

// shownItem is a tenant, channel, route or plan, with its own keys beside its heading.
type shownItem struct {
	itemHeading
	Keys jsontext.Value `json:",inline"`
}

func itemName(c *call) string { return c.pathValue("name") }

func (h itemHandlers) get(c *call) error {
	c.refresh()
	shown, err := c.Settings.Get(h.kind, itemName(c))
	return answerItem(c, shown, err)
}

func answerItem(c *call, shown *settings.Shown, err error) error {
	if err != nil {
		return err
	}
	if shown.Item == nil {
		return notFound("", "%s has just been deleted", shown.Name)
	}
	setVersionTag(c, shown.Version)
	return c.answer(shownItem{itemHeading{shown.Heading, shown.Secrets, shown.Before}, shown.Item.JSON()})
}

func setVersionTag(c *call, version int) {
	c.w.Header().Set("ETag", strconv.Quote(strconv.Itoa(version)))
}

// request reads what the path, the query and the headers say of a change.
func (h itemHandlers) request(c *call, action settings.Action) (*settings.Request, error) {
	r := &settings.Request{Kind: h.kind, Name: itemName(c), Who: c.caller.Name, Action: action}
	r.Force = action != settings.Update && c.flag("force")
	queried := c.params.String("version")
	if err := c.checked(); err != nil {
		return nil, err
	}
	if tag := c.r.Header.Get("If-Match"); tag != "*" {
		if err := nameVersion(r, "If-Match", strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)); err != nil {
			return nil, err
		}
	}
	return r, nameVersion(r, "version", queried)
}

// nameVersion notes the version that a request gives in one of its places, if it does.
func nameVersion(r *settings.Request, field, text string) error {
	if text == "" {
		return nil
	}
	version, err := strconv.Atoi(text)
	if err != nil || version < 0 {
		return badField(field, "it must be the version that was read, a whole number")
	}
	if r.Version != nil && *r.Version != version {
		return problem(http.StatusConflict, string(settings.StaleVersion), field, "the request names both version %d and version %d", *r.Version, version)
	}
	r.Version = &version
	return nil
}

// readBody returns nil for a body that is empty.
func readBody(c *call) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, maxJSONBody))
	if err != nil {
		return nil, unreadable(err, "a JSON object")
	}
	return bytes.TrimSpace(body), nil
}

// setItem gives a request the item in a body, less the members that are about it.
func setItem(r *settings.Request, body []byte) (err error) {
	if r.Item, err = config.ParseItem(r.Kind, body); err != nil {
		// The parser's own words quote the body, which may be a secret.
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, jsontext.ErrDuplicateName) {
			return badField("", "the body must be a JSON object, and is not valid at byte %d", syntax.ByteOffset)
		}
		return unreadable(err, "a JSON object")
	}
	r.Item.Take("source")
	r.Item.Take("secrets")
	if r.Kind == config.Routes {
		if before, stated := r.Item.Take("before"); stated {
			r.Before = &before
		}
	}
	version, stated := r.Item.Take("version")
	if stated && version == "" {
		version = "none"
	}
	return nameVersion(r, "version", version)
}

func (h itemHandlers) update(c *call) (*settings.Request, error) {
	r, err := h.request(c, settings.Update)
	if err != nil {
		return nil, err
	}
	body, err := readBody(c)
	if err != nil {
		return nil, err
	}
	return r, setItem(r, body)
}

func (h itemHandlers) put(c *call) error {
	r, err := h.update(c)
	if err != nil {
		return err
	}
	shown, err := c.Settings.Write(c.ctx, r)
	return answerItem(c, shown, err)
}

func (h itemHandlers) delete(c *call) error {
	r, err := h.request(c, settings.Delete)
	if err != nil {
		return err
	}
	shown, err := c.Settings.Write(c.ctx, r)
	if err == nil {
		setVersionTag(c, shown.Version)
	}
	return c.done(err)
}

// undoRequest is optional, as are its members.
type undoRequest struct {
	// Version is the latest that the caller knows of, and To the one to return to.
	Version *int `json:"version,omitzero"`
	To      int  `json:"to,omitzero"`
}

// undone is an item's standing after an undo.
type undone struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Deleted bool   `json:"deleted"`
}

func (h itemHandlers) undo(c *call) error {
	r, err := h.request(c, settings.Undo)
	if err != nil {
		return err
	}
	var asked undoRequest
	if err := decodeOptional(c, &asked); err != nil {
		return err
	}
	if r.To = asked.To; r.To < 0 {
		return badField("to", "it must be one of the item's versions")
	}
	if asked.Version != nil {
		if err := nameVersion(r, "version", strconv.Itoa(*asked.Version)); err != nil {
			return err
		}
	}
	shown, err := c.Settings.Write(c.ctx, r)
	if err != nil {
		return err
	}
	setVersionTag(c, shown.Version)
	return c.answer(undone{shown.Name, shown.Version, shown.Item == nil})
}

// decodeOptional is decode for a body that may be empty.
func decodeOptional(c *call, into any) error {
	body, err := readBody(c)
	if err != nil || len(body) == 0 {
		return err
	}
	c.r.Body = io.NopCloser(bytes.NewReader(body))
	return c.decode(into)
}

func exportConfig(c *call) error {
	if err := c.audit("config.export", c.config.Node.Name, ""); err != nil {
		return err
	}
	c.refresh()
	return c.answerUnless(c.Settings.Export(c.ctx, c.config.Declared()))
}

func problemOfRefusal(refusal *settings.Refusal) *detailedProblem {
	status := http.StatusConflict
	switch refusal.Cause {
	case settings.Invalid:
		status = http.StatusBadRequest
	case settings.NotFound:
		status = http.StatusNotFound
	}
	p := &detailedProblem{Problem: *view.NewProblem(status, string(refusal.Cause), "", refusal.Detail), Faults: refusal.Faults}
	if len(refusal.Faults) > 0 && refusal.Faults[0].Item == "" {
		p.Field = refusal.Faults[0].Field
	}
	return p
}
