package uploads_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	shopKey, bankKey = "the-key-of-the-tenant-shop", "the-key-of-the-tenant-bank"
	greeting         = `{"text": "Hi {name}"}`
)

// site is a node with one carrier, as the tenant that has key sees it.
type site struct {
	t       *testing.T
	network *testkit.Network
	node    *nodetest.Node
	carrier *testkit.Carrier
	key     string
}

// config has the tenant bank, and any others that are given.
func (s site) config(tenants ...string) string {
	return fmt.Sprintf(`
numbers: {default_country: CN}
tenants: [{name: bank, api_key: %s, sender: "10690002"}, %s]
channels: [{name: mobile, protocol: smpp, address: %q, accounts: [{name: main, login: up, window: 256}]}]
`, bankKey, strings.Join(tenants, ", "), s.carrier.Address())
}

func shop(settings string) string {
	return `{name: shop, api_key: ` + shopKey + `, sender: "10690001", prices: [{price: 0.05}], ` + settings + `}`
}

func atSite(t *testing.T, shopSettings string, test func(t *testing.T, s site)) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		s := site{t: t, network: network, key: shopKey, carrier: testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, Network: network})}
		s.node = nodetest.Start(t, network, s.config(shop(shopSettings)))
		test(t, s)
	})
}

func (s site) as(key string) site { s.key = key; return s }

func answer[T any](s site, status int, method, path, body string) (value T) {
	s.t.Helper()
	got := s.node.API(s.key, method, path, body)
	require.Equal(s.t, status, got.Status, "%s", got.Body)
	require.NoError(s.t, json.Unmarshal(got.Body, &value))
	return value
}

func (s site) refused(status int, code, method, path, body string) view.Problem {
	s.t.Helper()
	problem := answer[view.Problem](s, status, method, path, body)
	require.Equal(s.t, code, problem.Code, problem.Detail)
	return problem
}

// upload returns the path of a new upload.
func (s site) upload(file string) string {
	s.t.Helper()
	return "/v1/uploads/" + answer[uploads.Upload](s, http.StatusCreated, "POST", "/v1/uploads?name=list.csv", file).ID
}

func (s site) preview(path, choices string) uploads.Upload {
	s.t.Helper()
	return answer[uploads.Upload](s, http.StatusOK, "POST", path+"/preview", choices)
}

func (s site) send(path string) uploads.Upload {
	s.t.Helper()
	return answer[uploads.Upload](s, http.StatusAccepted, "POST", path+"/send", "")
}

// start uploads, previews and sends a file.
func (s site) start(file, choices string) (path string) {
	s.t.Helper()
	path = s.upload(file)
	require.Nil(s.t, s.preview(path, choices).Problem)
	s.send(path)
	return path
}

func (s site) get(path string) uploads.Upload {
	s.t.Helper()
	return answer[uploads.Upload](s, http.StatusOK, "GET", path, "")
}

// after returns an upload once some time has passed.
func (s site) after(d time.Duration, path string) uploads.Upload {
	s.t.Helper()
	testkit.Advance(d)
	return s.get(path)
}

// campaign does something to an upload's campaign; for "", it only reads it.
func (s site) campaign(path, action string) view.Campaign {
	s.t.Helper()
	method := "POST"
	if action == "" {
		method = "GET"
	}
	return answer[view.Campaign](s, http.StatusOK, method, "/v1/campaigns/"+url.PathEscape(s.get(path).Campaign)+action, "")
}

// skipped reads every page.
func (s site) skipped(path string, limit int) (rows []mailing.Skipped) {
	s.t.Helper()
	for cursor := ""; ; {
		page := answer[catalog.Page[mailing.Skipped]](s, http.StatusOK, "GET", fmt.Sprintf("%s/skipped?limit=%d&cursor=%s", path, limit, cursor), "")
		if rows, cursor = append(rows, page.Items...), page.Next; cursor == "" {
			return rows
		}
	}
}

// arrived returns each recipient and text, once all that can leave has left. None may have come twice.
func (s site) arrived() (texts []string) {
	s.t.Helper()
	testkit.Advance(10 * time.Second)
	seen := map[string]bool{}
	for _, text := range s.carrier.Texts() {
		texts = append(texts, strings.TrimPrefix(text.To, "+")+" "+text.Body)
		require.False(s.t, seen[texts[len(texts)-1]], "%s came twice", texts[len(texts)-1])
		seen[texts[len(texts)-1]] = true
	}
	return texts
}

// stored counts the bytes of all uploads in the store.
func (s site) stored() (bytes int) {
	s.t.Helper()
	for e, err := range store.Entries(s.t.Context(), s.node.Store, store.EntryRange{Space: store.Uploads, Limit: 16}) {
		require.NoError(s.t, err)
		bytes += len(e.Value)
	}
	return bytes
}

// people is a file in which every nth row lacks its name; none for 0.
func people(count, nth int) string {
	var file strings.Builder
	file.WriteString("phone,name\n")
	for i := 1; i <= count; i++ {
		if nth > 0 && i%nth == 0 {
			fmt.Fprintf(&file, "138%08d,\n", i)
		} else {
			fmt.Fprintf(&file, "138%08d,n%d\n", i, i)
		}
	}
	return file.String()
}
