package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func neverAnswered() testkit.Response { return testkit.Response{Silent: true} }

// refusedLogins cuts the link after some time, and returns when the first logins came, counted from the cut.
func (w *world) refusedLogins(boundFor time.Duration, n int) (after []time.Duration) {
	testkit.Advance(boundFor)
	w.smsc.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: 0x0D} })
	before, cut := len(w.smsc.Logins()), time.Now()
	w.smsc.Cut()
	testkit.Eventually(w.t, time.Hour, "logins", func() bool { return len(w.smsc.Logins()) >= before+n })
	for _, login := range w.smsc.Logins()[before : before+n] {
		after = append(after, login.Time.Sub(cut))
	}
	return after
}

func TestBackoffSettingsPaceLogins(t *testing.T) {
	t.Parallel()
	nthLogin := func(boundFor time.Duration, n int) func(*world) time.Duration {
		return func(w *world) time.Duration { return w.refusedLogins(boundFor, n)[n-1] }
	}
	givesBetween(t, setup{}, onChannel("backoff: {initial: 20s}"), nthLogin(time.Minute, 2), 10*time.Second, 31*time.Second)
	givesBetween(t, setup{}, onChannel("backoff: {max: 500ms}"), nthLogin(time.Minute, 21), 4*time.Second, 11*time.Second)
	givesBetween(t, setup{}, onChannel("backoff: {stable_after: 2m}"), nthLogin(time.Minute, 1), 400*time.Millisecond, 8*time.Second)
	givesBetween(t, setup{}, onChannel("backoff: {first_login: 40s}"), func(w *world) time.Duration {
		w.Reload(strings.Replace(w.yaml(), "accounts: [", "accounts: [{name: new, login: unknown}, ", 1))
		testkit.Advance(2 * time.Minute)
		tries := slices.DeleteFunc(w.smsc.Logins(), func(l testkit.Login) bool { return l.Name != "unknown" })
		return tries[1].Time.Sub(tries[0].Time)
	}, 20*time.Second, 61*time.Second)
	gives(t, setup{}, onChannel("backoff: {alert_after: 3}"), func(w *world) float64 {
		w.refusedLogins(time.Minute, 4)
		return w.metric("reconnect_exhausted_total", `channel="a"`)
	}, 1)
	givesBetween(t, setup{account: "connections: 5"}, onChannel("login_rate: 1"), nthLogin(time.Minute, 5), 3*time.Second, 6*time.Second)
	gives(t, setup{}, onChannel("expected_lifetime: 2h"), func(w *world) float64 {
		return w.metric("session_expected_lifetime_seconds", `channel="a"`)
	}, 7200)
}

func TestTimeoutSettingsBoundTheWaitForAPeer(t *testing.T) {
	t.Parallel()
	about := func(without setup, s setting, observe func(*world) time.Duration, want time.Duration) {
		givesBetween(t, without, s, observe, want-100*time.Millisecond, want+time.Second)
	}
	about(setup{}, onChannel("login_timeout: 3s"), func(w *world) time.Duration {
		testkit.Advance(time.Minute)
		w.smsc.OnLogin(func(testkit.Login) testkit.Response { return neverAnswered() })
		w.smsc.Cut()
		return timeUntil(func() bool { return strings.Contains(w.Log(), "login_timeout") })
	}, 3*time.Second)
	about(setup{}, onListener("login_timeout: 3s"), func(w *world) time.Duration {
		silent := w.bind(shop, noLogin)
		return timeUntil(func() bool { return !silent.Connected() })
	}, 3*time.Second)
	about(setup{}, onChannel("response_timeout: 7s"), func(w *world) time.Duration {
		w.smsc.OnSubmit(always(testkit.Outcome{Silent: true}))
		w.send("hello")
		return timeUntil(func() bool { return w.metric("submit_results_total", `channel="a"`) > 0 })
	}, 7*time.Second)
	about(setup{}, onChannel("logout_timeout: 2s"), func(w *world) time.Duration {
		w.net.Stall(carrierAddress(0))
		defer w.net.Heal(carrierAddress(0))
		require.Less(w.t, w.Admin(http.MethodPost, "/admin/sessions/restart", `{"path": "a/main/1"}`).Status, 300)
		testkit.Advance(10 * time.Millisecond)
		return timeUntil(func() bool { return w.metric("sessions", `channel="a"`, `state="logging_out"`) == 0 })
	}, 2*time.Second)
	about(setup{out: "sgip"}, onChannel("idle_timeout: 20s"), func(w *world) time.Duration {
		return time.Second + timeUntil(func() bool { return w.smsc.Counts().Logouts > 0 })
	}, 15*time.Second)
}

func TestKeepaliveSettingsDecideWhenALinkIsProbedAndDead(t *testing.T) {
	t.Parallel()
	firstProbeAfter := func(messages int) func(*world) time.Duration {
		return func(w *world) time.Duration {
			w.allDelivered(w.sendMany(messages, "transactional")...)
			return 2*time.Second + timeUntil(func() bool { return w.smsc.Counts().Probes > 0 })
		}
	}
	givesBetween(t, setup{}, onChannel("keepalive: {interval: 10s}"), firstProbeAfter(1), 8*time.Second, 11*time.Second)
	givesBetween(t, setup{}, onListener("keepalive: {interval: 10s}"), func(w *world) time.Duration {
		tenant := w.bind(shop)
		return timeUntil(func() bool { return tenant.Counts().Probes > 0 })
	}, 8*time.Second, 11*time.Second)
	givesBetween(t, setup{}, onChannel("keepalive: {busy_rate: 1}"), firstProbeAfter(30), 12*time.Second, 17*time.Second)
	givesBetween(t, setup{channel: "keepalive: {busy_rate: 1}"}, onAccount("keepalive: {busy_interval: 6s}"), firstProbeAfter(30), 4*time.Second, 8*time.Second)

	deadAfter := func(w *world) time.Duration {
		w.smsc.OnProbe(neverAnswered)
		timeUntil(func() bool { return w.smsc.Counts().Probes > 0 })
		return timeUntil(func() bool { return len(w.smsc.Logins()) > 1 })
	}
	givesBetween(t, setup{}, onChannel("keepalive: {timeout: 3s}"), deadAfter, 5*time.Second, 7*time.Second)
	givesBetween(t, setup{}, onChannel("keepalive: {misses: 4}"), deadAfter, 39*time.Second, 41*time.Second)
}

func TestBreakerSettingsDecideWhenAnAccountRests(t *testing.T) {
	t.Parallel()
	const systemError = 0x08
	// opens sends messages a second apart, of which every nth meets one system error.
	opens := func(messages, nth int) func(*world) bool {
		return func(w *world) bool {
			for i := 1; i <= messages; i++ {
				if i%nth == 0 {
					w.script(testkit.Outcome{Status: systemError})
				}
				w.send("hello")
				testkit.Advance(time.Second)
			}
			return w.metric("breaker_openings_total") > 0
		}
	}
	gives(t, setup{channel: "breaker: {error_percent: 5}"}, onAccount("breaker: {min_errors: 2}"), opens(4, 2), true)
	gives(t, setup{channel: "breaker: {min_errors: 2}"}, onAccount("breaker: {error_percent: 5}"), opens(8, 4), true)
	gives(t, setup{channel: "breaker: {min_errors: 2, error_percent: 1}"}, onAccount("breaker: {period: 1m}"), opens(30, 15), true)
	givesBetween(t, setup{channel: "breaker: {min_errors: 1}"}, onAccount("breaker: {pause: 40s}"), func(w *world) time.Duration {
		w.script(testkit.Outcome{Status: systemError})
		w.send("hello")
		return timeUntil(func() bool { return len(w.smsc.Submits()) > 1 })
	}, 39*time.Second, 42*time.Second)
}

func TestQuerySettingsDecideWhatFollowsALostLink(t *testing.T) {
	t.Parallel()
	loseLink := func(w *world, wait time.Duration) testkit.CarrierCounts {
		w.smsc.OnSubmit(always(noReceipt))
		w.sendMany(20, "transactional")
		testkit.Advance(15 * time.Second)
		w.smsc.Cut()
		testkit.Advance(wait)
		return w.smsc.Counts()
	}
	queries := func(w *world) int { return int(loseLink(w, 5*time.Second).Queries) }
	givesBetween(t, setup{}, onChannel("query: {rate: 1}"), queries, 3, 6)
	gives(t, setup{}, onChannel("query: {rate: 0}"), queries, 0)
	gives(t, setup{}, onChannel("query: {resend: true}"), func(w *world) int64 {
		const noSuchID = 0x0C
		w.smsc.OnQuery(func(string) testkit.QueryOutcome {
			return testkit.QueryOutcome{Response: testkit.Response{Status: noSuchID}}
		})
		return loseLink(w, time.Minute).Submits
	}, 40)
}

func TestSettingsOfWhatAConnectionCarries(t *testing.T) {
	t.Parallel()
	gives(t, setup{account: "connections: 3"}, onAccount("receivers: 1"), func(w *world) [2]int {
		modes := map[protocol.Mode]int{}
		for _, login := range w.smsc.Logins() {
			modes[login.Mode]++
		}
		return [2]int{modes[protocol.Transmitter], modes[protocol.Receiver]}
	}, [2]int{2, 1})
	gives(t, setup{}, onChannel("window: 3"), submitsAfter(draft{To: phones(0, 9), Text: "hello"}, time.Second, testkit.Outcome{Delay: 5 * time.Second}), 3)
	gives(t, setup{}, onListener("window: 3"), func(w *world) int {
		tenant := w.bind(shop)
		tenant.OnDelivery(func(*protocol.PDU) testkit.Response { return testkit.Response{Delay: 5 * time.Second} })
		for range 9 {
			w.reply(shop.sender, "hello")
		}
		testkit.Advance(2 * time.Second)
		return len(tenant.ReplyParts())
	}, 3)
	gives(t, setup{}, onChannel("results: {0x45: success}"), func(w *world) string {
		w.script(testkit.Outcome{Status: 0x45})
		id := w.send("hello")
		testkit.Advance(time.Second)
		return w.record(id).Status
	}, "sent")
	gives(t, setup{}, onChannel("message_ids: {exact: true}"), func(w *world) string {
		w.script(testkit.Outcome{ID: "00AB", Receipts: []testkit.Receipt{{ID: "ab"}}})
		id := w.send("hello")
		testkit.Advance(time.Second)
		return w.record(id).Status
	}, "sent")
}
