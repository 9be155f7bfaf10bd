package console_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestExplainGivesTheRefusalOrTheWait(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.admin(http.MethodPost, "/admin/lists/blocked/add?tenant=bank", phone)
		s.Visit("routing?to=%2B8613800138000&tenant=bank")
		s.See("//p[b='It would be refused as blocked.'][contains(., 'The number is on a block list.')]")
		s.a.Down()
		s.Fill("//select[@name='tenant']", "shop")
		s.See("//section[.//b='It would leave by the route main.']//tr[td='b']" + figures("Share now", "100%"))
		s.b.Down()
		s.See("//p[contains(b, 'and wait')][contains(., 'No account that may carry it is connected.')]")
	})
}

func TestCausesAreGivenInWordsInBothLanguages(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		tooFast, overLimit := uint32(0x58), uint32(0x0D)
		if len(s.nodes) > 1 {
			tooFast, overLimit = 8, 5
		}
		s.a.ExpectConnections(t, len(s.nodes))
		s.a.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: overLimit} })
		s.a.Unbind()
		s.See("//li[contains(b, 'a/main')][contains(., 'oo many connections')]")

		var tried atomic.Bool
		s.b.OnSubmit(func(testkit.Part) testkit.Outcome {
			if tried.Swap(true) {
				return testkit.Outcome{}
			}
			return testkit.Outcome{Status: tooFast}
		})
		s.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Delay: time.Second} })
		s.sendMany(1, "")
		s.Open("held")
		s.Click("//tr[contains(., 'No answer came in time.')]//a")
		s.See("//ol[li[b='Carrier refused'][contains(., 'It was sent too fast.')]][li[b='delivered']]")

		s.Click("//button[.='中文']")
		s.See("//ol/li[contains(., '发送速度过快')]")
		s.Open("held")
		s.See("//td[contains(., '等待应答超时')]")
		s.Open("actors")
		s.See("//td[contains(., '连接数过多')]")
	}, "retry_for: 1s", "retry_for: 1s, timeout: 200ms")
}

func TestApprovalsShowWhichVariablesMayHoldALink(t *testing.T) {
	t.Parallel()
	s := oneNode.start(t)
	s.post("/v1/templates", `{"name": "parcel", "text": "Parcel {number} is at {url}"}`)
	s.Open("approvals")
	s.See("//li[code='{url}'][contains(., 'may hold a link')]")
	s.See("//li[code='{number}'][contains(., 'no link')][not(contains(., 'may hold'))]")
}
