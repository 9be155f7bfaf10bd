package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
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
		r.Click("//button[.='中文']")
		r.See("//nav/a[contains(., '总览')]")
		r.visitEveryPage()
		r.Click("//button[.='English']")
		r.See("//nav/a[contains(., 'Overview')]")
		r.replayWebhooks()
		r.lookAsAViewer()
	})
}

type round struct{ *site }

func (r *round) watchALinkFailAndReturn() {
	const session = "//tr[contains(@data-key, 'a/main/')]"
	r.a.ExpectConnections(r.t, len(r.nodes))
	r.a.Down()
	r.Click("//li[b='Account a/main has no connection']/a")
	r.See(session + "[.//*[@data-state='backoff']][contains(., 'connection refused')]//b[starts-with(., 'Retry in')]")
	require.NoError(r.t, r.a.Up())
	r.Click(session + "[.//*[@data-state='bound']]//button[@class='fold']")
	r.See(session + "[contains(., 'connection refused')]")
}

func (r *round) reweight() {
	r.Open("routing")
	r.See("//tr[@data-key='b'][td[3]='30%'][td[4]='30%']")
	r.Enter("//tr[@data-key='a']//input[@name='weight']", "0")
	r.See("//td[.='Weight 0 in main']")
	for _, n := range r.nodes {
		r.awaitAdmin("/admin/routes?node="+n.Name, `"override":0`)
	}
	r.post("/v1/campaigns", fmt.Sprintf(`{"id": "spring", "name": %q}`, markup))
	r.sendMany(50, `, "campaign": "spring"`)
	r.See("//tr[@data-key='b'][td[3]='30%'][td[4]='100%'][td[5]='100%']")
	r.b.ExpectSubmits(r.t, 50)
	assert.Empty(r.t, r.a.Submits())
}

func (r *round) findAMessage() {
	r.post("/v1/messages", fmt.Sprintf(`{"to": %q, "text": %q, "label": %[2]q, "reference": %[2]q}`, phone, markup))
	r.b.ExpectSubmits(r.t, 51)
	r.b.ExpectSettled(r.t)
	r.Open("messages")
	r.Enter("//input[@name='phone']", phone)
	r.Click("//tbody[count(tr)=1]/tr[td='" + phone + "']//a")
	r.See("//ol[@class='timeline']/li[b='delivered']")
	r.See("//dd[.='" + markup + "']")
	r.Click("//button[.='Show it (audited)']")
	r.See("//blockquote[.='" + markup + "']")
	r.Open("audit")
	r.See("//tr[td='admin'][td='message.reveal']")
}

func (r *round) approveATemplate() {
	r.post("/v1/templates", fmt.Sprintf(`{"name": "offer", "text": %q}`, markup))
	r.Open("approvals")
	r.Click("//tr[.//blockquote='" + markup + "']//button[.='Approve']")
	r.See("//*[@id='approvals'][not(.//blockquote)]")
	assert.Contains(r.t, r.call("API", shopKey, http.MethodGet, "/v1/templates/offer", ""), `"approved"`)
}

// blockANumber chooses a tenant and does not press Show, which must not block for every tenant.
func (r *round) blockANumber() {
	r.Open("lists")
	r.Fill("//select[@name='tenant']", "shop")
	r.See("//h2[.='Change: Block list · shop']")
	r.Enter("//textarea", "+8613700137000")
	r.Click("//button[.='Add']")
	r.See("//section[h2='Block list · shop']//td[.='+8613700137000']")
}

func (r *round) seeTenantsTextElsewhere() {
	for _, page := range []string{"campaigns", "usage?by=label"} {
		r.Visit(page)
		r.See("//td[contains(., '" + markup + "')]")
	}
	r.Visit("trace?account=b/main")
	r.Click("//button[.='Trace for 60 s']")
	r.See("//b[contains(., 'left')]")
	r.sendMany(50, "")
	r.See("//td/b[contains(., 'submit')]")
	assert.NotContains(r.t, r.Text(), "1390000")
	r.Click("//button[starts-with(., 'Show text')]")
	r.See("//td[contains(., '1390000')]")
}

func (r *round) replayWebhooks() {
	r.Open("overview")
	r.Click("//li[starts-with(b, 'Tenant shop has events set aside')]/a")
	r.See("//td[contains(., '502')]")
	r.hook.OnCall(nil)
	r.Click("//button[.='Replay all']")
	r.Click("//dialog//button[.='Replay all']")
	r.See("//*[@role='status'][substring-after(., 'Events replayed: ') > 0]")
}

func (r *round) visitEveryPage() {
	pages := browser.Evaluate[[]string](r.Tab, "[...document.querySelectorAll('nav > a')].map((a) => a.hash.slice(1))")
	require.NotEmpty(r.t, pages)
	for _, page := range pages {
		r.Open(page)
		r.See("//main[not(.//*[contains(@class, 'notice')])]")
		assert.NotRegexp(r.t, `undefined|NaN|\[object|Invalid Date`, r.Text(), page)
	}
}

func (r *round) lookAsAViewer() {
	r.Click("//button[.='Sign out']")
	r.SignIn(viewerToken)
	r.visitEveryPage()
	r.Open("routing")
	assert.NotRegexp(r.t, "Audit|Pause|Clear", r.Text())
}
