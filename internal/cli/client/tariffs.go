package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// Upload is a file, with the admin port's parameters for it.
type Upload struct {
	File    []byte
	Options url.Values
	// Preview asks what it would change, and changes nothing.
	Preview bool
}

func (u Upload) query() string {
	query := url.Values{"advice": {"flags"}}
	maps.Copy(query, u.Options)
	return query.Encode()
}

func upload[T any](ctx context.Context, a Admin, path string, u Upload) (T, error) {
	verb := "/import?"
	if u.Preview {
		verb = "/preview?"
	}
	return call[T](ctx, a.port(), http.MethodPost, path+verb+u.query(), "", file(u.File))
}

func (a Admin) remove(ctx context.Context, path string) error {
	_, err := call[struct{}](ctx, a.port(), http.MethodDelete, path, "", nil)
	return err
}

const networksPath = "/admin/networks"

// Networks describes the table of networks.
func (a Admin) Networks(ctx context.Context) (tariff.NetworksSummary, error) {
	return call[tariff.NetworksSummary](ctx, a.port(), http.MethodGet, networksPath, "", nil)
}

// ImportNetworks uploads a table of networks.
func (a Admin) ImportNetworks(ctx context.Context, u Upload) (pricefile.NetworksReport, error) {
	return upload[pricefile.NetworksReport](ctx, a, networksPath, u)
}

// RemoveNetworks removes the table of networks.
func (a Admin) RemoveNetworks(ctx context.Context) error { return a.remove(ctx, networksPath) }

// PriceOwner names a channel or a tenant.
type PriceOwner struct{ Kind, Name string }

func (o PriceOwner) path() string { return "/admin/prices/" + o.Kind + "/" + url.PathEscape(o.Name) }

// PriceLists lists every channel and tenant with its lists.
func (a Admin) PriceLists(ctx context.Context) ([]tariff.Owner, error) {
	page, err := call[catalog.Page[tariff.Owner]](ctx, a.port(), http.MethodGet, "/admin/prices", "", nil)
	return page.Items, err
}

// Prices lists an owner's imported prices whose destination or carrier contains a text.
func (a Admin) Prices(ctx context.Context, o PriceOwner, search string) ([]tariff.Entry, error) {
	query := url.Values{"search": {search}, "all": {"true"}}
	page, err := call[catalog.Page[tariff.Entry]](ctx, a.port(), http.MethodGet, o.path()+"?"+query.Encode(), "", nil)
	return page.Items, err
}

// ImportPrices uploads a price list.
func (a Admin) ImportPrices(ctx context.Context, o PriceOwner, u Upload) (pricefile.PricesReport, error) {
	return upload[pricefile.PricesReport](ctx, a, o.path(), u)
}

// WithdrawPrices removes one of an owner's lists.
func (a Admin) WithdrawPrices(ctx context.Context, o PriceOwner, id string) error {
	return a.remove(ctx, o.path()+"/lists/"+url.PathEscape(id))
}
