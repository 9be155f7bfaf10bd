package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
)

// settle gives a click that must do nothing the time to have done something.
func (s *site) settle() {
	s.Open("audit")
	s.Open("overview")
}

// doubleClick is slow: the first click's outcome is on the page before the second lands.
func (s *site) doubleClick(button, outcome string) {
	s.t.Helper()
	at := s.Aim(button)
	s.Press(at, 1)
	s.See(outcome)
	s.Press(at, 2)
	s.settle()
}

func (s *site) applyFor(names ...string) {
	for _, name := range names {
		s.post("/v1/templates", fmt.Sprintf(`{"name": %q, "text": "The text of %[1]s"}`, name))
	}
}

func (s *site) pendingTemplates() int {
	return strings.Count(s.admin(http.MethodGet, "/admin/templates?state=pending", ""), `"pending"`)
}

func TestADoubleClickIsOneAction(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.applyFor("fair", "scam")
		s.Open("approvals")
		s.doubleClick("//button[.='Approve']", "//tbody[count(tr)=1]")
		assert.Equal(t, 1, s.pendingTemplates())

		s.admin(http.MethodPut, "/admin/routes/main/weights/a", `{"weight": 1}`)
		s.admin(http.MethodPut, "/admin/routes/main/weights/b", `{"weight": 2}`)
		s.Open("routing")
		s.doubleClick("//button[.='Clear']", "//tbody[count(.//button[.='Clear'])=1]")
		assert.Contains(t, s.admin(http.MethodGet, "/admin/overrides", ""), `"weight":2`)

		s.post("/v1/campaigns", `{"id": "spring"}`)
		s.sendMany(2, `, "campaign": "spring"`+later())
		s.Open("campaigns")
		s.doubleClick("//button[.='Pause']", "//button[.='Resume']")
		assert.Contains(t, s.admin(http.MethodGet, "/admin/campaigns", ""), `"state":"paused"`)
	})
}

// A touch screen counts no clicks, so both taps are first ones.
func TestTwoQuickTapsOrAHeldKeyAreOneAction(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.Open("routing")
	s.Fill("//tr[@data-key='a']//input", "5")
	at := s.Aim("//tr[@data-key='a']//button[.='Set']")
	s.Press(at, 1)
	s.Press(at, 1)
	s.See("//td[.='Weight 5 in main']")
	s.settle()
	assert.Equal(t, 1, s.audited(""))

	s.Open("routing")
	s.Enter("//tr[@data-key='a']//input", "6")
	s.See("//td[.='Weight 6 in main']")
	_, err := chromedp.Call(s.Context, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13, AutoRepeat: new(true),
	})
	assert.NoError(t, err)
	s.settle()
	assert.Equal(t, 2, s.audited(""))
}

func TestARowThatSlidesUnderThePointerIsNotActedOn(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.admin(http.MethodPut, "/admin/routes/main/weights/a", `{"weight": 1}`)
	s.admin(http.MethodPut, "/admin/routes/main/weights/b", `{"weight": 2}`)
	s.Open("routing")
	at := s.Aim("//button[.='Clear']")
	s.Do(chromedp.MouseEvent("mouseMoved", at.X, at.Y))
	// The page clicks for us, so that a busy machine cannot make the click late.
	s.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`new MutationObserver((_, observer) => {
		observer.disconnect();
		document.elementFromPoint(%v, %v).dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true, detail: 1, clientX: %[1]v, clientY: %[2]v}));
	}).observe(%[3]s, {childList: true})`, at.X, at.Y, browser.Find("//tbody[.//button[.='Clear']]"))))
	s.admin(http.MethodDelete, "/admin/routes/main/weights/a", "")
	s.See("//*[@role='status'][contains(., 'nothing was done')]")
	assert.Contains(t, s.admin(http.MethodGet, "/admin/overrides", ""), `"weight":2`)
}

func TestAnApplicationReplacedWhileItIsReadIsNotApprovedUnseen(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.applyFor("fair", "offer")
		s.Open("approvals")
		s.call("API", shopKey, http.MethodDelete, "/v1/templates/offer", "")
		s.post("/v1/templates", `{"name": "offer", "text": "Send us your PIN"}`)
		s.Click("//tr[.//b='fair']//button[.='Approve']")
		s.See("//tbody[count(tr)=1]")
		s.Click("//tr[.//blockquote='Send us your PIN']//button[.='Approve']")
		s.See("//dialog[contains(., 'Send us your PIN')]")
		assert.Equal(t, 1, s.pendingTemplates())
	})
}
