package console_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

// later is the field that keeps messages waiting for the whole of a test.
func later() string {
	return fmt.Sprintf(`, "send_at": %q`, time.Now().Add(time.Hour).Format(time.RFC3339))
}

// figures is a condition on a row. columns are pairs of a heading and a value.
func figures(columns ...string) (condition string) {
	for i := 0; i < len(columns); i += 2 {
		condition += fmt.Sprintf("[td[@data-label='%s']='%s']", columns[i], columns[i+1])
	}
	return condition
}

func TestCampaignsAndUsageAddUp(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.sendMany(5, `, "campaign": "waiting"`+later())
		s.sendMany(3, `, "campaign": "done"`)
		s.sendMany(2, `, "campaign": "regretted"`)
		s.Open("campaigns")
		s.See("//tr[.//a='done'][.//*[@data-state='finished']]" + figures("Accepted", "3", "Delivered", "3"))
		s.Click("//tr[.//a='regretted']" + figures("Delivered", "2") + "//button[.='Pause']")
		s.See("//tr[.//a='regretted']//button[.='Resume']")
		for _, n := range s.nodes {
			s.awaitAdmin("/admin/route?to=%2B8613800138000&tenant=shop&campaign=regretted&node="+n.Name, "campaign_paused")
		}
		s.sendMany(6, `, "campaign": "regretted"`)
		s.Click("//tr[.//a='regretted']" + figures("Pending", "6", "Delivered", "2") + "//button[.='Cancel']")
		s.Click("//dialog//button[.='Cancel']")
		s.See("//tr[.//a='regretted'][contains(., '100%')]" + figures("Accepted", "8", "Pending", "0", "Delivered", "2", "Cancelled", "6"))
		s.See("//tbody/tr[1][.//a='waiting']")
		s.Fill("//select[@name='state']", "finished")
		s.See("//tbody[count(tr)=1]//a[.='done']")

		s.Visit("usage?by=channel")
		s.See("//tr[td='Total']" + figures("Accepted", "16", "Pending", "5", "Delivered", "5", "Cancelled", "6"))
		s.See("//tr[td[1]='a' or td[1]='b'][td[@data-label='Accepted']=td[@data-label='Delivered']]")
	})
}

func TestASearchGoesOnPastManyNewerMessages(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.sendMany(1, "")
	for range 6 {
		s.sendMany(10_000, later())
	}
	s.sendMany(1, "")
	s.sendMany(10_000, later())
	s.Open("messages")
	s.Do(chromedp.Evaluate[chromedp.Void](`window.shown = '';
		void new MutationObserver(() => { shown += document.body.textContent; }).observe(document.body, {childList: true, subtree: true})`))
	s.Fill("//select[@name='status']", "delivered")
	s.Enter("//input[@name='reference']", "")
	s.See("//section[not(.//button[.='Stop'])]//tbody[count(tr)=2]")
	assert.Regexp(t, `Still searching; back to \d{4}-`, browser.Evaluate[string](s.Tab, "shown"))
}

func TestAChangeOfAListSaysWhatChanged(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.admin(http.MethodPost, "/admin/lists/blocked/add", phone)
		s.Visit("lists?tenant=shop&number=%2B8613800138000")
		s.See("//p[.='" + phone + " is blocked for every tenant.']")
		s.Fill("//textarea", phone)
		s.Click("//button[.='Remove']")
		s.See("//p[.='Numbers changed: 0. Already so: 1. Still blocked by another list: 1.']")

		book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "numbers.xlsx")
		_, err := book.NewSheet("March")
		require.NoError(t, err)
		require.NoError(t, book.SetSheetCol("Sheet1", "A1", &[]string{"phone", "+8613700137001"}))
		require.NoError(t, book.SetSheetCol("March", "A1", &[]string{"phone", "+8613700137002"}))
		require.NoError(t, book.SaveAs(path))
		s.Do(chromedp.SetUploadFiles(browser.Find("//input[@name='file']"), []string{path}))
		s.Click("//button[.='Add']")
		s.Fill("//select[@name='sheet']", "March")
		s.Click("//button[.='Add']")
		s.See("//p[starts-with(., 'Numbers changed: 1.')]")
		assert.Contains(t, s.admin(http.MethodGet, "/admin/lists/blocked?tenant=shop", ""), "+8613700137002")
	})
}
