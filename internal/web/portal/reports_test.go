package portal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATenantFollowsItsReportToAMessageAndErasesTheNumber(t *testing.T) {
	s := start(t)
	s.topUp("10", "invoice")
	s.send(bankKey, "from the bank")
	s.await("/v1/messages/"+s.send(shopKey, "from the shop"), `"status":"delivered"`)
	s.reply("10690001", "a private answer")
	b := s.signIn(t, shopKey)
	b.Visit("reports")
	b.seeFigure("Attempts", "1")
	b.seeFigure("Charged", "0.05")
	assert.NotRegexp(t, "Channel|Route|Cost|Margin|wholesaler", b.Value("//*[@id='reports']"))
	assert.Contains(t, b.download("Export CSV"), "460-00")
	b.Click("//td[@data-label='Delivered']/a")
	b.See("//tbody[count(tr)=1]//td[.='from the shop']")
	assert.Contains(t, b.download("Export CSV"), phone[1:])

	b.Visit("privacy")
	b.write("address", phone)
	b.press("Erase")
	b.confirm()
	b.See("//dt[.='Messages erased'][following-sibling::dd[1]='2']")
	for _, page := range []string{"messages", "replies"} {
		b.Visit(page)
		b.See("//*[@id='" + page + "']//tr[count(td[.='(erased)'])=2]")
	}
}
