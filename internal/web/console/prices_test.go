package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

// choose gives the page's file field a file.
func (s *site) choose(name, content string) {
	s.t.Helper()
	s.See("//input[@type='file']")
	s.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{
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
		s.Open("prices")
		s.choose("ranges.csv", "prefix,mccmnc,operator\n447700,23415,<b>Vodafone</b>\n")
		s.Click("//button[.='Preview']")
		s.See("//td[.='+447700']")
		s.Click("//button[.='Import']")
		s.See("//section[h2='Table of networks']//td[.='<b>Vodafone</b>']")

		s.Fill("//select[@name='of']", "tenant/shop")
		s.See("//h2[.='Import: Tenant shop']")
		s.choose("march.csv", "MCC;MNC;Price\n234;15;1,234\n")
		s.Click("//button[.='Preview']")
		s.See("//section//p[contains(., 'Choose the decimal mark')]")
		s.Fill("//select[@name='decimal']", "comma")
		s.Click("//button[.='Preview']")
		s.See("//tr[td='234-15 · <b>Vodafone</b>']/td[.='1.234']")
		assert.NotContains(t, s.admin(http.MethodGet, explain, ""), `"price"`)
		s.Click("//button[.='Import']")
		s.See("//tr[td='march.csv']//*[.='in effect']")
		s.awaitAdmin(explain, `"price":1234000`)

		s.choose("april.csv", "MCC;MNC;Price\n262;1;0,5\n")
		s.Click("//button[.='Preview']")
		s.Click("//button[.='Import']")
		s.Click("//dialog[contains(., 'Removed: 1.')]//button[.='Import']")
		s.awaitAdmin(explain, "no_price")
		s.See("//tr[td='march.csv']//*[.='replaced']")
		s.Click("//tr[td='april.csv']//button[.='Withdraw']")
		s.Click("//dialog//button[.='Withdraw']")
		s.awaitAdmin(explain, `"price":1234000`)
		assert.Equal(t, []int{1, 2, 1}, []int{s.audited("networks.import"), s.audited("prices.import"), s.audited("prices.withdraw")})

		s.reconfigure("role: operator", "role: viewer")
		s.See("//*[@id='prices'][.//td='march.csv'][not(.//input[@type='file'])][not(.//button[.='Withdraw'])]")
		s.Click("//button[.='中文']")
		s.See("//tr[td='march.csv']//*[.='生效中']")
	})
}
