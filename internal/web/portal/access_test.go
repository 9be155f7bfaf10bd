package portal_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

type key struct {
	ID     string
	Secret string `json:"api_key"`
}

func (s *site) newKey(body string) key {
	s.t.Helper()
	return decode[key](s.t, s.admin("/admin/tenants/shop/keys", body))
}

func TestATenantSeesOnlyItsOwnAndLeavesNothingBehind(t *testing.T) {
	s := start(t)
	s.topUp("10", "invoice-1")
	shops := s.send(shopKey, "for the shop "+hostile)
	s.send(bankKey, "for the bank")
	s.reply("10690001", "to the shop "+hostile)
	s.reply("10690002", "to the bank")

	b := s.signIn(t, " \u00a0"+shopKey+"\u3000")
	b.seeFigure("Balance", "9.95 CNY")
	b.See("//tr[contains(., 'invoice-1')][contains(., '" + hostile + "')]")
	assert.Contains(t, b.download("Export CSV"), "top_up,invoice-1,")
	b.Open("usage")
	assert.Contains(t, b.download("Export usage"), ",shop,")
	b.Open("replies")
	b.read("to the shop " + hostile)
	assert.NotContains(t, b.Text(), "bank")
	b.Open("messages")
	b.Enter("//input[@name='address']", " +86 138 0013 8000 ")
	b.Click("//a[contains(@href, 'address=')][.='" + shops + "']")
	b.See("//ol[@class='timeline']/li[last()]/b[.='delivered']")
	b.See("//blockquote[.='for the shop " + hostile + "']")
	assert.NotRegexp(t, "bank|wholesaler", b.Text())
	assert.Zero(t, b.Count("//*[@id='injected']"))
	assert.NotContains(t, browser.Evaluate[string](b.Tab, "location.href + performance.getEntries().map((e) => e.name)"), shopKey)

	b.Tab.Click("//button[.='Sign out']")
	b.See("//input[@name='token']")
	assert.Equal(t, b.Origin+"portal/{}{}", browser.Evaluate[string](b.Tab, "location.href + JSON.stringify(sessionStorage) + JSON.stringify(localStorage) + document.cookie"))

	b.Do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	b.See("//input[@name='token']")
	assert.Zero(t, b.Count("//main"))

	b.SignIn(bankKey)
	b.Open("account")
	b.See("//tr[contains(., '0.07 CNY')]")
	b.Visit("messages?open=" + shops)
	b.read("It was not found.")
	b.read("for the bank")
	assert.NotContains(t, b.Text(), "shop")
	b.Open("replies")
	b.read("to the bank")
	assert.Contains(t, s.get(bankKey, "/v1/replies"), "to the bank", "looking must leave a reply for the tenant's program")
}

func TestAKeyThatStopsWorkingReturnsToSignIn(t *testing.T) {
	s := start(t)
	first := s.newKey(`{}`)
	b := s.open(t)
	b.Enter("//input[@name='token']", "密钥")
	b.read("That key was not accepted.")
	b.Enter("//input[@name='token']", "office-0123456789abcdef")
	b.read("That key may not be used from your address.")

	b.SignIn(first.Secret)
	b.Open("keys")
	b.write("key_name", hostile)
	b.Fill("//select[@name='scope']", "read")
	b.press("Create a key")
	made := b.Value("//dialog//code")
	b.Click("//dialog//button[@class='primary']")
	b.See("//body[not(dialog)]//td[contains(., '" + hostile + "')]")
	assert.NotContains(t, browser.Evaluate[string](b.Tab, "document.body.textContent"), made)
	assert.Contains(t, s.get(made, "/v1/account"), `"scope":"read"`)

	s.call("API", shopKey, http.MethodDelete, "/v1/keys/"+first.ID, "")
	b.read("That key was not accepted.")
	assert.Zero(t, b.Count("//nav | //main"))
	assert.Zero(t, browser.Evaluate[int](b.Tab, "sessionStorage.length"))
}

func TestAKeysScopeDecidesTheControls(t *testing.T) {
	s := start(t)
	s.post(shopKey, "/v1/templates", `{"name": "hello", "text": "Hello"}`)
	s.post(shopKey, "/v1/signatures", `{"name": "商店"}`)
	s.post(shopKey, "/v1/opt-outs", `{"numbers": ["`+phone+`"]}`)
	s.post(shopKey, "/v1/campaigns", `{"id": "spring"}`)
	for scope, want := range map[string][]string{
		"read":   nil,
		"send":   {"Upload", "Pause", "Cancel", "Add"},
		"manage": {"Upload", "Pause", "Cancel", "Delete", "Submit for review", "Delete", "Remove", "Add", "Send a test call"},
	} {
		b := s.signIn(t, s.newKey(`{"scope": "`+scope+`"}`).Secret)
		var buttons []string
		for _, page := range []string{"uploads", "campaigns", "templates", "signatures", "optouts", "webhook"} {
			b.Open(page)
			buttons = append(buttons, browser.Evaluate[[]string](b.Tab, "[...document.querySelectorAll('main button:not(.filters *)')].map((b) => b.textContent)")...)
		}
		assert.Equal(t, want, buttons, scope)
		assert.Equal(t, scope == "manage", b.Count("//nav/a[@href='#keys']") == 1, scope)
	}
}
