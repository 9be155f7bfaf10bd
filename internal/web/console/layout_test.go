package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

func longest(name string) string { return name + strings.Repeat("w", 64-len(name)) }

func TestEveryPageFitsALaptopAndAPhone(t *testing.T) {
	t.Parallel()
	tenant, channel, account, label := longest("shop"), longest("channel"), longest("main"), longest("label")
	s := oneNode.start(t, "name: shop", "name: "+tenant, "name: b,", "name: "+channel+",", "name: main", "name: "+account)
	s.refuseWebhooks()
	s.admin(http.MethodPost, "/admin/trace", fmt.Sprintf(`{"channel": %q, "account": %q, "seconds": 600}`, channel, account))
	s.admin(http.MethodPut, "/admin/routes/"+account+"/weights/a", `{"weight": 0}`)
	s.admin(http.MethodPost, "/admin/lists/blocked/add?tenant="+tenant, "+8613700137000")
	stored := longest("stored")
	s.admin(http.MethodPut, "/admin/tenants/"+stored, `{"prepaid": true, "prices": [{"price": "0.05"}]}`)
	s.admin(http.MethodPost, "/admin/tenants/"+stored+"/keys", fmt.Sprintf(`{"name": %q}`, label))
	s.admin(http.MethodPost, "/admin/tenants/"+stored+"/top-ups", fmt.Sprintf(`{"amount": "123456789.123456", "reference": %q, "note": %[1]q}`, label))
	s.applyFor(longest("template"))
	s.post("/v1/campaigns", fmt.Sprintf(`{"id": %q, "name": %[1]q}`, label))
	s.sendMany(2, fmt.Sprintf(`, "campaign": %q, "label": %[1]q, "reference": %[1]q`, label))
	s.sendMany(1, fmt.Sprintf(`, "campaign": %q`, label)+later())
	s.post("/v1/messages", `{"to": ["+8613700137000", "+8613700137001"], "text": "one is blocked", "partial": true}`)
	s.a.Down()
	s.awaitAdmin("/admin/overview", "events_set_aside")
	id := regexp.MustCompile(`"message":"(\w+)"`).FindStringSubmatch(s.admin(http.MethodGet, "/admin/events?tenant="+tenant, ""))[1]
	pages := []string{
		"overview", "actors", "routing?to=%2B8613800138000&tenant=" + tenant, "messages?open=" + id, "campaigns", "approvals",
		"lists?tenant=" + tenant, "prices", "prices?of=tenant/" + tenant, "held", "usage", "trace?account=" + channel + "/" + account, "audit",
		"tenants", "tenants?name=" + stored, "tenants?new=1", "channels", "channels?name=" + channel, "channels?tab=settings&name=" + channel,
		"channels?new=1", "routes", "routes?new=1", "plans", "tenants?tab=history&name=" + stored,
		"reports?by=tenant,account,campaign&channel=" + channel, "messages?phone=%2B8613700137000&outcome=failed&channel=" + channel, "privacy", "reconcile",
	}
	for _, language := range []string{"en", "zh"} {
		browser.Evaluate[string](s.Tab, fmt.Sprintf("localStorage.language = %q", language))
		s.Do(chromedp.Reload())
		for _, width := range []int64{1280, 390} {
			s.Do(chromedp.EmulateViewport(width, 844))
			for i, page := range pages {
				s.Visit(page)
				s.See("//main[not(.//*[@aria-busy])]")
				s.fits(fmt.Sprintf("%s-%d-%s-%d", language, width, strings.Split(page, "?")[0], i))
			}
		}
		assert.Less(t, browser.Evaluate[int](s.Tab, "document.querySelector('nav').offsetHeight"), 844/10)
	}
	for _, kind := range []string{"tenants", "channels", "routes", "plans"} {
		s.Visit(kind + "?new=1")
		s.unfoldEverySetting()
		s.fits("unfolded-" + kind)
		assert.Empty(t, browser.Evaluate[[]string](s.Tab, untranslated), kind)
	}
	s.Click("//nav/button[@aria-expanded='false']")
	s.Open("usage")
	s.See("//nav/button[@aria-expanded='false']")
}

// untranslated lists a Chinese form's labels that are bare keys, and its help that is English. A protocol's own options keep their names.
const untranslated = `[...document.querySelectorAll('.editor :is(legend, .setting > label, small)')].filter((element) =>
	!element.closest('[data-key$="options"]') && /^([a-z_]+$|[A-Z]\S* [ -~]+$)/.test((element.querySelector('span') ?? element).textContent) && !element.textContent.includes('Kannel')
).map((element) => element.closest('[data-key]').dataset.key)`

// unfoldEverySetting opens each fold, turns each section on and gives each list an item, until the form has no more to show.
func (s *site) unfoldEverySetting() {
	s.See("//form[@class='editor']")
	s.Do(chromedp.Poll[chromedp.Void](`(() => {
		const form = document.querySelector('.editor');
		const folds = form.querySelectorAll('details:not([open]):not([data-clicked]) > summary');
		const sections = [...form.querySelectorAll('fieldset > .row > select')].filter((select) => select.value !== 'true');
		const lists = form.querySelectorAll('.items:empty:not([data-clicked])');
		for (const summary of folds) { summary.parentNode.dataset.clicked = ''; summary.click(); }
		for (const select of sections) { select.value = 'true'; select.dispatchEvent(new Event('change')); }
		for (const list of lists) { list.dataset.clicked = ''; list.nextSibling.firstChild.click(); }
		return sections.length === 0 && !form.querySelector('details:not([open]), .items:empty');
	})()`))
}
