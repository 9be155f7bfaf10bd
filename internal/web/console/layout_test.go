package console_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of every page")

// overflowing lists what reaches past the window's edge or its own box.
const overflowing = `[...document.querySelectorAll('body, body *')].filter((element) =>
	element.checkVisibility() && !element.matches('svg *, input, select, textarea, progress') && (
		element.getBoundingClientRect().right > document.documentElement.clientWidth + 1 ||
		element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1)
).slice(0, 5).map((element) => element.tagName + '.' + element.className + ' ' + element.textContent.slice(0, 40))`

func longest(name string) string { return name + strings.Repeat("w", 64-len(name)) }

func TestEveryPageFitsALaptopAndAPhone(t *testing.T) {
	t.Parallel()
	tenant, channel, account, label := longest("shop"), longest("channel"), longest("main"), longest("label")
	s := oneNode.start(t, "name: shop", "name: "+tenant, "name: b,", "name: "+channel+",", "name: main", "name: "+account)
	s.refuseWebhooks()
	s.admin(http.MethodPost, "/admin/trace", fmt.Sprintf(`{"channel": %q, "account": %q, "seconds": 600}`, channel, account))
	s.admin(http.MethodPut, "/admin/routes/"+account+"/weights/a", `{"weight": 0}`)
	s.admin(http.MethodPost, "/admin/lists/blocked/add?tenant="+tenant, "+8613700137000")
	s.applyFor(longest("template"))
	s.post("/v1/campaigns", fmt.Sprintf(`{"id": %q, "name": %[1]q}`, label))
	s.sendMany(2, fmt.Sprintf(`, "campaign": %q, "label": %[1]q, "reference": %[1]q`, label))
	s.sendMany(1, fmt.Sprintf(`, "campaign": %q`, label)+later())
	s.a.Down()
	s.awaitAdmin("/admin/overview", "events_set_aside")
	id := regexp.MustCompile(`"message":"(\w+)"`).FindStringSubmatch(s.admin(http.MethodGet, "/admin/events?tenant="+tenant, ""))[1]
	pages := []string{
		"overview", "actors", "routes?to=%2B8613800138000&tenant=" + tenant, "messages?open=" + id, "campaigns", "approvals",
		"lists?tenant=" + tenant, "prices", "prices?of=tenant/" + tenant, "held", "usage", "trace?account=" + channel + "/" + account, "audit",
	}
	for _, language := range []string{"en", "zh"} {
		evaluate[string](s.browser, fmt.Sprintf("localStorage.language = %q", language))
		s.do(chromedp.Reload())
		for _, width := range []int64{1280, 390} {
			s.do(chromedp.EmulateViewport(width, 844))
			for _, page := range pages {
				s.visit(page)
				name := fmt.Sprintf("%s-%d-%s", language, width, strings.Split(page, "?")[0])
				assert.Empty(t, evaluate[[]string](s.browser, overflowing), name)
				s.photograph(name)
			}
		}
		assert.Less(t, evaluate[int](s.browser, "document.querySelector('nav').offsetHeight"), 844/10)
	}
	s.click("//nav/button[@aria-expanded='false']")
	s.open("usage")
	s.see("//nav/button[@aria-expanded='false']")
}

func (b *browser) photograph(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}
