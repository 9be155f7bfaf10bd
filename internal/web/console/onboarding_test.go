package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

func named(name string) string { return "//*[@name='" + name + "']" }

func button(label string) string { return "//button[.='" + label + "']" }

// agree presses a button, and then the one of the dialog that it opens.
func (s *site) agree(first, second string) {
	s.t.Helper()
	s.Click("//main" + button(first))
	s.Click("//dialog" + button(second))
}

// gone waits for a redraw that moves what is to be clicked next.
func (s *site) gone(xpath string) {
	s.t.Helper()
	s.See("//body[not(." + xpath + ")]")
}

// collectNotes keeps the passing notes for said, and takes them off the page, where they could cover a button.
func (s *site) collectNotes() {
	s.Do(chromedp.Evaluate[chromedp.Void](`new MutationObserver(() => document.querySelectorAll('.toast').forEach((note) => {
		document.body.dataset.said = note.textContent;
		note.remove();
	})).observe(document.body, {childList: true})`))
}

// said waits for a passing note, and forgets it.
func (s *site) said(text string) {
	s.t.Helper()
	s.See("//body[contains(@data-said, '" + text + "')]")
	s.Do(chromedp.Evaluate[chromedp.Void]("delete document.body.dataset.said"))
}

// fits checks that nothing is cut off or left unworded.
func (s *site) fits(name string) {
	s.t.Helper()
	assert.Empty(s.t, s.Overflowing(), name)
	assert.NotRegexp(s.t, `undefined|NaN|\[object|Invalid Date`, s.Text(), name)
	s.SaveScreenshot(name)
}

func TestFromAnEmptyGatewayToADeliveredMessageAndAStatement(t *testing.T) {
	t.Parallel()
	for _, d := range []deployment{oneNode, clustered} {
		for _, width := range []int64{1280, 390} {
			t.Run(fmt.Sprintf("%s at %d px", d.name, width), func(t *testing.T) {
				o := onboarding{site: d.start(t, usualSettings, ""), protocol: d.protocol, view: fmt.Sprintf("%s-%d-", d.protocol, width)}
				o.Do(chromedp.EmulateViewport(width, 844))
				o.collectNotes()
				o.addAChannel()
				o.sendATestMessage()
				o.addATenant()
				key := o.createAKey()
				o.topUp()
				o.sendAndBeCharged(key)
				for _, n := range o.nodes {
					file, err := os.ReadFile(filepath.Join(n.Dir, "shortwire.yaml"))
					require.NoError(t, err)
					assert.Equal(t, o.settings, string(file))
				}
			})
		}
	}
}

type onboarding struct {
	*site
	protocol, view string
}

// goTo uses the menu, which on a phone has to be unfolded.
func (o *onboarding) goTo(page string) {
	if browser.Evaluate[bool](o.Tab, "document.querySelector('nav > button').checkVisibility()") {
		o.Click("//nav/button")
	}
	o.Open(page)
}

func (o *onboarding) addAChannel() {
	o.See("//h2[.='Set up this gateway']")
	o.fits(o.view + "welcome")
	o.Click("//a[.='New channel']")
	o.Paste(named("name"), " mobile ")
	o.Fill(named("protocol"), o.protocol)
	o.Paste(named("address"), o.a.Address()+" ")
	o.Paste(named("accounts[0].login"), "900001")
	o.Paste(named("accounts[0].password"), "secret")
	o.Paste(named("accounts[0].connections"), "two")
	o.Click(button("Review and save"))
	o.See("//div[label/input[@name='accounts[0].connections'][@aria-invalid]]/small[@class='fault']")
	o.fits(o.view + "channel-fault")
	o.Paste(named("accounts[0].connections"), "2")

	o.Click(button("Try the login"))
	o.Click("//dialog[.//*[@data-state='logged_in']]" + button("Go back"))
	o.gone("//*[@class='fault']")
	o.Click(button("Review and save"))
	o.See("//dialog//p[.='mobile/main: connections that will open: 2.']")
	o.fits(o.view + "channel-preview")
	o.Click("//dialog" + button("Save"))
	o.See("//tr[@data-key='main']//*[@data-state='up']")
	o.a.ExpectConnections(o.t, 2)
}

func (o *onboarding) sendATestMessage() {
	o.Paste(named("to"), phone)
	o.Paste(named("from"), "10690001")
	o.Enter(named("text"), "A test")
	o.See("//ol[@class='timeline']/li[b='delivered']")
	o.fits(o.view + "channel")
}

func (o *onboarding) addATenant() {
	o.goTo("overview")
	o.See("//li[.//b='Add a channel']/*[@data-state='done']")
	o.Click("//a[.='New tenant']")
	o.Paste(named("name"), "shop")
	o.Paste(named("sender"), "010690009")
	o.Click(named("prepaid"))
	o.Click("//fieldset[legend='Prices']" + button("Add"))
	o.Paste(named("prices[0].price"), "0.05")
	o.fits(o.view + "new-tenant")
	o.agree("Review and save", "Save")
	o.See("//*[@data-state='exhausted']")
}

func (o *onboarding) createAKey() string {
	o.Enter(named("key_name"), "checkout")
	key := o.Value("//dialog//code")
	o.fits(o.view + "key")
	o.Click(button("I have kept it"))
	o.See("//body[not(dialog)]//tr[contains(., 'checkout')][td='Not yet']")
	assert.NotContains(o.t, o.Text(), key)
	return key
}

func (o *onboarding) topUp() {
	for _, says := range []string{"The balance is now 1.00 CNY.", "nothing was added"} {
		o.Paste(named("amount"), "1.00")
		o.Paste(named("reference"), "invoice-1")
		o.agree("Top up", "Top up")
		o.said(says)
		o.See("//div[span='Closing balance'][strong='1.00 CNY']")
	}
}

func (o *onboarding) sendAndBeCharged(key string) {
	o.call("API", key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", "text": "Your order has left"}`)
	o.See("//tr[td='Parts charged: 1'][td='-0.05 CNY']")
	o.See("//tr[td='invoice-1'][td='1.00 CNY'][contains(., 'admin')]")
	o.See("//div[span='Closing balance'][strong='0.95 CNY']")
	o.fits(o.view + "tenant")
	sent := o.a.ExpectTexts(o.t, 2)[1]
	assert.Equal(o.t, []string{"010690009", "Your order has left"}, []string{sent.From, sent.Body})

	o.Click("//a[.='Messages →']")
	o.See("//tbody[count(tr)=1]/tr[td='shop']//*[@data-state='delivered']")
}
