package portal_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
)

func recipients(n int) []byte {
	file := []byte("phone,First Name\n")
	for i := range n {
		file = fmt.Appendf(file, "+86139%08d,Ann %d\n", i, i)
	}
	return file
}

// texts gives what the carrier has been sent, once there are n or more.
func (s *site) texts(n int) (texts []string) {
	s.t.Helper()
	for _, each := range s.carrier.ExpectTexts(s.t, n) {
		texts = append(texts, each.Body)
	}
	return texts
}

func TestACampaignGoesOnAfterItsTabHasClosed(t *testing.T) {
	s := start(t)
	s.topUp("10", "invoice-1")
	// The campaign is paused, so that no row can be submitted while the tab is open.
	s.post(shopKey, "/v1/campaigns", `{"id": "spring"}`)
	s.post(shopKey, "/v1/campaigns/spring/pause", "")
	s.post(shopKey, "/v1/opt-outs", `{"numbers": ["+8613900000001"]}`)

	require.True(t, t.Run("the first tab", func(t *testing.T) {
		b := s.signIn(t, shopKey)
		b.upload("spring.csv", fmt.Appendf(recipients(3), "%s,%s\n1.38E+10,Bob\n", phone, hostile))
		b.write("text", "Hello ")
		b.press("{First_Name}")
		b.press("More options")
		b.write("campaign", "spring ")
		b.press("Preview and price")
		b.seeFigure("Messages", "3")
		b.seeFigure("Price", "0.15 CNY")
		b.seeFigure("Your balance", "10.00 CNY")
		b.read("Hello " + hostile)
		b.read("Bad rows left out: 1. Opted out or blocked: 1.")
		b.See("//tr[td='6'][contains(., 'A spreadsheet has damaged the number.')]")
		assert.Zero(t, b.Count("//*[@id='injected']"))

		b.press("Send")
		yes := b.Aim("//dialog//button[@class='danger']")
		b.Tab.Click("//dialog//button[@class='danger']")
		b.Press(yes, 2)
		b.read("0 of 5 rows")
	}))
	require.Empty(t, s.carrier.Submits())
	s.post(shopKey, "/v1/campaigns/spring/resume", "")
	s.texts(3)

	b := s.signIn(t, shopKey)
	b.Open("uploads")
	b.Click("//a[.='spring.csv']")
	b.seeFigure("Delivered", "3")
	b.read("5 of 5 rows")
	assert.Contains(t, b.download("Download them all"), "damaged_number")
	assert.ElementsMatch(t, []string{"Hello Ann 0", "Hello Ann 2", "Hello " + hostile}, s.texts(3))
	b.Open("account")
	b.seeFigure("Balance", "9.85 CNY")

	other := s.signIn(t, bankKey)
	other.Open("uploads")
	other.read("You have uploaded no file.")
}

func TestACampaignStopsWithTheBalanceAndGoesOnAfterATopUp(t *testing.T) {
	s := start(t)
	s.topUp("0.10", "invoice-1")
	s.post(shopKey, "/v1/templates", `{"name": "offer", "class": "marketing", "text": "{first_name}: {discount} off"}`)
	s.review("templates", "offer", true, "")
	b := s.signIn(t, shopKey)
	b.read("Your balance is low.")
	b.upload("offer.csv", recipients(5))
	b.Fill("//select[@name='source']", "template")
	b.read("{first_name}: {discount} off")
	b.press("Preview and price")
	b.See("//form/p[contains(@class, 'bad')][contains(., 'discount')]")
	b.write("{discount}", "10%")
	b.press("Preview and price")
	b.read("Your balance is 0.15 CNY short.")

	b.Click("//a[.='Change the text or the options']")
	b.See("//input[@name='{discount}'][@value='10%']")
	b.write("{discount}", "20%")
	b.press("Preview and price")
	b.read("Ann 0: 20% off")
	b.press("Send")
	b.confirm()
	b.See("//*[@data-state='stopped']")
	b.read("Your balance is used up. Top it up")

	s.topUp("5", "invoice-2")
	b.press("Go on")
	b.seeFigure("Delivered", "5")
	assert.Len(t, s.texts(5), 5)

	b.upload("again.csv", recipients(5))
	b.write("text", "Hello")
	b.press("Preview and price")
	b.read("This very file has been sent before")
}

func TestACampaignIsPausedResumedAndCancelled(t *testing.T) {
	s := start(t)
	s.carrier.Down()
	b := s.signIn(t, bankKey)
	b.upload("rent.csv", recipients(2))
	b.write("text", "The rent is due")
	b.press("Preview and price")
	b.press("Send")
	b.confirm()
	b.seeFigure("Pending", "2")
	b.press("Pause")
	b.press("Resume")
	b.See("//*[@data-state='running']")
	b.press("Cancel")
	b.confirm()
	b.See("//*[@data-state='cancelled']")
	require.NoError(t, s.carrier.Up())
	b.seeFigure("Cancelled", "2")
	assert.Empty(t, s.carrier.Submits())
}

func TestAFileThatNeedsAChoiceAsksForIt(t *testing.T) {
	s := start(t)
	b := s.signIn(t, bankKey)
	saved, err := simplifiedchinese.GBK.NewEncoder().String("手机号,短信内容\n" + phone + ",张三，您好\n")
	require.NoError(t, err)
	b.upload("名单.csv", []byte(saved))
	b.read("Choose the encoding")
	b.Fill("//select[@name='encoding']", "gb18030")
	b.See("//th[.='短信内容']")
	b.Fill("//select[@name='source']", "column")
	b.read("The text is in the column")
	b.press("Preview and price")
	b.See("//section[h2='The first messages']//td[.='张三，您好']")

	b.choose("old.xls", []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
	b.read("save it as plain .xlsx or CSV")
	assert.Zero(t, b.Count("//form"))

	book := excelize.NewFile()
	for _, sheet := range []string{"Sheet1", "June"} {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(sheet, "A1", &[]string{"phone", "month"}))
		require.NoError(t, book.SetSheetRow(sheet, "A2", &[]string{phone, strings.ToUpper(sheet)}))
	}
	workbook, err := book.WriteToBuffer()
	require.NoError(t, err)
	b.upload("months.xlsx", workbook.Bytes())
	b.write("text", "It is {month}")
	b.Fill("//select[@name='sheet']", "June")
	b.See("//td[.='JUNE']")
	b.press("Preview and price")
	b.read("It is JUNE")
}
