package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/nodetest"
	"github.com/shortwire-sms/shortwire/internal/testenv"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	operatorToken = "operator-0123456789abcdef"
	viewerToken   = "viewer-0123456789abcdef"
	shopKey       = "shop-0123456789abcdef"
	phone         = "+8613800138000"
	// markup is found as text only where it has not become an element.
	markup = "<img src=x onerror=alert(1)>"

	settings = `
api: {listen: %q}
admin: {listen: %q, token: ` + operatorToken + `, tokens: [{name: guest, token: ` + viewerToken + `}]}
tenants: [{name: shop, api_key: ` + shopKey + `, sender: 10690001, webhook: {url: %q, secret: hook-secret-0123456789}}]
webhooks: {retry_for: 1s}
channels:
- {name: a, protocol: smpp, address: %q, backoff: {initial: 1s, first_login: 1s, max: 1s}, accounts: [{name: main, login: up}]}
- {name: b, protocol: smpp, address: %q, accounts: [{name: main, login: up}]}
routes: [{name: main, channels: [{name: a, weight: 70}, {name: b, weight: 30}]}]
`
)

// TestAnOperatorsRound is one story, since a browser is slow to start.
func TestAnOperatorsRound(t *testing.T) {
	smpp, _ := dialects.ByName("smpp")
	r := round{a: testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp}), b: testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp})}
	r.hook = testkit.NewWebhook(t, testkit.TCP{}, "")
	r.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusBadGateway} })
	admin := testenv.FreeAddress(t)
	r.node = nodetest.Start(t, testkit.TCP{}, fmt.Sprintf(settings, testenv.FreeAddress(t), admin, r.hook.URL(), r.a.Address(), r.b.Address()))
	r.browser = newBrowser(t, "http://"+admin+"/")

	r.do(chromedp.Navigate(r.origin))
	r.enter("//input[@name='token']", "a guess")
	r.see("//p[.='That token was not accepted.']")
	r.signIn(operatorToken)
	r.watchALinkFailAndReturn()
	r.reweight()
	r.findAMessage()
	r.approveATemplate()
	r.blockANumber()
	r.seeTenantsTextElsewhere()
	r.visitEveryPage()
	r.click("//button[.='中文']")
	r.see("//nav/a[contains(., '总览')]")
	r.visitEveryPage()
	r.click("//button[.='English']")
	r.see("//nav/a[contains(., 'Overview')]")
	r.replayWebhooks()
	r.lookAsAViewer()
}

type round struct {
	*browser
	node *nodetest.Node
	a, b *testkit.Carrier
	hook *testkit.Webhook
}

func (r *round) post(path, body string) {
	answer := r.node.API(shopKey, http.MethodPost, path, body)
	require.Less(r.t, answer.Status, http.StatusMultipleChoices, "%s", answer.Body)
}

func (r *round) watchALinkFailAndReturn() {
	const session = "//tr[contains(@data-key, 'a/main/')]"
	r.a.ExpectConnections(r.t, 1)
	r.a.Down()
	r.click("//li[b='Account a/main has no connection']/a")
	r.see(session + "[.//*[@data-state='backoff']][contains(., 'connection refused')]//b[starts-with(., 'Retry in')]")
	require.NoError(r.t, r.a.Up())
	r.click(session + "[.//*[@data-state='bound']]//button[@class='fold']")
	r.see(session + "[contains(., 'connection refused')]")
}

func (r *round) reweight() {
	r.open("routes")
	r.see("//tr[@data-key='b'][td[3]='30%'][td[4]='30%']")
	r.enter("//tr[@data-key='a']//input[@name='weight']", "0")
	r.see("//td[.='Weight 0 in main']")
	r.post("/v1/campaigns", fmt.Sprintf(`{"id": "spring", "name": %q}`, markup))
	r.post("/v1/messages", `{"to": ["+8613900139001", "+8613900139002", "+8613900139003"], "text": "hello", "campaign": "spring"}`)
	r.see("//tr[@data-key='b'][td[3]='30%'][td[4]='100%'][td[5]='100%']")
	r.b.ExpectSubmits(r.t, 3)
	assert.Empty(r.t, r.a.Submits())
}

func (r *round) findAMessage() {
	r.post("/v1/messages", fmt.Sprintf(`{"to": %q, "text": %q, "label": %[2]q, "reference": %[2]q}`, phone, markup))
	r.b.ExpectSubmits(r.t, 4)
	r.b.ExpectSettled(r.t)
	r.open("messages")
	r.enter("//input[@name='phone']", phone)
	r.click("//tbody[count(tr)=1]/tr[td='" + phone + "']//a")
	r.see("//ol[@class='timeline']/li[b='delivered']")
	r.see("//dd[.='" + markup + "']")
	r.click("//button[@id='reveal']")
	r.see("//blockquote[.='" + markup + "']")
	r.open("audit")
	r.see("//tr[td='admin'][td='message.reveal']")
}

func (r *round) approveATemplate() {
	r.post("/v1/templates", fmt.Sprintf(`{"name": "offer", "text": %q}`, markup))
	r.open("approvals")
	r.click("//tr[.//blockquote='" + markup + "']//button[.='Approve']")
	r.see("//*[@id='approvals'][not(.//blockquote)]")
	assert.Contains(r.t, string(r.node.API(shopKey, http.MethodGet, "/v1/templates/offer", "").Body), `"approved"`)
}

// blockANumber chooses a tenant and does not press Show, which must not block for every tenant.
func (r *round) blockANumber() {
	r.open("lists")
	r.do(chromedp.SendKeys(find("//select[@name='tenant']"), "s"))
	r.see("//h2[.='Change: Block list · shop']")
	r.enter("//textarea", "+8613700137000")
	r.click("//button[.='Add']")
	r.see("//section[h2='Block list · shop']//td[.='+8613700137000']")
}

func (r *round) seeTenantsTextElsewhere() {
	for _, page := range []string{"campaigns", "usage?by=label"} {
		r.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("location.hash = %q", page)))
		r.see("//td[contains(., '" + markup + "')]")
	}
	r.do(chromedp.Evaluate[chromedp.Void]("location.hash = 'trace?account=b/main'"))
	r.click("//button[.='Trace for 60 s']")
	r.see("//b[contains(., 'left')]")
	r.post("/v1/messages", fmt.Sprintf(`{"to": %q, "text": "hello", "label": %q}`, phone, markup))
	r.see("//td/b[contains(., 'submit')]")
	assert.NotContains(r.t, r.text(), phone[1:])
	r.click("//button[starts-with(., 'Show text')]")
	r.see("//td[contains(., '" + phone[1:] + "')]")
}

func (r *round) replayWebhooks() {
	r.open("overview")
	r.click("//li[starts-with(b, 'Tenant shop has events set aside')]/a")
	r.see("//td[contains(., '502')]")
	r.hook.OnCall(nil)
	r.click("//button[.='Replay all']")
	r.click("//dialog//button[.='Replay all']")
	r.see("//*[@role='status'][substring-after(., 'Events replayed: ') > 0]")
}

func (r *round) visitEveryPage() {
	pages, err := chromedp.Run(r.tab, chromedp.Evaluate[[]string]("[...document.querySelectorAll('nav > a')].map((a) => a.hash.slice(1))"))
	require.NoError(r.t, err)
	require.NotEmpty(r.t, pages)
	for _, page := range pages {
		r.open(page)
		r.see("//main[not(.//*[contains(@class, 'notice')])]")
		assert.NotRegexp(r.t, `undefined|NaN|\[object|Invalid Date`, r.text(), page)
	}
}

func (r *round) lookAsAViewer() {
	r.click("//button[.='Sign out']")
	r.signIn(viewerToken)
	r.visitEveryPage()
	r.open("routes")
	assert.NotRegexp(r.t, "Audit|Pause|Clear", r.text())
}
