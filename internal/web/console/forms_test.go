package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

func TestAnActionUsesWhatIsOnTheScreen(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.Open("usage")
		s.Do(chromedp.Evaluate[chromedp.Void]("HTMLAnchorElement.prototype.click = () => {}"))
		for button, day := range map[string]string{"Export usage": "2026-03-01", "Export every part": "2026-03-02"} {
			s.Fill("//input[@name='first_day']", day)
			s.Fill("//input[@name='last_day']", "2026-03-31")
			s.Click("//button[.='" + button + "']")
			s.Do(chromedp.Poll[chromedp.Void](`performance.getEntriesByType('resource').some(({name}) =>
				/format=csv|statement/.test(name) && name.includes('first_day=` + day + `&last_day=2026-03-31'))`))
			s.Do(chromedp.Poll[chromedp.Void]("location.hash.includes('" + day + "')"))
			s.See("//*[@id='usage'][not(@aria-busy)]")
		}

		s.Visit("trace?account=a/main")
		s.Fill("//input[@name='account']", "b/main ")
		s.Click("//button[.='Trace for 60 s']")
		s.See("//section[h2='b/main']//b[contains(., 'left')]")
		assert.NotContains(t, s.admin(http.MethodGet, "/admin/audit", ""), "a/main")
	})
}

func TestEachListKeepsItsOwnScope(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.Open("lists")
		s.Fill("//textarea", phone)
		s.Fill("//select[@name='list']", "opt-outs")
		s.See("//h2[.='Change: Opt-outs · bank']")
		s.Fill("//select[@name='tenant']", "shop")
		s.See("//h2[.='Change: Opt-outs · shop']")
		s.Fill("//select[@name='list']", "blocked")
		s.See("//h2[starts-with(., 'Change: Block list')]")
		s.Click("//button[.='Add']")
		s.See("//section[h2='Block list · Every tenant']//td[.='" + phone + "']")
		assert.Contains(t, s.admin(http.MethodGet, "/admin/lists/blocked", ""), phone)
	})
}

func TestPastedSpacesAreIgnored(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.post("/v1/messages", `{"to": "`+phone+`", "text": "hello", "reference": "order-7"}`)
		s.admin(http.MethodPost, "/admin/lists/blocked/add?tenant=bank", phone)
		s.awaitAdmin("/admin/messages?phone=%2B8613800138000", "order-7")
		s.Open("messages")
		s.Fill("//input[@name='reference']", "order-7 ")
		s.Enter("//input[@name='phone']", " 13800138000")
		s.Do(chromedp.Poll[chromedp.Void]("location.hash.includes('order-7')"))
		s.See("//*[@id='messages'][not(@aria-busy)]//td[.='" + phone + "']")
		s.Visit("lists?tenant=bank")
		s.Enter("//input[@name='number']", " 13800138000")
		s.See("//p[.='" + phone + " is on this list.']")
		s.Open("routing")
		s.Enter("//input[@name='to']", " 13800138000")
		s.See("//code[.='" + phone + "']")
	}, "webhooks:", "numbers: {default_country: CN}\nwebhooks:")
}

func TestLiveRoutingShowsManyRoutesAPageAtATime(t *testing.T) {
	t.Parallel()
	routes := "routes: ["
	for i := range 30 {
		routes += fmt.Sprintf("{name: zone%02d, match: {prefix: [4477%02[1]d]}, channels: [a]}, ", i)
	}
	s := oneNode.start(t, "routes: [", routes)
	const shown = "//h2[contains(., 'zone')]"
	s.Open("routing")
	assert.Equal(t, 25, s.Count(shown))
	s.Click("//a[contains(@href, 'cursor=')]")
	s.See("//h2[contains(., 'zone29')]")
	assert.Equal(t, 5, s.Count(shown))

	s.Enter("//input[@name='q']", " Zone07")
	s.See("//h2[contains(., 'zone07')]")
	assert.Equal(t, 1, s.Count(shown))
	s.Enter("//input[@name='to']", phone)
	s.See("//code[.='" + phone + "']")
}

func TestClosingARoutesLastWayOutAsksFirst(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.Open("routing")
		s.Enter("//tr[@data-key='a']//input", "0")
		s.See("//td[.='Weight 0 in main']")
		s.Enter("//tr[@data-key='b']//input", "0")
		s.See("//dialog[contains(., 'last channel')]")
		assert.Equal(t, 1, s.audited(""))
		s.Click("//dialog//button[.='Set']")
		s.See("//tbody[count(.//td[.='Weight 0 in main'])=2]")
		s.Open("overview")
		s.See("//li[@class='bad'][contains(b, 'Route main')]")
	})
}
