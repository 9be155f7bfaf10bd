package admin

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
)

// summaryKeys are those of each kind that a list shows.
var summaryKeys = map[config.Kind][]string{
	config.Tenants:  {"sender", "login", "prepaid", "suspended"},
	config.Channels: {"protocol", "address"},
	config.Routes:   {"match", "channels", "strategy"},
	config.Plans:    {"steps"},
}

type listedItem struct {
	settings.Heading `json:",inline"`
	// Summary has a few of its keys. A deleted item has none.
	Summary jsontext.Value `json:"summary,omitzero"`
}

type itemList struct {
	Items []listedItem `json:"items"`
	Next  string       `json:"next,omitzero"`
	// Total counts the items that match, on all pages.
	Total int `json:"total"`
}

var errBadCursor = badField("cursor", "it is not one that a page gave")

func listItems(c *call) error {
	kind, part, deleted, page := config.Kind(c.pathValue("kind")), strings.ToLower(c.params.String("q")), c.flag("deleted"), c.params.Page()
	if err := c.checked(); err != nil {
		return err
	}
	if !slices.Contains(config.Kinds, kind) {
		return notFound("kind", "%s", model.Suggest(string(kind), []string{"tenants", "channels", "routes", "plans"}))
	}
	after, err := base64.RawURLEncoding.DecodeString(page.Cursor)
	if err != nil {
		return errBadCursor
	}
	c.refresh()
	list := c.Settings.List
	if deleted {
		list = c.Settings.ListDeleted
	}
	all := slices.DeleteFunc(list(c.config, kind), func(h settings.Heading) bool { return !strings.Contains(strings.ToLower(h.Name), part) })
	// Routes are not in order of name, so their page follows the route itself.
	first := slices.IndexFunc(all, func(h settings.Heading) bool { return h.Name == string(after) }) + 1
	if first == 0 && (kind != config.Routes || deleted) {
		first, _ = slices.BinarySearchFunc(all, string(after), func(h settings.Heading, name string) int { return strings.Compare(h.Name, name) })
	}
	found, end := itemList{Total: len(all)}, min(first+page.Size(), len(all))
	for _, heading := range all[first:end] {
		shown, err := c.Settings.Show(c.config, kind, heading)
		if err != nil {
			return err
		}
		listed := listedItem{Heading: shown.Heading}
		if shown.Item != nil {
			listed.Summary = shown.Item.Only(summaryKeys[kind]...).JSON()
		}
		found.Items = append(found.Items, listed)
	}
	if end < len(all) {
		found.Next = base64.RawURLEncoding.EncodeToString([]byte(all[end-1].Name))
	}
	return c.answer(found)
}

func (h itemHandlers) versions(c *call) error {
	page := c.params.Page()
	if err := c.checked(); err != nil {
		return err
	}
	below, err := strconv.Atoi(page.Cursor)
	if page.Cursor != "" && (err != nil || below < 1) {
		return errBadCursor
	}
	c.refresh()
	var found catalog.Page[settings.Version]
	if found.Items, err = c.Settings.Versions(c.ctx, h.kind, itemName(c), below, page.Size()+1); len(found.Items) > page.Size() {
		found.Items = found.Items[:page.Size()]
		found.Next = strconv.Itoa(found.Items[page.Size()-1].Version)
	}
	return c.answerUnless(found, err)
}
