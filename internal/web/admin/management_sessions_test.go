package admin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAChangeTouchesOnlyTheSessionsThatItsPreviewNames(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.do("PUT /admin/channels/a", channelA)
		w.do("PUT /admin/channels/b", channelB)
		bound := map[string]*testkit.Tenant{}
		for _, name := range []string{"shop", "bank"} {
			w.settled("PUT /admin/tenants/"+name, fmt.Sprintf(`{"login": %q, "password": "pw-12345"}`, name))
			bound[name] = testkit.NewTenant(t, testkit.TenantConfig{Dialect: smpp, Network: w.net, Address: "127.0.0.1:2775", Login: name, Password: "pw-12345"})
		}
		testkit.Advance(time.Second)
		for _, step := range []struct{ request, body, foreseen, then string }{
			{"PUT tenants/zoo", `{"sender": "10690003"}`, "[]", "1 1 true true"},
			{"PUT tenants/shop", `{"login": "shop", "rate": 5}`, "[]", "1 1 true true"},
			{"PUT routes/main", `{"channels": ["a", "b"]}`, "[]", "1 1 true true"},
			{"PUT channels/a", `{"protocol": "smpp", "address": "127.0.0.1:12000", "accounts": [{"name": "first", "login": "up", "window": 4}]}`, "[]", "1 1 true true"},
			{"PUT channels/b", strings.Replace(channelB, `up-pw-77"`, `up-pw-88", "connections": 2`, 1), "[{b/main rebind 1} {b/main open 1}]", "1 3 true true"},
			{"PUT tenants/shop", `{"login": "shop", "password": "pw-67890", "previous_password": "pw-12345"}`, "[]", "1 3 true true"},
			{"PUT tenants/shop", `{"login": "shop", "previous_password": null}`, "[{smpp-in/shop close 1}]", "1 3 false true"},
			{"DELETE tenants/bank", "", "[{smpp-in/bank close 1}]", "1 3 false false"},
		} {
			method, path, _ := strings.Cut(step.request, " ")
			preview := w.settled(fmt.Sprintf("POST /admin/%s/preview?delete=%t", path, method == "DELETE"), step.body)
			assert.Equal(t, step.foreseen, fmt.Sprint(decode[struct{ Sessions []actors.SessionChange }](t, preview).Sessions), step.body)
			w.settled(method+" /admin/"+path, step.body)
			assert.Equal(t, step.then, fmt.Sprint(len(w.a.Logins()), len(w.b.Logins()), bound["shop"].Connected(), bound["bank"].Connected()), step.body)
		}
	})
}

func TestAPortThatIsTakenRefusesTheChange(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		const channel = `{"protocol": "sgip", "address": "127.0.0.1:8801", "accounts": [{"name": "m", "login": "up", "dial_back": {"listen": "127.0.0.1:%d"}}]}`
		assert.Contains(t, refused(t, w.as("operator", "PUT /admin/channels/c", fmt.Sprintf(channel, 9000)), 409, "conflict"), "cannot listen")
		assert.Empty(t, w.audited())
		w.do("PUT /admin/channels/c", fmt.Sprintf(channel, 9001))
		assert.Contains(t, w.faults("PUT /admin/channels/d", fmt.Sprintf(channel, 9001), 400, "invalid_settings")[0].Problem, "channels[c].accounts[0].dial_back.listen already")
	})
}

func (w *world) tryLogin(channel, body string) actors.Trial {
	w.t.Helper()
	return decode[catalog.Page[actors.Trial]](w.t, w.settled("POST /admin/channels/"+channel+"/try-login", body)).Items[0]
}

func TestADraftsLoginIsTriedInEveryProtocol(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		for i, name := range []string{"smpp", "cmpp2", "cmpp3", "sgip", "smgp"} {
			dialect, _ := dialects.ByName(name)
			address := fmt.Sprint("127.0.0.1:", 13000+i)
			try := func(password string) actors.TrialResult {
				return w.tryLogin("c", fmt.Sprintf(`{"protocol": %q, "address": %q, "accounts": [{"name": "m", "login": "900001", "password": %q}]}`, name, address, password)).Result
			}
			assert.Equal(t, actors.Unreachable, try("right"), name)
			carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect, Network: w.net, Address: address, Accounts: []testkit.Account{{Login: "900001", Password: "right"}}})
			assert.Equal(t, actors.Refused, try("wrong"), name)
			assert.Equal(t, actors.LoggedIn, try("right"), name)
			now, peak := carrier.Connections("900001")
			assert.Equal(t, [2]int{0, 1}, [2]int{now, peak}, name)
		}
		assert.Equal(t, actors.Reachable, w.tryLogin("c", `{"protocol": "twilio", "address": "http://127.0.0.1:9000", "accounts": [{"name": "m", "login": "AC01", "password": "t"}]}`).Result)
		assert.Empty(t, w.itemNames("channels"))
	})
}

func TestATrialSparesLiveSessionsAndStoredPasswords(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.settled("PUT /admin/channels/a", channelA)
		shown := string(w.do("GET /admin/channels/a", "").Body)
		assert.Equal(t, actors.AlreadyBound, w.tryLogin("a", "").Result)
		assert.Equal(t, actors.AlreadyBound, w.tryLogin("a", shown).Result)
		assert.Equal(t, actors.NotTried, w.tryLogin("a", strings.Replace(channelA, "pw-77", "pw-88", 1)).Result)
		assert.Len(t, w.a.Logins(), 1)

		for _, change := range [][2]string{
			{"12000", "12001"}, {`"main"`, `"renamed","address":"127.0.0.1:12001"`}, {`"smpp"`, `"smpp","backup_addresses":["127.0.0.1:12001"]`},
			{`"smpp"`, `"smpp","proxy":"socks5://127.0.0.1:12001"`},
		} {
			draft := strings.Replace(shown, change[0], change[1], 1)
			assert.Contains(t, refused(t, w.as("operator", "POST /admin/channels/a/try-login", draft), 400, "bad_request"), "accounts[0].password: ", draft)
		}
		assert.Empty(t, w.b.Logins())
		assert.Equal(t, actors.LoggedIn, w.tryLogin("a", channelB).Result)
	})
}

func TestATestMessageTakesItsChannelWithOrWithoutATenant(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, more := range []string{`"from": "10690001"`, `"tenant": "shop"`} {
			sent := decode[struct{ ID string }](t, w.settled("POST /admin/channels/b/test-message", `{"to": " `+phone+`", "text": "test", `+more+`}`))
			m := get[shown](w, "/admin/messages/"+sent.ID)
			assert.Equal(t, "delivered 10690001", m.Status+" "+m.From, more)
		}
		assert.Len(t, w.b.Submits(), 2)
		assert.Empty(t, w.a.Submits())
		assert.Empty(t, w.hook.Calls(), "no tenant hears of it")
		assert.Empty(t, w.troubles())
		refused(t, w.as("operator", "POST /admin/channels/b/test-message", `{"to": "12", "text": "test"}`), 422, "bad_number")
		refused(t, w.as("operator", "POST /admin/channels/c/test-message", `{}`), 404, "not_found")
	})
}
