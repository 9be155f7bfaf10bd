package uploads_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAFileIsPreviewedThenSentOnceAndDeleted(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		const file = "phone,name\n13800138000,Ann\n13800138001,\n+86 138 0013 8000,Ann\n13800138002,Bo\n"
		path := s.upload(file)
		s.refused(409, "not_previewed", "POST", path+"/send", "")
		s.preview(path, `{"text": "An earlier {name}", "allow_empty": true}`)
		preview := s.preview(path, greeting).Preview
		require.Equal(t, mailing.Tally{Rows: 4, Messages: 2, Parts: 2, Repeated: 1, Bad: 1}, preview.Tally)
		require.Equal(t, []string{"0.1", "Hi Ann", "+8613800138002"}, []string{preview.Price, preview.Samples[0].Text, preview.Samples[1].To})
		skipped := []mailing.Skipped{{Line: 3, To: "13800138001", Code: "bad_row", Detail: `name is empty; "allow_empty" sends such rows`}}
		require.Equal(t, skipped, s.skipped(path, 10))
		s.refused(409, "stale_preview", "POST", path+"/send", `{"version": 1}`)
		require.Empty(t, s.arrived())

		for range 3 {
			require.Equal(t, preview.Campaign, answer[uploads.Upload](s, http.StatusAccepted, "POST", path+"/send", `{"version": 2}`).Campaign)
		}
		require.ElementsMatch(t, []string{"8613800138000 Hi Ann", "8613800138002 Hi Bo"}, s.arrived())
		sent := s.send(path)
		require.Equal(t, uploads.Sent, sent.State)
		require.Equal(t, preview.Tally, *sent.Progress)
		require.Equal(t, skipped, s.skipped(path, 10))
		require.EqualValues(t, 2, s.campaign(path, "").Totals.Delivered)
		s.refused(409, "already_sending", "POST", path+"/preview", greeting)
		s.refused(409, "already_sending", "GET", path+"/table", "")

		require.Equal(t, sent.Campaign, s.get(s.upload(file)).SentBefore)
		corrected := s.start("phone,name\n13800138000,Ann\n13800138001,Cy\n", fmt.Sprintf(`{"text": "Hi {name}", "campaign": " %s "}`, sent.Campaign))
		require.Len(t, s.arrived(), 3)
		require.Equal(t, mailing.Tally{Rows: 2, Messages: 1, Parts: 1, AlreadySent: 1}, *s.get(corrected).Progress)
	})
}

func TestARunGoesOnAfterRestartsAndPowerCutsAndCountsEachRowOnce(t *testing.T) {
	atSite(t, "rate: 100", func(t *testing.T, s site) {
		s.carrier.Down() // A power cut may repeat what a carrier has in flight, which is not the subject here.
		path := s.upload(people(900, 9))
		s.preview(path, greeting)
		s.node.Restart()
		s.send(path)
		for _, interrupt := range []func(){s.node.CutPower, s.node.Restart, s.node.CutPower} {
			under := s.after(1700*time.Millisecond, path)
			require.Equal(t, uploads.Sending, under.State)
			require.Greater(t, s.campaign(path, "").Totals.Accepted, int64(under.Progress.Messages), "some rows are past the stored progress")
			require.Len(t, s.skipped(path, 7), 100)
			interrupt()
		}
		sent := s.after(time.Minute, path)
		require.Equal(t, uploads.Sent, sent.State)
		require.Equal(t, mailing.Tally{Rows: 900, Messages: 800, Parts: 800, Bad: 100}, *sent.Progress)
		require.Len(t, s.skipped(path, 7), 100)
		require.NoError(t, s.carrier.Up())
		testkit.Advance(5 * time.Minute)
		require.Len(t, s.arrived(), 800)
	})
}

func TestARunOutlastsAFailingStore(t *testing.T) {
	atSite(t, "rate: 100", func(t *testing.T, s site) {
		s.carrier.Down()
		path := s.start(people(400, 0), greeting)
		testkit.Advance(1500 * time.Millisecond)
		s.node.Faults.Fail(errors.New("the disk has gone"))
		require.Equal(t, uploads.Sending, s.after(20*time.Second, path).State)
		s.node.Faults.Fail(nil)
		require.Equal(t, mailing.Tally{Rows: 400, Messages: 400, Parts: 400}, *s.after(time.Minute, path).Progress)
		require.EqualValues(t, 400, s.campaign(path, "").Totals.Accepted)
	})
}

func TestAQuotaStopsARunThatGoesOnOnlyWhenAsked(t *testing.T) {
	atSite(t, "daily_quota: 700", func(t *testing.T, s site) {
		path := s.start(people(2000, 10), greeting)
		for day, goOn := range []func(){func() { s.send(path) }, func() { s.campaign(path, "/resume") }} {
			stopped := s.after(time.Minute, path)
			require.Equal(t, []any{uploads.Stopped, "daily_quota", 700 * (day + 1)}, []any{stopped.State, stopped.Problem.Code, stopped.Progress.Messages})
			require.Len(t, s.skipped(path, 1000), 200)
			campaign := s.campaign(path, "")
			require.Equal(t, []any{catalog.Running, int64(0)}, []any{campaign.State, campaign.Totals.Pending})
			require.Contains(t, string(s.node.Admin("GET", "/admin/campaigns", "").Body), `"state":"running"`, "in the list of every tenant's")
			s.node.Reload(s.config(shop(fmt.Sprint("daily_quota: ", 700*(day+2)))))
			require.Equal(t, uploads.Stopped, s.after(time.Minute, path).State)
			goOn()
		}
		require.Len(t, s.arrived(), 1800)
		require.Equal(t, mailing.Tally{Rows: 2000, Messages: 1800, Parts: 1800, Bad: 200}, *s.get(path).Progress)
		require.Equal(t, catalog.Finished, s.campaign(path, "").State)
		require.Len(t, s.skipped(path, 1000), 200)
	})
}

func TestAnEmptyBalanceStopsARunUntilATopUp(t *testing.T) {
	atSite(t, "prepaid: true", func(t *testing.T, s site) {
		path := s.start(people(30, 0), greeting)
		for paid := 0; paid < 30; paid += 15 {
			stopped := s.after(time.Minute, path)
			require.Equal(t, []any{uploads.Stopped, "insufficient_balance", paid}, []any{stopped.State, stopped.Problem.Code, stopped.Progress.Messages})
			topUp := s.node.Admin("POST", "/admin/tenants/shop/top-ups", fmt.Sprintf(`{"amount": "0.75", "reference": "invoice-%d"}`, paid))
			require.Less(t, topUp.Status, 300, "%s", topUp.Body)
			s.send(path)
		}
		require.Len(t, s.arrived(), 30)
		require.Equal(t, mailing.Tally{Rows: 30, Messages: 30, Parts: 30}, *s.get(path).Progress)
	})
}

func TestPauseResumeCancelAndDeleteEndTheFeeding(t *testing.T) {
	atSite(t, "rate: 10", func(t *testing.T, s site) {
		path := s.start(people(500, 0), greeting)
		testkit.Advance(3 * time.Second)
		s.campaign(path, "/pause")
		paused := s.after(time.Second, path)
		s.node.Restart()
		require.Equal(t, uploads.Paused, s.after(time.Minute, path).State)
		require.EqualValues(t, paused.Progress.Messages, s.campaign(path, "").Totals.Accepted)

		s.campaign(path, "/resume")
		require.Greater(t, s.after(3*time.Second, path).Progress.Messages, paused.Progress.Messages)
		s.campaign(path, "/cancel")
		cancelled := s.after(time.Minute, path)
		require.Equal(t, uploads.Cancelled, s.send(path).State)
		require.EqualValues(t, cancelled.Progress.Messages, s.campaign(path, "").Totals.Accepted)
		require.Less(t, cancelled.Progress.Messages, 100)
		require.Less(t, s.stored(), 3000, "the file is gone")

		before := len(s.arrived())
		other := s.start(people(500, 0), `{"text": "Bye {name}"}`)
		testkit.Advance(2 * time.Second)
		require.Equal(t, http.StatusNoContent, s.node.API(s.key, "DELETE", other, "").Status)
		require.InDelta(t, before+20, len(s.arrived()), 5)
	})
}

func TestARunStopsWithItsTenant(t *testing.T) {
	for code, tenants := range map[string][]string{"suspended": {shop("rate: 10, suspended: true")}, "unknown_tenant": nil} {
		atSite(t, "rate: 10", func(t *testing.T, s site) {
			path := s.start(people(100, 0), greeting)
			testkit.Advance(2 * time.Second)
			s.node.Reload(s.config(tenants...))
			testkit.Advance(time.Minute)
			s.node.Reload(s.config(shop("rate: 10")))
			stopped := s.after(time.Minute, path)
			require.Equal(t, []any{uploads.Stopped, code}, []any{stopped.State, stopped.Problem.Code})
			require.InDelta(t, 20, len(s.arrived()), 5)
			s.send(path)
			require.Len(t, s.arrived(), 100)
		})
	}
}

func TestATenantsRunsTakeTurnsAndLeaveRoomInItsRate(t *testing.T) {
	atSite(t, "rate: 10", func(t *testing.T, s site) {
		long, short := s.start(people(600, 0), greeting), s.start(people(20, 0), `{"text": "Bye {name}"}`)
		banks := s.as(bankKey).start(people(20, 0), `{"text": "Dear {name}"}`)
		require.Equal(t, uploads.Sent, s.as(bankKey).after(time.Second, banks).State)
		for range 18 {
			testkit.Advance(2 * time.Second)
			answer[view.Sent](s, http.StatusAccepted, "POST", "/v1/messages", `{"to": "13900139000", "text": "Hello", "class": "marketing"}`)
		}
		require.Equal(t, []uploads.State{uploads.Sending, uploads.Sent}, []uploads.State{s.get(long).State, s.get(short).State})
		require.InDelta(t, 9*37-20, s.get(long).Progress.Messages, 20)

		s.node.Reload(s.config(shop("rate: 1000")))
		require.Equal(t, mailing.Tally{Rows: 600, Messages: 600, Parts: 600}, *s.after(3*time.Second, long).Progress)
	})
}

func TestAFullQueueOnlyDelaysARun(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		s.node.Reload(s.config(shop("")) + "overload: {max_queued: 500}")
		s.carrier.Down()
		first := s.start(people(500, 0), greeting)
		require.Equal(t, uploads.Sent, s.after(5*time.Second, first).State)
		path := s.start(people(10, 0), `{"text": "Bye {name}"}`)
		waiting := s.after(5*time.Minute, path)
		require.Equal(t, []any{uploads.Sending, "queue_full"}, []any{waiting.State, waiting.Waiting})
		require.NoError(t, s.carrier.Up())
		testkit.Advance(5 * time.Minute)
		require.Len(t, s.arrived(), 510)
		require.Empty(t, s.get(path).Waiting)
	})
}
