package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

func TestEveryLineOfATraceCanBeReachedAndItOutlastsAReload(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.admin(http.MethodPost, "/admin/channels/a/pause", "")
		// The trace is the first node's, so that node must have its share of the connections.
		s.awaitAdmin("/debug/actors?path=b/main", `"state":"bound"`)
		s.visit("trace?account=b/main")
		s.click("//button[.='Trace for 10 min']")
		s.see("//b[contains(., 'left')]")
		s.sendMany(1000, "")
		s.b.ExpectSettled(t)
		s.see("//*[contains(text(), 'Only the last 1,000')]")
		s.click("//button[.='800 more']")
		s.see("//tbody[count(tr)=1000]")

		s.do(chromedp.Reload())
		s.see("//b[contains(., 'min left')]")
		s.click("//button[.='Trace for 60 s']")
		s.see("//b[contains(., ' s left')]")
		s.see("//button[.='800 more']")
	})
}

func TestEveryTroubleCanBeOpened(t *testing.T) {
	var accounts strings.Builder
	for i := range 20 {
		fmt.Fprintf(&accounts, `{name: spare%d, login: "8000%02[1]d", password: secret}, `, i)
	}
	everywhere(t, func(t *testing.T, s *site) {
		const down = "//li[contains(b, 'has no connection')]"
		s.a.Down()
		s.click("//li/button[contains(., 'more')]")
		s.see("//ul[count(." + down + ")=21]")
		assert.Zero(t, s.count("//li/button"))
	}, "  accounts: [", "  accounts: ["+accounts.String())
}

func TestPagesShowWhatHappensWhileTheyAreOpen(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.refuseWebhooks()
		s.open("held")
		s.sendMany(1, "")
		s.see("//td[contains(., '502')]")

		s.open("approvals")
		s.applyFor("offer")
		s.see("//blockquote[.='The text of offer']")

		s.open("audit")
		s.admin(http.MethodPost, "/admin/channels/a/pause", "")
		s.admin(http.MethodPost, "/admin/channels/b/pause", "")
		s.see("//td[.='b']")

		s.post("/v1/messages", `{"to": "`+phone+`", "text": "hello"}`)
		s.awaitAdmin("/admin/messages", phone)
		s.open("messages")
		s.click("//tr[td='" + phone + "']//a")
		s.see("//ol[@class='timeline']")
		s.admin(http.MethodPost, "/admin/channels/b/resume", "")
		s.see("//ol[@class='timeline']/li[b='delivered']")
	})
}
