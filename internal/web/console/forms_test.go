package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

func TestAnActionUsesWhatIsOnTheScreen(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.open("usage")
		s.do(chromedp.Evaluate[chromedp.Void]("HTMLAnchorElement.prototype.click = () => {}"))
		for button, day := range map[string]string{"Export usage": "2026-03-01", "Export every part": "2026-03-02"} {
			s.fill("//input[@name='first_day']", day)
			s.fill("//input[@name='last_day']", "2026-03-31")
			s.click("//button[.='" + button + "']")
			s.do(chromedp.Poll[chromedp.Void](`performance.getEntriesByType('resource').some(({name}) =>
				/format=csv|statement/.test(name) && name.includes('first_day=` + day + `&last_day=2026-03-31'))`))
			s.do(chromedp.Poll[chromedp.Void]("location.hash.includes('" + day + "')"))
			s.see("//*[@id='usage'][not(@aria-busy)]")
		}

		s.visit("trace?account=a/main")
		s.fill("//input[@name='account']", "b/main ")
		s.click("//button[.='Trace for 60 s']")
		s.see("//section[h2='b/main']//b[contains(., 'left')]")
		assert.NotContains(t, s.admin(http.MethodGet, "/admin/audit", ""), "a/main")
	})
}

func TestEachListKeepsItsOwnScope(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.open("lists")
		s.fill("//textarea", phone)
		s.fill("//select[@name='list']", "opt-outs")
		s.see("//h2[.='Change: Opt-outs · shop']")
		s.fill("//select[@name='tenant']", "bank")
		s.see("//h2[.='Change: Opt-outs · bank']")
		s.fill("//select[@name='list']", "blocked")
		s.see("//h2[starts-with(., 'Change: Block list')]")
		s.click("//button[.='Add']")
		s.see("//section[h2='Block list · Every tenant']//td[.='" + phone + "']")
		assert.Contains(t, s.admin(http.MethodGet, "/admin/lists/blocked", ""), phone)
	})
}

func TestPastedSpacesAreIgnored(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.post("/v1/messages", `{"to": "`+phone+`", "text": "hello", "reference": "order-7"}`)
		s.admin(http.MethodPost, "/admin/lists/blocked/add?tenant=bank", phone)
		s.awaitAdmin("/admin/messages?phone=%2B8613800138000", "order-7")
		s.open("messages")
		s.fill("//input[@name='reference']", "order-7 ")
		s.enter("//input[@name='phone']", " 13800138000")
		s.do(chromedp.Poll[chromedp.Void]("location.hash.includes('order-7')"))
		s.see("//*[@id='messages'][not(@aria-busy)]//td[.='" + phone + "']")
		s.visit("lists?tenant=bank")
		s.enter("//input[@name='number']", " 13800138000")
		s.see("//p[.='" + phone + " is on this list.']")
		s.open("routes")
		s.enter("//input[@name='to']", " 13800138000")
		s.see("//code[.='" + phone + "']")
	}, "webhooks:", "numbers: {default_country: CN}\nwebhooks:")
}

func TestClosingARoutesLastWayOutAsksFirst(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.open("routes")
		s.enter("//tr[@data-key='a']//input", "0")
		s.see("//td[.='Weight 0 in main']")
		s.enter("//tr[@data-key='b']//input", "0")
		s.see("//dialog[contains(., 'last channel')]")
		assert.Equal(t, 1, s.audited(""))
		s.click("//dialog//button[.='Set']")
		s.see("//tbody[count(.//td[.='Weight 0 in main'])=2]")
		s.open("overview")
		s.see("//li[@class='bad'][contains(b, 'Route main')]")
	})
}
