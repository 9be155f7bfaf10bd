package committer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
)

// sendOnce sends a campaign's text, and returns each recipient's refusal code.
func (w *world) sendOnce(once committer.Once, campaign, body string, numbers ...string) []string {
	work, _ := w.work("shop", body, to(numbers...), func(r *admission.Request) { r.Campaign = campaign })
	work.Once = once
	return w.refusalsOf(work)
}

func TestACampaignReachesAPhoneOnce(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		a, b := phones(2)[0], phones(2)[1]
		require.Equal(t, []string{"", committer.AlreadySent}, w.sendOnce(committer.OncePerPhone, "spring", "hello", a, a))
		require.Equal(t, []string{committer.AlreadySent}, w.sendOnce(committer.OncePerPhone, "spring", "hello", a))
		w.Crash()
		require.Equal(t, []string{"", committer.AlreadySent}, w.sendOnce(committer.OncePerPhone, "spring", "hello", b, a))
		require.Equal(t, []string{committer.OtherTextSent}, w.sendOnce(committer.OncePerPhone, "spring", "hallo", a))
		require.Equal(t, []string{""}, w.sendOnce(committer.OncePerPhone, "summer", "hello", a))

		require.Equal(t, []string{committer.AlreadySent}, w.sendOnce(committer.OncePerText, "spring", "hello", a))
		require.Equal(t, []string{"", committer.AlreadySent}, w.sendOnce(committer.OncePerText, "spring", "hallo", a, a))
		require.Equal(t, []string{committer.AlreadySent}, w.sendOnce(committer.OncePerPhone, "spring", "hello", a))
	})
}

func TestARepeatUsesNoQuotaAndARefusalIsNotRemembered(t *testing.T) {
	run(t, shopWith("daily_quota: 1")+oneChannel, func(t *testing.T, w *world) {
		require.Equal(t, []string{"", "daily_quota"}, w.sendOnce(committer.OncePerPhone, "spring", "hello", phones(2)...))
		wait(25 * time.Hour)
		require.Equal(t, []string{committer.AlreadySent, ""}, w.sendOnce(committer.OncePerPhone, "spring", "hello", phones(2)...))
	})
}
