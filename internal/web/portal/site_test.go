package portal_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/processtest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	shopKey = "shop-0123456789abcdef"
	bankKey = "bank-0123456789abcdef"
	phone   = "+8613800138000"
	// hostile would make an element, and fetch from the page's own origin, if it were ever read as HTML.
	hostile = `<img id=injected src=x>&amp;`

	settings = `
tenants:
- name: shop
  api_key: ` + shopKey + `
  sender: 10690001
  prepaid: true
  low_balance: 1
  prices: [{price: 0.05}]
  webhook: {url: "${HOOK}", secret: hook-secret-0123456789}
- {name: bank, api_key: ` + bankKey + `, sender: 10690002, prices: [{price: 0.07}]}
- {name: office, api_key: office-0123456789abcdef, sender: 10690003, allow: [192.0.2.0/24]}
webhooks: {retry_for: 1s}
channels:
- {name: wholesaler, protocol: smpp, address: "${CARRIER}", accounts: [{name: main, login: up, password: secret}]}
`
)

func TestMain(m *testing.M) {
	defer browser.Close()
	m.Run()
}

// site is a gateway with a carrier, and the shop's webhook. The shop is prepaid, and the bank is not.
type site struct {
	t       *testing.T
	node    *localcluster.Node
	carrier *testkit.Carrier
	hook    *testkit.Webhook
}

func start(t *testing.T) *site {
	t.Parallel()
	testenv.Program(t, "chromium")
	dialect, _ := dialects.ByName("smpp")
	s := &site{t: t, carrier: testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect, Patience: browser.Patience}), hook: testkit.NewWebhook(t, testkit.TCP{}, "")}
	var err error
	s.node, err = localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir()}.NewNode("north")
	require.NoError(t, err)
	s.node.Env["CARRIER"], s.node.Env["HOOK"] = s.carrier.Address(), s.hook.URL()
	require.NoError(t, s.node.Configure(settings))
	processtest.Start(t, s.node)
	require.NoError(t, s.node.AwaitReady(t.Context()))
	return s
}

// call makes a request that must succeed. port is API or ADMIN.
func (s *site) call(port, key, method, path, body string) string {
	s.t.Helper()
	return processtest.Call(s.t, s.node.Env[port], key, method, path, body)
}

func (s *site) get(key, path string) string {
	s.t.Helper()
	return s.call("API", key, http.MethodGet, path, "")
}

func (s *site) post(key, path, body string) string {
	s.t.Helper()
	return s.call("API", key, http.MethodPost, path, body)
}

func (s *site) admin(path, body string) string {
	s.t.Helper()
	return s.call("ADMIN", "", http.MethodPost, path, body)
}

// await waits until an answer to the shop has some text.
func (s *site) await(path, text string) {
	s.t.Helper()
	processtest.Await(s.t, s.node.Env["API"], shopKey, path, text)
}

func decode[T any](t *testing.T, answer string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(answer), &value))
	return value
}

func (s *site) topUp(amount, reference string) {
	s.t.Helper()
	s.admin("/admin/tenants/shop/top-ups", fmt.Sprintf(`{"amount": %q, "reference": %q, "note": %q}`, amount, reference, hostile))
}

// send returns the id of a message to phone.
func (s *site) send(key, text string) string {
	s.t.Helper()
	answer := s.post(key, "/v1/messages", fmt.Sprintf(`{"to": %q, "text": %q}`, phone, text))
	return decode[struct{ Messages []struct{ ID string } }](s.t, answer).Messages[0].ID
}

func (s *site) reply(to, text string) {
	s.t.Helper()
	s.carrier.ExpectConnections(s.t, 1)
	require.NoError(s.t, s.carrier.SendReply(testkit.Reply{Login: "up", From: phone[1:], To: to, Text: text}))
	s.carrier.ExpectSettled(s.t)
}

// review decides the newest version of one of the shop's templates or signatures.
func (s *site) review(kind, name string, approve bool, note string) {
	s.t.Helper()
	type version struct{ Applied string }
	found := decode[struct {
		version
		Successor *version
	}](s.t, s.get(shopKey, "/v1/"+kind+"/"+name))
	if found.Successor != nil {
		found.version = *found.Successor
	}
	s.admin("/admin/"+kind+"/review", fmt.Sprintf(`{"tenant": "shop", "name": %q, "applied": %q, "approve": %t, "note": %q}`, name, found.Applied, approve, note))
}

// tab is a browser of its own, which closes when its test ends.
type tab struct {
	*browser.Tab
	t *testing.T
}

// open goes to the API port's root, as someone does who was given only the address.
func (s *site) open(t *testing.T) tab {
	b := tab{browser.New(t, "http://"+s.node.Env["API"]+"/"), t}
	b.Do(chromedp.Navigate(b.Origin))
	return b
}

func (s *site) signIn(t *testing.T, key string) tab {
	b := s.open(t)
	b.SignIn(key)
	return b
}

// Visit also waits for a page that is open to draw its new parameters.
func (b tab) Visit(fragment string) {
	b.t.Helper()
	b.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("history.pushState(null, '', %q); dispatchEvent(new Event('hashchange'))", "#"+fragment)))
	b.See("//main//*[@id][@class='page'][not(@aria-busy)]")
}

// read waits until the page says something.
func (b tab) read(text string) {
	b.t.Helper()
	b.See(fmt.Sprintf(`//body//*[text()[contains(., "%s")]]`, text))
}

// Click finds and presses an element in one step, since a redraw may move it from under a pointer.
// It waits for a page that is loading and a button that is working, which would do nothing.
func (b tab) Click(xpath string) {
	b.t.Helper()
	xpath += "[not(ancestor::*[@aria-busy] or @data-working)]"
	for clicked := false; !clicked; {
		b.See(xpath)
		clicked = browser.Evaluate[bool](b.Tab, fmt.Sprintf("{ const it = %s; it?.focus(); it?.click(); Boolean(it) }", browser.Find(xpath)))
	}
}

func (b tab) press(label string) {
	b.t.Helper()
	b.Click(fmt.Sprintf("//main//button[.=%q]", label))
}

func (b tab) confirm() {
	b.t.Helper()
	b.Click("//dialog//button[@class='danger']")
}

func (b tab) write(name, text string) {
	b.t.Helper()
	b.Paste(fmt.Sprintf("//*[@name=%q]", name), text)
}

func (b tab) choose(name string, content []byte) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	require.NoError(b.t, os.WriteFile(path, content, 0o600))
	b.Visit("uploads")
	b.See("//input[@type='file']")
	b.Do(chromedp.SetUploadFiles(browser.Find("//input[@type='file']"), []string{path}))
	b.press("Upload")
}

// upload chooses a file that can be read, and waits for its form.
func (b tab) upload(name string, content []byte) {
	b.t.Helper()
	b.choose(name, content)
	b.read("1. The file")
}

// download presses a button, and returns the file that the page would have saved.
func (b tab) download(label string) string {
	b.t.Helper()
	name, text := b.Saved(func() { b.press(label) })
	require.Regexp(b.t, `\.csv$`, name)
	return text
}

func (b tab) seeFigure(label, value string) {
	b.t.Helper()
	b.See(fmt.Sprintf("//*[contains(@class, 'figures')]/div[starts-with(span, %q)]/strong[.=%q]", label, value))
}
