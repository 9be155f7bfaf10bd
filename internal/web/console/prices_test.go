package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

// choose gives the page's file field a file.
func (b *browser) choose(name, content string) {
	b.t.Helper()
	b.see("//input[@type='file']")
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{
		const field = document.querySelector('input[type=file]'), chosen = new DataTransfer();
		chosen.items.add(new File([%q], %q));
		field.files = chosen.files;
		field.dispatchEvent(new Event('change', {bubbles: true}));
	}`, content, name)))
}

func TestAPriceListIsPreviewedImportedAndWithdrawn(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		// The last node answers, which in a cluster is not the one that took the files.
		explain := "/admin/route?tenant=shop&to=%2B447700900123&node=" + s.nodes[len(s.nodes)-1].Env["NAME"]
		s.open("prices")
		s.choose("ranges.csv", "prefix,mccmnc,operator\n447700,23415,<b>Vodafone</b>\n")
		s.click("//button[.='Preview']")
		s.see("//td[.='+447700']")
		s.click("//button[.='Import']")
		s.see("//section[h2='Table of networks']//td[.='<b>Vodafone</b>']")

		s.fill("//select[@name='of']", "tenant/shop")
		s.see("//h2[.='Import: Tenant shop']")
		s.choose("march.csv", "MCC;MNC;Price\n234;15;1,234\n")
		s.click("//button[.='Preview']")
		s.see("//section//p[contains(., 'Choose the decimal mark')]")
		s.fill("//select[@name='decimal']", "comma")
		s.click("//button[.='Preview']")
		s.see("//tr[td='234-15 · <b>Vodafone</b>']/td[.='1.234']")
		assert.NotContains(t, s.admin(http.MethodGet, explain, ""), `"price"`)
		s.click("//button[.='Import']")
		s.see("//tr[td='march.csv']//*[.='in effect']")
		s.awaitAdmin(explain, `"price":1234000`)

		s.choose("april.csv", "MCC;MNC;Price\n262;1;0,5\n")
		s.click("//button[.='Preview']")
		s.click("//button[.='Import']")
		s.click("//dialog[contains(., 'Removed: 1.')]//button[.='Import']")
		s.awaitAdmin(explain, "no_price")
		s.see("//tr[td='march.csv']//*[.='replaced']")
		s.click("//tr[td='april.csv']//button[.='Withdraw']")
		s.click("//dialog//button[.='Withdraw']")
		s.awaitAdmin(explain, `"price":1234000`)
		assert.Equal(t, []int{1, 2, 1}, []int{s.audited("networks.import"), s.audited("prices.import"), s.audited("prices.withdraw")})

		s.reconfigure("role: operator", "role: viewer")
		s.see("//*[@id='prices'][.//td='march.csv'][not(.//input[@type='file'])][not(.//button[.='Withdraw'])]")
		s.click("//button[.='中文']")
		s.see("//tr[td='march.csv']//*[.='生效中']")
	})
}
