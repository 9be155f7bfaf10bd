package campaign

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

// rent sends one text to the rows of a file, and names no campaign.
func (s site) rent(file string) Options {
	o := s.offer(file)
	o.Draft = view.Draft{Text: "Rent is due"}
	return o
}

// needsAChoice fails unless a run, and its dry run, send nothing and offer both choices.
func (s site) needsAChoice(o Options) {
	s.t.Helper()
	before := len(s.arrived())
	for _, console := range []*Console{{DryRun: true}, {}} {
		_, _, err := s.run(console, o)
		require.ErrorContains(s.t, err, "nothing was sent")
		require.Regexp(s.t, `--campaign NEW-ID(.|\n)*--campaign "(text-\w+|texts|offer)"`, err.Error())
	}
	require.Len(s.t, s.arrived(), before)
}

func TestAFinishedRunIsNotContinuedUnasked(t *testing.T) {
	const january = "phone,name,text\n13800138000,Ann,Due\n13800138001,Bob,Due\n"
	for name, draft := range map[string]view.Draft{"text": {Text: "Rent is due"}, "template": {Template: "offer"}, "own texts": {}} {
		t.Run(name, func(t *testing.T) {
			atSite(t, "", func(t *testing.T, s site) {
				of := func(file, campaign string) Options {
					o := s.offer(file)
					o.Draft = draft
					o.Draft.Campaign = campaign
					return o
				}
				s.send(of(january, ""))
				s.node.Restart()
				february := january + "13800138002,Cy,Due\n"
				s.needsAChoice(of(january, ""))
				s.needsAChoice(of(february, ""))

				all, err := s.api.Campaigns(t.Context())
				require.NoError(t, err)
				require.Contains(t, s.send(of(february, all[0].ID)), "1 message in 1 part, 2 already sent")
				require.Contains(t, s.send(of(february, "february")), "Accepted from 3 rows: 3 messages")
				require.Len(t, s.arrived(), 6)
			})
		})
	}
}

func TestAnUnfinishedRunIsResumedOnlyByItsOwnList(t *testing.T) {
	atSite(t, "daily_quota: 2", func(t *testing.T, s site) {
		_, _, err := s.run(&Console{}, s.rent("13800138000\n13800138001\n13800138002\n"))
		require.ErrorContains(t, err, "stopped after 2 messages")
		testkit.Advance(72 * time.Hour)
		s.needsAChoice(s.rent("13800138000\n13800138001\n13800138003\n"))

		sortedAndSavedAgain := s.rent("Mobile;Name\n138 0013 8002;Cy\n13800138001;Bob\n'13800138000;Ann\n")
		require.Contains(t, s.send(sortedAndSavedAgain), "1 message in 1 part, 2 already sent")
		s.needsAChoice(sortedAndSavedAgain)
	})
}

func TestARunThatSentNothingStandsInNobodysWay(t *testing.T) {
	atSite(t, "daily_quota: 1", func(t *testing.T, s site) {
		s.send(s.offer(people(1)))
		_, _, err := s.run(&Console{}, s.rent("13800138000\n"))
		require.ErrorContains(t, err, "quota")
		testkit.Advance(24 * time.Hour)
		require.Contains(t, s.send(s.rent("13800138001\n")), "Accepted from 1 row: 1 message")
	})
}

func TestOnlyAPromptCorrectionResumesARunWithBadRows(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		faulty := s.rent("phone\n13800138000\n1.38E+10\nnone\n")
		_, _, err := s.run(&Console{}, faulty)
		require.ErrorContains(t, err, "2 bad rows")
		s.needsAChoice(faulty)
		s.needsAChoice(s.rent("phone\n13800138000\n13800138001\n13800138002\n13800138003\n"))

		out, _, err := s.run(&Console{}, s.rent("phone\n13800138000\n13800138001\nnone\n"))
		require.ErrorContains(t, err, "1 bad row")
		require.Contains(t, out, "1 message in 1 part, 1 already sent, 1 bad")

		testkit.Advance(30 * 24 * time.Hour)
		s.needsAChoice(s.rent("phone\n13800138000\n13800138001\n13800138002\n"))
	})
}
