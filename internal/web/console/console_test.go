package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// markup is found as text only where it has not become an element.
const markup = "<img src=x onerror=alert(1)>"

func TestAnOperatorsRound(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		r := round{s}
		r.refuseWebhooks()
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
	})
}

type round struct{ *site }

func (r *round) watchALinkFailAndReturn() {
	const session = "//tr[contains(@data-key, 'a/main/')]"
	r.a.ExpectConnections(r.t, len(r.nodes))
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
	for _, n := range r.nodes {
		r.awaitAdmin("/admin/routes?node="+n.Name, `"override":0`)
	}
	r.post("/v1/campaigns", fmt.Sprintf(`{"id": "spring", "name": %q}`, markup))
	r.sendMany(50, `, "campaign": "spring"`)
	r.see("//tr[@data-key='b'][td[3]='30%'][td[4]='100%'][td[5]='100%']")
	r.b.ExpectSubmits(r.t, 50)
	assert.Empty(r.t, r.a.Submits())
}

func (r *round) findAMessage() {
	r.post("/v1/messages", fmt.Sprintf(`{"to": %q, "text": %q, "label": %[2]q, "reference": %[2]q}`, phone, markup))
	r.b.ExpectSubmits(r.t, 51)
	r.b.ExpectSettled(r.t)
	r.open("messages")
	r.enter("//input[@name='phone']", phone)
	r.click("//tbody[count(tr)=1]/tr[td='" + phone + "']//a")
	r.see("//ol[@class='timeline']/li[b='delivered']")
	r.see("//dd[.='" + markup + "']")
	r.click("//button[.='Show it (audited)']")
	r.see("//blockquote[.='" + markup + "']")
	r.open("audit")
	r.see("//tr[td='admin'][td='message.reveal']")
}

func (r *round) approveATemplate() {
	r.post("/v1/templates", fmt.Sprintf(`{"name": "offer", "text": %q}`, markup))
	r.open("approvals")
	r.click("//tr[.//blockquote='" + markup + "']//button[.='Approve']")
	r.see("//*[@id='approvals'][not(.//blockquote)]")
	assert.Contains(r.t, r.call("API", shopKey, http.MethodGet, "/v1/templates/offer", ""), `"approved"`)
}

// blockANumber chooses a tenant and does not press Show, which must not block for every tenant.
func (r *round) blockANumber() {
	r.open("lists")
	r.fill("//select[@name='tenant']", "shop")
	r.see("//h2[.='Change: Block list · shop']")
	r.enter("//textarea", "+8613700137000")
	r.click("//button[.='Add']")
	r.see("//section[h2='Block list · shop']//td[.='+8613700137000']")
}

func (r *round) seeTenantsTextElsewhere() {
	for _, page := range []string{"campaigns", "usage?by=label"} {
		r.visit(page)
		r.see("//td[contains(., '" + markup + "')]")
	}
	r.visit("trace?account=b/main")
	r.click("//button[.='Trace for 60 s']")
	r.see("//b[contains(., 'left')]")
	r.sendMany(50, "")
	r.see("//td/b[contains(., 'submit')]")
	assert.NotContains(r.t, r.text(), "1390000")
	r.click("//button[starts-with(., 'Show text')]")
	r.see("//td[contains(., '1390000')]")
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
	pages := evaluate[[]string](r.browser, "[...document.querySelectorAll('nav > a')].map((a) => a.hash.slice(1))")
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
