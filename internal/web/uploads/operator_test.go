package uploads_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/uploads"
)

func TestAnOperatorsResumeGoesOnWithAStoppedUpload(t *testing.T) {
	atSite(t, "daily_quota: 30", func(t *testing.T, s site) {
		path := s.start(people(50, 0), greeting)
		stopped := s.after(time.Minute, path)
		require.Equal(t, uploads.Stopped, stopped.State)
		s.node.RestartWith(s.config(shop("daily_quota: 100")))
		require.Equal(t, uploads.Stopped, s.after(time.Minute, path).State)
		for range 2 {
			answer := s.node.Admin("POST", "/admin/campaigns/resume", fmt.Sprintf(`{"tenant": "shop", "id": %q}`, stopped.Campaign))
			require.Equal(t, http.StatusOK, answer.Status, "%s", answer.Body)
		}
		require.Equal(t, uploads.Sent, s.after(time.Minute, path).State)
		require.Len(t, s.arrived(), 50)
	})
}
