package portal_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
	"github.com/shortwire-sms/shortwire/testkit"
)

func longest(name string) string { return name + strings.Repeat("w", 64-len(name)) }

// storeFile uploads a file for the shop, takes it through some steps, and returns its page.
func (s *site) storeFile(name string, steps ...string) string {
	s.t.Helper()
	file := fmt.Sprintf("%s1.38E+10,Bob\n%s,%s\n", recipients(3), phone, hostile)
	id := decode[struct{ ID string }](s.t, s.post(shopKey, "/v1/uploads?name="+name, file)).ID
	for _, step := range steps {
		s.post(shopKey, "/v1/uploads/"+id+"/"+step, map[string]string{"preview": `{"text": "Hello {First_Name}, our spring sale begins on Monday."}`}[step])
		s.await("/v1/uploads/"+id, map[string]string{"preview": `"state":"previewed"`, "send": `"state":"sent"`}[step])
	}
	return "uploads?id=" + id
}

// fill gives the shop something on every page, and returns the pages by the names of their pictures.
func (s *site) fill() map[string]string {
	s.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusBadGateway} })
	s.topUp("1234.50", longest("invoice"))
	s.newKey(fmt.Sprintf(`{"name": %q, "expires_at": "2099-01-01T00:00:00Z"}`, longest("key")))
	id := s.send(shopKey, "您的包裹已到达，请及时领取。"+longest("link")+hostile)
	s.reply("10690001", "好的，谢谢\n"+hostile)
	s.post(shopKey, "/v1/opt-outs", `{"numbers": ["+8613700137000"]}`)
	s.post(shopKey, "/v1/signatures", `{"name": "商店"}`)
	s.review("signatures", "商店", false, "Show us the licence "+hostile)
	s.post(shopKey, "/v1/templates", fmt.Sprintf(`{"name": %q, "text": %q}`, longest("template"), hostile))
	s.post(shopKey, "/v1/templates", `{"name": "parcel", "text": "Collect your parcel at {place}"}`)
	s.review("templates", "parcel", true, "")
	s.post(shopKey, "/v1/templates", `{"name": "parcel", "text": "Fetch your parcel at {place} by {day}"}`)
	s.review("templates", "parcel", false, "Say who is writing")
	pages := map[string]string{
		"compose": s.storeFile(longest("file") + ".csv"), "preview": s.storeFile("may.csv", "preview"), "follow": s.storeFile("june.csv", "preview", "send"),
		"message": "messages?open=" + id, "slice": "messages?network=460-00&outcome=delivered&address=%2B8613800138000", "editor": "templates?edit=parcel", "operation": "reference?operation=send",
	}
	for page := range strings.FieldsSeq("account reports privacy replies uploads campaigns templates signatures optouts usage keys webhook reference") {
		pages[page] = page
	}
	s.await("/v1/webhook/failures", id)
	return pages
}

func TestEveryPageFitsALaptopAndAPhoneInBothLanguages(t *testing.T) {
	s := start(t)
	pages := s.fill()
	b := s.open(t)
	b.See("//input[@name='token']")
	b.SaveScreenshot("sign-in")
	b.SignIn(shopKey)
	for _, language := range []string{"en", "zh"} {
		browser.Evaluate[string](b.Tab, fmt.Sprintf("localStorage.language = %q", language))
		b.Do(chromedp.Reload())
		for _, width := range []int64{1280, 390} {
			b.Do(chromedp.EmulateViewport(width, 844))
			for name, page := range pages {
				b.Visit(page)
				name = fmt.Sprintf("%s-%d-%s", language, width, name)
				assert.Empty(t, b.Overflowing(), name)
				assert.NotRegexp(t, `undefined|NaN|\[object|Invalid Date`, b.Text(), name)
				assert.Zero(t, b.Count("//*[@id='injected'] | //*[@role='alert']/*"), name)
				b.SaveScreenshot(name)
			}
		}
	}
}
