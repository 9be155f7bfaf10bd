package admin_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestTheStatementHasAMessageThatWaitedLongerThanItsClassWould(t *testing.T) {
	const brief = "messages: {max_schedule: 1m}\nclasses: {transactional: {validity: 10m}, marketing: {validity: 10m}}\n"
	storyWith(t, tokens+business+brief, func(t *testing.T, w *world) {
		w.send("shop", draft{To: phone, Text: "of the day before"})
		testkit.Advance(23*time.Hour + 30*time.Minute)
		w.do("POST /admin/channels/a/pause", "")
		w.do("POST /admin/channels/b/pause", "")
		w.tenant("shop", "POST /v1/messages", `{"to": "13800138000", "text": "patient", "valid_for": 7200}`)
		testkit.Advance(31 * time.Minute)
		w.do("POST /admin/channels/b/resume", "")
		w.send("shop", draft{To: phone, Text: "prompt"})
		assert.Equal(t, []string{"b 0.02", "b 0.02"}, w.export("/admin/statement?first_day=2000-01-02", "channel", "cost"))
	})
}

func TestAStatementOfMessagesThatAreNoLongerKeptIsRefused(t *testing.T) {
	storyWith(t, tokens+business+"store: {retention: 24h}\n", func(t *testing.T, w *world) {
		w.send("shop", draft{To: phone, Text: "old"})
		testkit.Advance(25 * time.Hour)
		w.send("shop", draft{To: phone, Text: "new"})
		detail := refused(t, w.as("viewer", "GET /admin/statement", ""), http.StatusConflict, "not_kept")
		assert.Contains(t, detail, "2000-01-01")
		assert.Len(t, w.export("/admin/statement?first_day=2000-01-02", "cost"), 1)
		assert.Empty(t, w.export("/admin/statement?tenant=bank", "cost"))
	})
}
