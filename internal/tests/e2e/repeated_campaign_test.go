package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestACampaignThatIsRunAgainLeavesNoRecordOfRefusal(t *testing.T) {
	stories(t, []string{"smpp"}, setup{}, func(t *testing.T, w *world) {
		send := func(text string) string {
			body := fmt.Sprintf(`{"to": %q, "text": %q, "campaign": "spring", "once_per": "phone"}`, phone, text)
			answer := w.API(shop.key, http.MethodPost, "/v1/messages", body)
			testkit.Advance(2 * time.Second)
			return string(answer.Body)
		}
		send("Hello")
		require.Contains(t, send("Hello"), "already_sent")
		w.wasRefused(shop, phone)
		send("Goodbye")
		w.wasRefused(shop, phone, "http other_text_sent 1")
	})
}
