package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
	"github.com/shortwire-sms/shortwire/testkit"
)

// twoChannels let the shop choose, so that a test knows which channel has which message.
var twoChannels = []string{"sender: 10690001,", "sender: 10690001, channels: [a, b], prices: [{price: 0.05}],"}

// failOneSlice sends 30 messages by each channel to each of two networks. Those by a to China Unicom fail.
func (s *site) failOneSlice() {
	s.a.OnSubmit(func(p testkit.Part) testkit.Outcome {
		if strings.Contains(p.Recipient(), "18601") {
			return testkit.Outcome{Receipts: []testkit.Receipt{{Word: "UNDELIV"}}}
		}
		return testkit.Outcome{}
	})
	for _, channel := range []string{"a", "b"} {
		var numbers []string
		for i := range 30 {
			numbers = append(numbers, fmt.Sprintf(`"+8613800%06d", "+8618601%06[1]d"`, i))
		}
		s.post("/v1/messages", fmt.Sprintf(`{"to": [%s], "text": "hello", "channel": %q}`, strings.Join(numbers, ","), channel))
	}
	s.awaitAdmin("/admin/reports/delivery", `"delivered":90,"failed":30`)
}

func TestAReportLeadsFromAPoorRateToItsMessages(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t, twoChannels...)
	s.failOneSlice()
	s.Open("reports")
	browser.Evaluate[bool](s.Tab, `import(new URL('lib/text.js', document.querySelector('script').src)).then(({ percent, fraction }) => {
		document.body.dataset.written = [percent(0.9999), percent(1), fraction(-12345)].join(' ');
	}), true`)
	s.See("//body[@data-written='99.9% 100% -12,345']")
	s.Fill("//select[@name='period']", "week")
	s.See("//*[@class='row key']/span[1][not(contains(., ':'))]")
	s.See("//section[h2='Delivery rate'][.//strong='75%']//*[@class='dots good'][@d]")
	s.See("//tr" + figures("Channel", "a", "Network", "China Unicom (460-01)", "Attempts", "30", "Failed", "30", "Revenue CNY", "1.50"))
	s.Click("//th/a[.='Delivery rate']")
	s.See("//tbody[tr[1]/td/b='0%'][tr[2]/td/b='100%'][tr[5]/td/b='Total']")
	s.Click("//th/a[.='Delivery rate'][@data-order='ascending']")
	s.See("//tbody[tr[1]/td/b='100%'][tr[4]/td/b='0%'][tr[5]/td/b='Total']")
	s.Click("//*[contains(@class, 'pills')]/a[.='Channel']")
	s.See("//tr[td='China Unicom (460-01)'][td/b='50%']")
	_, csv := s.Saved(func() { s.Click("//button[.='Export CSV']") })
	assert.Contains(t, csv, "460-01,unicom,60,30,30")

	s.Click("//section[h2='Where the rate is worst']//tbody/tr[1]/td[1]/a[.='Channel a · Network China Unicom (460-01)']")
	s.See("//section[h2='Delivery rate'][.//strong='0%']")
	s.See("//select[@name='channel'][option[@selected]='a']")
	s.Click("//*[contains(@class, 'pills')]/a[.='Reason']")
	s.Click("//tr[td='The carrier reported that it was not delivered.']/td[@data-label='Failed']/a[.='30']")
	s.See("//*[@id='messages']//tbody[count(tr)=30][count(tr[td='a'][td='failed'][contains(., '+8618601')])=30]")
	// Searching again keeps what the link brought.
	s.Fill("//select[@name='channel']", "b")
	s.See("//*[@id='messages'][not(@aria-busy)]//p[.='No message matches.']")
	s.Fill("//select[@name='reason']", "")
	s.See("//form[not(.//select[@name='reason'])]")
	s.Fill("//select[@name='outcome']", "delivered")
	s.See("//tbody[count(tr)=30][count(tr[td='b'][contains(., '+8618601')])=30]")
	_, csv = s.Saved(func() { s.Click("//button[.='Export CSV']") })
	assert.Equal(t, 30, strings.Count(csv, "8618601"))
}

func TestSupportSeesARefusalAndAnOperatorErasesTheNumber(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.post("/v1/messages", `{"to": "`+phone+`", "text": "a private matter"}`)
	s.awaitAdmin("/admin/reports/delivery", `"delivered":1`)
	s.admin(http.MethodPost, "/admin/lists/blocked/add", phone)
	s.post("/v1/messages", `{"to": ["`+phone+`", "+8613900139000"], "text": "again", "partial": true}`)
	s.Open("messages")
	s.Enter("//input[@name='phone']", "+8613700137000")
	s.See("//section[h2='Refused'][contains(., 'no submission to this address is on record')]")
	s.Enter("//input[@name='phone']", phone)
	s.See("//section[h2='Refused']//tr[td='shop'][contains(., 'The number is on a block list.')]")

	s.Open("privacy")
	s.Paste("//input[@name='address']", " "+phone+" ")
	_, exported := s.Saved(func() { s.Click("//button[.='Export']") })
	assert.Contains(t, exported, "a private matter")
	s.Click("//button[.='Erase']")
	s.See("//dialog[.//h2='Erase " + phone + "?'][contains(., 'What stays')]")
	s.Click("//dialog//button[@class='danger']")
	s.See("//section[h2='Erasure']//dt[.='Messages erased'][following-sibling::dd[1]='1']")
	assert.Empty(t, s.Value("//input[@name='address']"))
	assert.Equal(t, "#privacy", browser.Evaluate[string](s.Tab, "location.search + location.hash"))

	s.Open("messages")
	s.Click("//tr[td[@data-label='To']='(erased)']//a")
	s.See("//section[.//*[@data-state='erased']][contains(., 'erased on request')]")
	assert.NotContains(t, s.Text(), phone[3:])
}
