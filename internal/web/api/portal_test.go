package api

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
)

// browse asks with no key, and follows redirects.
func (u user) browse(method, path string) (_ reply, finalPath string) {
	request, err := http.NewRequestWithContext(u.t.Context(), method, "http://"+address+path, nil)
	require.NoError(u.t, err)
	response, err := u.http.Do(request)
	require.NoError(u.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(u.t, err)
	return reply{u.t, response.StatusCode, response.Header, string(body)}, response.Request.URL.Path
}

func TestThePortalsFilesNeedNoKeyAndNothingElseIsServed(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		for _, path := range []string{"/", "/portal", "/portal/", "/?from=mail"} {
			page, final := u.browse("GET", path)
			assert.Equal(t, "/portal/", final)
			assert.Contains(t, page.body, "<title>Shortwire</title>")
			assert.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self'")
			assert.Equal(t, "no-store", page.header.Get("Cache-Control"))
		}
		for name, kind := range map[string]string{"app.js": "javascript", "lib/dom.js": "javascript", "style.css": "text/css", "openapi.json": "json"} {
			file, _ := u.browse("HEAD", "/portal/"+name)
			assert.Equal(t, http.StatusOK, file.status, name)
			assert.Contains(t, file.header.Get("Content-Type"), kind, name)
		}
		for _, name := range []string{"lib", "lib/", "../portal.go", "%2e%2e/portal.go", "pages/actors.js"} {
			missing, _ := u.browse("GET", "/portal/"+name)
			missing.refused(404, "no_such_route", "")
		}
		posted, _ := u.browse("POST", "/portal/")
		posted.refused(405, "wrong_method", "")
	})
}

func TestATimelineNamesSuppliersOnlyToATenantThatSeesThem(t *testing.T) {
	for settings, account := range map[string]string{"": "", "sees_suppliers: true": "mobile/main"} {
		serve(t, settings, func(t *testing.T, u user) {
			path := "/v1/messages/" + u.send(hello).sent().Messages[0].ID.String() + "/timeline"
			u.carry()
			var steps [][2]string
			for _, step := range ok[catalog.Page[timeline.Step]](u.get(path)).Items {
				steps = append(steps, [2]string{step.What, step.Account})
			}
			assert.Equal(t, [][2]string{{"accepted", ""}, {"attempt", account}, {"carrier_accepted", account}}, steps)
			u.as(otherKey).get(path).refused(404, "not_found", "")
		})
	}
}
