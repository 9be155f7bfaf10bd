package admin_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/internal/web/admin"
)

// manualRows returns the two cells that a pattern takes from rows of the manual's tables.
func manualRows(t *testing.T, pages, pattern string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", pages))
	require.NoError(t, err)
	rows := map[string]string{}
	for _, path := range paths {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, row := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1) {
			rows[row[1]] = row[2]
		}
	}
	require.NotEmpty(t, rows)
	return rows
}

var pathValues = strings.NewReplacer("{kind}", "tenant", "{owner}", "shop", "{channel}", "a", "{route}", "main", "{list}", "blocked", "{id}", "6b37d2a000100000", "{name}", "absent")

func documentedRoles(t *testing.T) map[string]string {
	return manualRows(t, "*.md", "\\| `([A-Z]+ /\\S*)` \\| (viewer|support|operator) \\|")
}

func TestTheManualListsEveryRouteAndTrouble(t *testing.T) {
	assert.ElementsMatch(t, admin.Patterns(), slices.Collect(maps.Keys(documentedRoles(t))))
	critical := map[string]bool{}
	for code, word := range manualRows(t, "admin.md", "\\| `(\\w+)` \\| (yes|no) \\|") {
		critical[code] = word == "yes"
	}
	assert.Equal(t, admin.TroubleCodes(), critical)
}

func TestEachRouteNeedsTheRoleThatTheManualGives(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		roles := []string{"viewer", "support", "operator"}
		for pattern, needed := range documentedRoles(t) {
			// The node is looked for only once the caller is let in, and then nothing is carried out.
			request := pathValues.Replace(pattern) + "?node=absent"
			for _, stranger := range []string{"nobody", "shop"} {
				refused(t, w.as(stranger, request, ""), http.StatusUnauthorized, "bad_credentials")
			}
			for i, role := range roles {
				want := http.StatusNotFound
				if i < slices.Index(roles, needed) {
					want = http.StatusForbidden
				}
				assert.Equal(t, want, w.as(role, request, "").Status, "%s as %s", pattern, role)
			}
		}
		for _, open := range []string{"/", "/console/app.js", "/healthz", "/readyz"} {
			assert.Equal(t, http.StatusOK, w.Admin(http.MethodGet, open, "").Status, open)
		}
		assert.Equal(t, "Bearer", w.Admin(http.MethodGet, "/metrics", "").Header.Get("WWW-Authenticate"))
	})
}

func TestWhatARouteDoesNotKnowIsRefusedAndChangesNothing(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		id := w.send("shop", draft{To: phone, Text: "hello"})
		for pattern := range documentedRoles(t) {
			if strings.Contains(pattern, "/admin/") {
				request := pathValues.Replace(strings.Replace(pattern, "{id}", id, 1)) + "?nod=b"
				assert.Equal(t, http.StatusBadRequest, w.as("operator", request, phone).Status, pattern)
			}
		}
		assert.Contains(t, refused(t, w.as("operator", "POST /admin/lists/blocked/add?tenant=shop;", phone), 400, "bad_request"), "query")
		assert.Contains(t, refused(t, w.as("operator", "PUT /admin/routes/main/weights/a", `{"wieght": 1}`), 400, "bad_request"), "wieght")
		assert.Contains(t, refused(t, w.as("operator", "PUT /admin/routes/main/weights/a", `{"weight": "1"}`), 400, "bad_request"), "weight")
		refused(t, w.as("operator", "POST /admin/trace", strings.Repeat(" ", 1<<20)+"{}"), http.StatusRequestEntityTooLarge, "too_large")
		refused(t, w.as("operator", "GET /admin/nothing", ""), http.StatusNotFound, "no_such_route")
		wrongMethod := w.as("operator", "GET /admin/drain", "")
		refused(t, wrongMethod, http.StatusMethodNotAllowed, "method_not_allowed")
		assert.Equal(t, "POST", wrongMethod.Header.Get("Allow"))
		assert.Empty(t, w.audited())
	})
}

func TestOffLoopbackThereIsAlwaysAToken(t *testing.T) {
	for _, listen := range []string{"0.0.0.0:9090", "[::]:9090", "192.0.2.7:9090", "sms.example.net:9090"} {
		_, err := config.Parse(fmt.Appendf(nil, "admin: {listen: %q}%s", listen, business), "")
		assert.ErrorContains(t, err, "token", listen)
	}
	storyWith(t, "admin: {listen: '0.0.0.0:9090', token: "+secret("first")+"}"+business, func(t *testing.T, w *world) {
		require.Error(t, w.Apply(rig.Parse(t, business)), "the port stays open to all until a restart")
		refused(t, w.Admin(http.MethodGet, "/admin/whoami", ""), http.StatusUnauthorized, "bad_credentials")
		assert.JSONEq(t, `{"name": "admin", "role": "operator"}`, string(w.as("first", "GET /admin/whoami", "").Body))

		w.Reload("admin: {listen: '0.0.0.0:9090', token: " + secret("second") + "}" + business)
		assert.Equal(t, http.StatusUnauthorized, w.as("first", "GET /admin/whoami", "").Status)
		assert.Equal(t, http.StatusOK, w.as("second", "GET /admin/whoami", "").Status)
	})
}

func TestAPageOfAnotherSiteIsRefused(t *testing.T) {
	storyWith(t, business, func(t *testing.T, w *world) {
		reveal := "/admin/messages/" + w.send("shop", draft{To: phone, Text: "hello"}) + "?reveal=true"
		for _, headers := range [][]string{
			{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
			{"Origin", "http://example.org"}, {"Origin", "http://127.0.0.1:3000"}, {"Origin", "null"},
		} {
			refused(t, w.Admin(http.MethodGet, "/admin/messages", "", headers...), http.StatusForbidden, "cross_site")
			headers = append(headers, "Sec-Fetch-Dest", "document")
			refused(t, w.Admin(http.MethodPost, "/admin/channels/a/pause", "", headers...), http.StatusForbidden, "cross_site")
			refused(t, w.Admin(http.MethodGet, reveal, "", headers...), http.StatusForbidden, "cross_site")
			assert.Equal(t, http.StatusOK, w.Admin(http.MethodGet, "/debug/actors", "", headers...).Status, "a link may be followed")
		}
		succeeded(t, w.Admin(http.MethodPost, "/admin/channels/a/pause", "", "Origin", "http://127.0.0.1:9090"))
		assert.Equal(t, []string{"local channel.pause a"}, w.audited())
		assert.Contains(t, w.Admin(http.MethodGet, "/", "").Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	})
}

// fetch is for requests that nodetest's own client cannot make.
func (w *world) fetch(secure *tls.Config, url, host string) (int, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	require.NoError(w.t, err)
	request.Host = host
	response, err := (&http.Transport{DialContext: w.net.DialContext, TLSClientConfig: secure, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestOnlyKnownHostNamesAreServed(t *testing.T) {
	storyWith(t, "admin: {hosts: [sms-admin.example.net]}"+business, func(t *testing.T, w *world) {
		for host, want := range map[string]int{
			"127.0.0.1:9090": 200, "[::1]:9090": 200, "localhost:9090": 200, "SMS-Admin.example.net.": 200,
			"example.org:9090": 403, "localhost.example.org": 403, "127.0.0.1.example.org": 403, "x.sms-admin.example.net": 403,
		} {
			for path, want := range map[string]int{"/": want, "/metrics": want, "/admin/messages": want, "/healthz": 200, "/readyz": 200} {
				status, err := w.fetch(nil, "http://127.0.0.1:9090"+path, host)
				require.NoError(t, err)
				assert.Equal(t, want, status, host+path)
			}
		}
	})
}

func TestBothPortsSpeakTLS(t *testing.T) {
	cert, key := testenv.Certificate(t, t.TempDir())
	yaml := fmt.Sprintf("api: {tls: {cert: %q, key: %q}}\nadmin: {tls: {cert: %[1]q, key: %[2]q, client_ca: %[1]q}}", cert, key)
	storyWith(t, yaml+business, func(t *testing.T, w *world) {
		pair, err := tls.LoadX509KeyPair(cert, key)
		require.NoError(t, err)
		roots := x509.NewCertPool()
		roots.AddCert(pair.Leaf)
		for _, target := range []string{"127.0.0.1:8080/v1/openapi.yaml", "127.0.0.1:9090/admin/overview"} {
			status, err := w.fetch(&tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}}, "https://"+target, "")
			require.NoError(t, err)
			assert.Equal(t, http.StatusOK, status, target)
			status, _ = w.fetch(nil, "http://"+target, "")
			assert.NotEqual(t, http.StatusOK, status, target)
		}
		// In TLS 1.3 the refusal comes after the client's handshake, and a write could fail before it is read.
		conn, err := w.net.DialContext(t.Context(), "tcp", "127.0.0.1:9090")
		require.NoError(t, err)
		defer conn.Close()
		_, err = tls.Client(conn, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"}).Read(make([]byte, 1))
		assert.ErrorContains(t, err, "certificate required")
	})
}
