package timing

import (
	"fmt"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

// timeConsole opens each page of the console's menu in Chromium.
func (s *site) timeConsole(size int) {
	tab := browser.New(s, "http://"+s.admin+"/")
	tab.Do(chromedp.Navigate(tab.Origin))
	s.timePages(tab, "console", size)
}

// timePortal does the same as the tenant shop.
func (s *site) timePortal(size int) {
	tab := browser.New(s, "http://"+s.api+"/")
	tab.Do(chromedp.Navigate(tab.Origin + "portal/"))
	tab.SignIn(apiKey)
	s.timePages(tab, "portal", size)
}

// timePages times each page until its answers are drawn and laid out. The CPU leaves out the browser's.
func (s *site) timePages(tab *browser.Tab, name string, size int) {
	tab.See("//main//h1")
	pages := browser.Evaluate[[]string](tab, "[...document.querySelectorAll('nav > a')].map((link) => link.hash.slice(1))")
	require.NotEmpty(s, pages)
	for _, page := range append(pages[1:], pages[0]) { // The first is open already.
		s.time("page-"+page+"/"+name, size, func() {
			browser.Evaluate[string](tab, fmt.Sprintf("location.hash = %q", page))
			s.await(page, func() bool {
				return browser.Evaluate[bool](tab, fmt.Sprintf("document.querySelector('#%s:not([aria-busy]), .stale')?.offsetHeight > 0", page))
			})
		})
		require.Zero(s, tab.Count("//*[contains(@class, 'stale')]"), tab.Text())
	}
	tab.Do(chromedp.Navigate("about:blank")) // An open page would go on asking.
}
