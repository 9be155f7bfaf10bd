package api

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (u user) newKey(body string) view.NewKey {
	u.t.Helper()
	return ok[view.NewKey](u.post("/v1/keys", body))
}

func (u user) keys() []catalog.Key { return ok[catalog.Page[catalog.Key]](u.get("/v1/keys")).Items }

func TestAKeyIsShownOnceAndWorksUntilItIsRevoked(t *testing.T) {
	serve(t, `webhook: {url: "http://me:pw@127.0.0.1:9000/sms?token=t", secret: s}`, func(t *testing.T, u user) {
		made := u.post("/v1/keys", `{"name": " checkout ", "scope": "send"}`)
		require.Equal(t, "no-store", made.header.Get("Cache-Control"))
		key := ok[view.NewKey](made)
		require.Equal(t, []catalog.Key{{ID: key.ID, Name: "checkout", Scope: "send", CreatedAt: time.Now().UTC(), CreatedBy: "api_key"}}, u.keys())

		testkit.Advance(3 * time.Second)
		id := u.as(" " + key.APIKey).send(hello).sent().Messages[0].ID
		ok[view.Message](u.get("/v1/messages/" + id.String()))
		require.Equal(t, time.Now().UTC(), u.keys()[0].LastUsedAt)
		require.Equal(t, account{
			Tenant: "shop", Scope: "send", Key: u.keys()[0], Currency: "CNY", Senders: []string{"10690001"}, Class: u.Config.Tenant("shop").Class,
			WebhookURL: "http://127.0.0.1:9000/sms",
		}, ok[account](u.as(key.APIKey).get("/v1/account")))
		require.NotContains(t, u.get("/v1/keys").body, key.APIKey[14:])
		u.as(key.APIKey[:len(key.APIKey)-1]).get("/v1/account").refused(401, "bad_credentials", "")

		require.Equal(t, 204, u.do("DELETE", "/v1/keys/"+key.ID, "").status)
		u.do("DELETE", "/v1/keys/"+key.ID, "").refused(404, "not_found", "")
		u.as(key.APIKey).send(hello).refused(401, "bad_credentials", "")
		require.Empty(t, u.keys())
	})
}

func TestAKeyMakesNoneThatOutlivesIt(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		brief := u.newKey(`{"expires_at": "2000-01-01T09:00:00+08:00"}`)
		child := u.as(brief.APIKey).newKey(`{}`)
		require.Equal(t, []any{brief.ExpiresAt, brief.ID}, []any{child.ExpiresAt, child.CreatedBy})
		u.as(brief.APIKey).post("/v1/keys", `{"expires_at": "2000-01-01T01:00:01Z"}`).refused(400, "bad_request", "expires_at")
		testkit.Advance(time.Hour)
		u.as(child.APIKey).get("/v1/account").refused(401, "key_expired", "")
		require.True(t, u.keys()[0].Expired)
	})
}

func TestARequestForAKeyIsCheckedAndBounded(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		for body, field := range map[string]string{
			`{"scope": "admin"}`: "scope", `{"expires_at": "1999-01-01T00:00:00Z"}`: "expires_at", `{"expires_at": "tomorrow"}`: "expires_at",
			`{"expires_at": "9999-12-31T23:59:59-08:00"}`: "expires_at", `{"name": "a\nb"}`: "name", `{"name": "` + strings.Repeat("长", 65) + `"}`: "name",
			`{"tenant": "other"}`: "tenant",
		} {
			u.post("/v1/keys", body).refused(400, "bad_request", field)
		}
		for range catalog.MaxKeys {
			_, _, err := u.Catalog.Keys.Create(t.Context(), catalog.KeyManager{}, "shop", catalog.KeyRequest{})
			require.NoError(t, err)
		}
		u.post("/v1/keys", `{}`).refused(409, "too_many_keys", "")
		u.as(otherKey).newKey(`{}`)
		u.do("DELETE", "/v1/keys/"+u.keys()[0].ID, "")
		u.newKey(`{}`)
	})
}

func TestAKeyFollowsItsTenantAndItsSettings(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		holder, large := u.as(u.newKey(`{}`).APIKey), batchOf(maxStrangerBody/len(hello)+1, hello)
		require.Len(t, holder.send(large).sent().Messages, maxStrangerBody/len(hello)+1)

		u.server.Apply(u.Reload(configWith("suspended: true")))
		holder.send(hello).refused(403, "suspended", "")
		u.server.Apply(u.Reload(configWith("allow: [192.0.2.0/24]")))
		holder.get("/v1/account").refused(403, "address_not_allowed", "")

		swapped := strings.NewReplacer("name: shop", "name: other", "name: other", "name: shop").Replace(configWith(""))
		u.server.Apply(u.Reload(swapped))
		shown := ok[account](holder.get("/v1/account"))
		require.Equal(t, []any{"other", []string{"10690001"}}, []any{shown.Tenant, shown.Senders})

		withoutShop := strings.Replace(configWith(""), "- {name: shop", "# ", 1)
		u.server.Apply(rig.Parse(t, withoutShop)) // As on a node that has never heard of it.
		holder.get("/v1/account").refused(503, "tenant_not_applied", "")
		u.server.Apply(u.Reload(withoutShop))
		holder.get("/v1/account").refused(401, "bad_credentials", "")
		u.server.Apply(u.Reload(strings.Replace(configWith(""), shopKey, "a-newcomer-0123456789", 1)))
		holder.get("/v1/account").refused(401, "bad_credentials", "")
	})
}

func TestARequestThatIsStillArrivingIsRefusedOnceItsKeyHasGone(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		key, body := u.newKey(`{}`), batchOf(100, hello)
		for _, withdrawal := range []struct {
			secret string
			act    func()
		}{
			{key.APIKey, func() { u.do("DELETE", "/v1/keys/"+key.ID, "") }},
			{shopKey, func() { u.server.Apply(u.Reload(strings.Replace(configWith(""), shopKey, "rotated-0123456789", 1))) }},
		} {
			conn, err := u.http.Transport.(*http.Transport).DialContext(t.Context(), "tcp", address)
			require.NoError(t, err)
			fmt.Fprintf(conn, "POST /v1/messages HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", withdrawal.secret, len(body), body[:2000])
			testkit.Advance(time.Second)
			withdrawal.act()
			fmt.Fprint(conn, body[2000:])
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			require.Equal(t, 401, response.StatusCode)
			response.Body.Close()
			conn.Close()
		}
		require.Empty(t, u.as("rotated-0123456789").stored())
	})
}
