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
		s.Visit("trace?account=b/main")
		s.Click("//button[.='Trace for 10 min']")
		s.See("//b[contains(., 'left')]")
		s.sendMany(1000, "")
		s.b.ExpectSettled(t)
		s.See("//*[contains(text(), 'Only the last 1,000')]")
		s.Click("//button[.='800 more']")
		s.See("//tbody[count(tr)=1000]")

		s.Do(chromedp.Reload())
		s.See("//b[contains(., 'min left')]")
		s.Click("//button[.='Trace for 60 s']")
		s.See("//b[contains(., ' s left')]")
		s.See("//button[.='800 more']")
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
		s.Click("//li/button[contains(., 'more')]")
		s.See("//ul[count(." + down + ")=21]")
		assert.Zero(t, s.Count("//li/button"))
	}, "  accounts: [", "  accounts: ["+accounts.String())
}

func TestPagesShowWhatHappensWhileTheyAreOpen(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.refuseWebhooks()
		s.Open("held")
		s.sendMany(1, "")
		s.See("//td[contains(., '502')]")

		s.Open("approvals")
		s.applyFor("offer")
		s.See("//blockquote[.='The text of offer']")

		s.Open("audit")
		s.admin(http.MethodPost, "/admin/channels/a/pause", "")
		s.admin(http.MethodPost, "/admin/channels/b/pause", "")
		s.See("//td[.='b']")

		s.post("/v1/messages", `{"to": "`+phone+`", "text": "hello"}`)
		s.awaitAdmin("/admin/messages", phone)
		s.Open("messages")
		s.Click("//tr[td='" + phone + "']//a")
		s.See("//ol[@class='timeline']")
		s.admin(http.MethodPost, "/admin/channels/b/resume", "")
		s.See("//ol[@class='timeline']/li[b='delivered']")
	})
}
