package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

const supportToken = "support-0123456789abcdef"

func TestManagingWhatIsStored(t *testing.T) {
	t.Parallel()
	m := managing{oneNode.start(t, "{name: guest,", "{name: desk, role: support, token: "+supportToken+"}, {name: guest,")}
	m.admin(http.MethodPut, "/admin/channels/spare", fmt.Sprintf(`{"protocol": "smpp", "address": %q, "accounts": [
		{"name": "first", "login": "one", "password": "secret-1"}, {"name": "second", "login": "two", "password": "secret-2"}]}`, m.b.Address()))
	m.admin(http.MethodPut, "/admin/tenants/cafe", `{"sender": 10690003, "prepaid": true, "prices": {"price": "0.05"}}`)
	m.collectNotes()
	m.keepASecret()
	m.removeSecrets()
	m.leaveAProtocolsOptionBehind()
	m.meetAConflict()
	m.undo()
	m.orderRoutes()
	m.addAPlan()
	m.correctABalanceWhoseAnswerIsLost()
	m.revokeAKey()
	m.reviewASuccessor()
	m.deleteAndBringBack()
	m.lookAsSupport()
}

type managing struct{ *site }

func (m *managing) stored(path string) string { return m.admin(http.MethodGet, "/admin/"+path, "") }

func (m *managing) keepASecret() {
	m.a.ExpectConnections(m.t, 1)
	m.b.ExpectConnections(m.t, 3)
	m.Visit("channels?name=spare&tab=settings")
	m.Click("//fieldset[legend='Accounts']/ol/li[1]" + button("Remove"))
	m.See(named("accounts[0].name") + "[@value='second']")
	assert.Empty(m.t, m.Value(named("accounts[0].password")+"[starts-with(@placeholder, 'Set.')]"))
	m.Paste(named("address"), m.a.Address())
	m.Click(button("Review and save"))
	m.See("//dialog[.//p='spare/first: connections that will close: 1.'][.//p='spare/second: connections that will log out and in again: 1.']")
	m.fits("rebind")
	m.Click("//dialog" + button("Save"))
	m.said("Saved")
	assert.Contains(m.t, m.stored("channels/spare"), `"secrets":["accounts[0].password"]`)
	assert.Equal(m.t, "two", m.a.ExpectLogins(m.t, 2)[1].Name)
}

func (m *managing) removeSecrets() {
	m.admin(http.MethodPut, "/admin/tenants/inn", fmt.Sprintf(`{"api_key": "inn-0123456789abcdef", "login": "900009", "password": "secret-3",
		"webhook": {"url": %q, "secret": "hook-secret-0123456789"}}`, m.hook.URL()))
	m.Visit("tenants?name=inn&tab=settings")
	m.Fill(named("webhook"), "")
	m.gone(named("webhook.url"))
	m.Click("//summary[starts-with(., 'Logins')]")
	m.Click(named("remove api_key"))
	m.agree("Review and save", "Save")
	m.said("Saved")
	assert.JSONEq(m.t, `{"name": "inn", "version": 2, "source": "stored", "secrets": ["password"], "login": "900009"}`, m.stored("tenants/inn"))
}

func (m *managing) leaveAProtocolsOptionBehind() {
	m.Visit("channels?new=1")
	m.Paste(named("name"), "spare")
	m.Paste(named("address"), m.b.Address())
	m.Paste(named("accounts[0].login"), "900003")
	m.Click("//summary[.='Protocol options']")
	m.Paste(named("options.system_type"), "VMA")
	m.Fill(named("protocol"), "cmpp3")
	m.Click("//div[small='system_type does not apply here.']" + button("Remove"))
	m.gone("//*[@class='fault']")
	m.Click(button("Review and save"))
	m.See("//div[label/input[@name='name']]/small[.='This name is taken.']")
	m.said("Nothing was changed")
	m.Click(button("Cancel"))
	m.See("//tr[@data-key='spare'][td='smpp']")
}

func (m *managing) meetAConflict() {
	m.Visit("tenants?name=cafe&tab=settings")
	m.Click("//summary[starts-with(., 'Limits')]")
	m.Paste(named("destinations"), "86，44\n")
	m.Visit("audit")
	m.admin(http.MethodPut, "/admin/tenants/cafe", `{"sender": 10690003, "prepaid": true, "prices": {"price": "0.05"}, "rate": 7}`)
	m.Visit("tenants?name=cafe&tab=settings")
	m.Click(button("Review and save"))
	m.See("//*[@data-key='overtaken']//tr[td='Parts a second'][td='7']")
	m.fits("conflict")
	m.said("Not saved")
	assert.Equal(m.t, []string{"7", "86, 44"}, []string{m.Value(named("rate")), m.Value(named("destinations"))})
	m.Click(button("Review and save"))
	m.See("//dialog//tbody[count(tr)=1]/tr[td='Allowed destinations']")
	m.Click("//dialog" + button("Save"))
	m.said("Saved")
	assert.Contains(m.t, m.stored("tenants/cafe"), `"destinations":["86","44"]`)
	assert.Contains(m.t, m.stored("tenants/cafe"), `"rate":7`)
}

func (m *managing) undo() {
	m.Open("audit")
	m.See("//tr[td='tenant.update'][contains(., 'destinations')]")
	m.fits("audit")
	m.Click("//tr[td='tenant.update']//a")
	m.See("//section[contains(., 'Version 3')]//td[.='86, 44']")
	m.fits("history")
	m.agree("Undo", "Undo")
	m.said("Undone")
	assert.NotContains(m.t, m.stored("tenants/cafe"), "destinations")
}

func (m *managing) orderRoutes() {
	for _, route := range []struct{ name, field, value string }{{"cafes", "match.tenant", "cafe"}, {"britain", "match.prefix", "44"}} {
		m.Open("routes")
		m.Click("//a[.='New route']")
		m.Paste(named("name"), route.name)
		m.Paste(named(route.field), route.value)
		m.Fill(named("channels[0].name"), "spare")
		m.fits("new-route")
		m.agree("Review and save", "Save")
		m.said("Saved")
	}
	m.Open("routes")
	m.Click("//tbody/tr[2][@data-key='britain']" + button("Move up"))
	m.Click("//dialog" + button("Move"))
	m.See("//tbody[tr[1]/@data-key='britain'][tr[2]/@data-key='cafes']/tr[3][@data-key='main'][not(.//button)]")
	m.fits("routes")
	m.said("Done")
}

func (m *managing) addAPlan() {
	m.Open("plans")
	m.Click("//a[.='New plan']")
	m.Paste(named("name"), "twice")
	m.Paste(named("steps[0].wait"), "30s")
	m.Click(button("Add"))
	m.Fill(named("steps[1].medium"), "sms")
	m.fits("new-plan")
	m.agree("Review and save", "Save")
	m.said("Saved")
	m.Open("plans")
	m.See("//tr[@data-key='twice'][td='SMS (30s) → SMS']")
}

func (m *managing) correctABalanceWhoseAnswerIsLost() {
	m.Visit("tenants?name=cafe")
	browser.Evaluate[bool](m.Tab, `const real = fetch;
		fetch = (...call) => (call[0].includes('corrections') ? real(...call).then(() => { fetch = real; throw new Error('lost'); }) : real(...call)), true`)
	m.Paste(named("amount"), "5")
	m.Paste(named("note"), markup)
	m.agree("Correct", "Correct")
	m.said("did not answer")
	m.See("//strong[.='5.00 CNY']")
	m.agree("Correct", "Correct")
	m.said("nothing was added. The balance is 5.00 CNY")
	m.See("//tr[td='Correction'][contains(., '" + markup + "')]")
}

func (m *managing) revokeAKey() {
	m.Fill(named("scope"), "read")
	m.Fill(named("expires"), "2099-01-31")
	m.Click(button("Create a key"))
	m.Click(button("I have kept it"))
	m.said("Done")
	m.See("//tr[td='Read'][contains(., '2099-01-31 23:59:59')]")
	m.agree("Revoke", "Revoke")
	m.said("Done")
	assert.JSONEq(m.t, `{"items": []}`, m.stored("tenants/cafe/keys"))
}

func (m *managing) reviewASuccessor() {
	m.post("/v1/templates", `{"name": "parcel", "text": "Your parcel comes on Monday. Ask at {place}."}`)
	m.admin(http.MethodPost, "/admin/templates/review", `{"tenant": "shop", "name": "parcel", "approve": true}`)
	m.post("/v1/templates", `{"name": "parcel", "text": "Your parcel comes on Monday. Pay at {place}.", "types": {"place": "link"}}`)
	m.Open("approvals")
	m.See("//*[@class='difference'][.//del='Ask'][.//ins='Pay'][.//ins='one link']")
	m.fits("successor")
	m.Click(button("Approve"))
	m.said("Done")
	assert.NotContains(m.t, m.call("API", shopKey, http.MethodGet, "/v1/templates/parcel", ""), "Ask")
}

func (m *managing) deleteAndBringBack() {
	m.Visit("channels?name=spare")
	m.Click(button("Delete"))
	m.said("britain")

	m.admin(http.MethodDelete, "/admin/routes/cafes", "")
	m.Visit("tenants?name=cafe")
	m.Click(button("Delete"))
	m.See("//dialog//p[contains(., 'CNY')]")
	m.Click("//dialog" + button("Delete"))
	m.said("Deleted")
	m.Open("tenants")
	m.Click("//a[.='Deleted ones']")
	m.Click("//a[.='cafe']")
	m.agree("Undo", "Undo")
	m.See("//strong[.='5.00 CNY']")

	m.Visit("tenants?name=shop&tab=settings")
	m.See("//p[contains(., 'declared in the configuration file')]")
	m.fits("in-file")
	assert.Zero(m.t, m.Count("//main//button | //main//input"))
	assert.NotContains(m.t, m.Text(), shopKey)
}

func (m *managing) lookAsSupport() {
	m.Click(button("Sign out"))
	m.SignIn(supportToken)
	for _, view := range []struct{ fragment, shows string }{
		{"routes", "britain"}, {"tenants?name=cafe", "Closing balance"}, {"channels?name=spare", "second"},
		{"tenants?name=cafe&tab=settings", "10690003"}, {"channels?name=spare&tab=history", "Version 2"},
	} {
		m.Visit(view.fragment)
		m.See("//main[contains(., '" + view.shows + "')]")
		assert.Zero(m.t, m.Count("//main//button[not(ancestor::form[contains(@class, 'filters')])] | //a[@class='button']"), view.fragment)
	}
	m.Open("lists")
	m.Paste("//textarea", "+8613700137000")
	m.Click(button("Add"))
	m.See("//td[.='+8613700137000']")
	assert.Zero(m.t, m.Count(button("Remove")))
}

func TestOneOfManyTenantsIsFoundByAPartOfItsName(t *testing.T) {
	t.Parallel()
	many := "tenants:\n"
	for i := range 10_000 {
		many += fmt.Sprintf("- {name: t%04d, api_key: key-%[1]d}\n", i)
	}
	s := oneNode.start(t, "tenants:\n", many)
	s.Open("tenants")
	s.See("//span[.='10,002 in all']")
	s.Click("//a[.='Next →']")
	s.See("//tbody[count(tr)=50]/tr[1][@data-key='t0048']")
	s.Enter(named("q"), "9876")
	s.See("//tbody[count(tr)=1]/tr[@data-key='t9876']")

	s.Open("messages")
	s.Paste("//input[@name='tenant']", "9876")
	s.See("//form[datalist[count(option)=1]/option[@value='t9876']]")
	for _, page := range []string{"routing", "prices", "campaigns", "approvals", "lists", "held", "usage"} {
		s.Open(page)
		assert.Less(t, s.Count("//option"), 500, page)
	}
}
