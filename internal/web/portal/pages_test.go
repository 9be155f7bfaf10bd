package portal_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestATemplateStaysInUseUntilItsNextVersionIsApproved(t *testing.T) {
	s := start(t)
	b := s.signIn(t, shopKey)
	apply := func(name, text string) {
		b.Visit("templates?add=1")
		b.write("name", name)
		b.write("text", text)
	}
	apply(" parcel ", "Collect it at {place}")
	b.Fill("//select[@name='{place}']", "link")
	b.press("Submit for review")
	b.See("//*[@class='version'][.//*[@data-state='pending']][contains(., 'one link')]")
	s.review("templates", "parcel", true, "")

	apply("parcel", "Something else")
	b.press("Submit for review")
	b.read("You have a template named parcel already.")
	b.Visit("templates")
	b.Click("//a[.='Edit']")
	b.write("text", "Fetch it at {place} "+hostile)
	b.press("Submit for review")
	b.See("//*[@class='version'][contains(., 'Version 2, applied for')]//blockquote[contains(., 'Fetch')]")
	s.review("templates", "parcel", false, "No pictures "+hostile)
	b.read("No pictures " + hostile)
	b.See("//*[@class='version'][contains(., 'Version 1, in use')]//blockquote[.='Collect it at {place}']")
	assert.Contains(t, s.get(shopKey, "/v1/templates/parcel"), `"types":{"place":"link"}`)
	assert.Zero(t, b.Count("//*[@id='injected']"))

	b.press("Withdraw the new version")
	b.confirm()
	b.See("//section[count(.//*[@class='version']) = 1]")
	assert.NotContains(t, s.get(shopKey, "/v1/templates/parcel"), "successor")

	b.Open("signatures")
	b.Enter("//input[@name='name']", "商店 ")
	b.See("//tr[contains(., '【商店】')]//*[@data-state='pending']")
	s.review("signatures", "商店", false, "Show us the licence")
	b.read("Show us the licence")
}

func TestAWebhookIsTestedAndItsFailuresReplayed(t *testing.T) {
	s := start(t)
	s.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusBadGateway} })
	s.topUp("10", "invoice-1")
	id := s.send(shopKey, "hello")
	b := s.signIn(t, shopKey)
	b.Open("webhook")
	b.press("Send a test call")
	b.See("//p[contains(., 'The test call failed.')][contains(., '502')]")
	b.See("//tr[contains(., '" + id + "')]")

	s.hook.OnCall(nil)
	b.press("Send a test call")
	b.read("Your endpoint took the test call")
	before := len(s.hook.Calls())
	b.press("Replay")
	b.read("No delivery has failed.")
	assert.Contains(t, string(s.hook.ExpectCalls(t, before+1)[before].Body), id)
}

func TestOptOutsAreAddedAsPeopleTypeThem(t *testing.T) {
	s := start(t)
	b := s.signIn(t, shopKey)
	b.Open("optouts")
	b.write("numbers", "+86 138 0013 8000，+8613900139000\n\nnobody")
	b.press("Add")
	b.See("//*[@role='status'][contains(., 'nobody')]")
	b.write("numbers", "+86 138 0013 8000，+8613900139000\n\n")
	b.press("Add")
	b.Click("//tr[contains(., '+8613900139000')]//button")
	b.confirm()
	b.See("//tbody[count(tr) = 1][contains(., '" + phone + "')]")
	b.Enter("//input[@name='number']", "+86 139 0013 9000")
	b.read("+86 139 0013 9000 has not opted out.")
	assert.NotContains(t, s.get(bankKey, "/v1/opt-outs"), phone)
}

func TestTheReferenceHasEveryOperation(t *testing.T) {
	s := start(t)
	b := s.signIn(t, bankKey)
	b.Open("reference")
	links := browser.Evaluate[[]string](b.Tab, "[...document.querySelectorAll('.operations a')].map((a) => a.getAttribute('href'))")
	document := s.get("", "/v1/openapi.yaml")
	assert.Len(t, links, len(regexp.MustCompile(`(?m)^    (get|post|put|patch|delete):`).FindAllString(document, -1)))
	for _, heading := range browser.Evaluate[[]string](b.Tab, "[...document.querySelectorAll('#reference h2')].map((h) => h.textContent)") {
		assert.Regexp(t, `^[A-Z]`, heading, "a topic has no title")
	}
	for _, link := range links {
		b.Visit(link[1:])
		assert.Equal(t, 1, b.Count("//dl"), link)
		assert.NotRegexp(t, `undefined|\[object`, b.Text(), link)
	}
	b.Visit("reference?operation=send")
	b.See("//section[h2='SendOne']//tr[td/code='class'][contains(., 'otp · transactional · marketing')]")
	b.See("//section[h2='Accepted']//tr[td/code='id'][contains(., 'required')]")
}
