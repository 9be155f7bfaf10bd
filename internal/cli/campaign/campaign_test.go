package campaign

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	apiKey = "a-long-random-string"
	// A run has up to inFlight requests under way, of chunkRows each.
	inFlight, chunkRows = 8, 500
)

// site is a gateway with one carrier, and a tenant that has the template offer.
type site struct {
	t       *testing.T
	node    *nodetest.Node
	carrier *testkit.Carrier
	api     *client.Client
}

func atSite(t *testing.T, tenantSettings string, test func(t *testing.T, s site)) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, Network: network})
		node := nodetest.Start(t, network, fmt.Sprintf(`
numbers: {default_country: CN}
tenants: [{name: shop, api_key: %s, sender: "10690001", prices: [{price: 0.05}], %s}]
channels: [{name: mobile, protocol: smpp, address: %q, accounts: [{name: main, login: up, window: 256}]}]
`, apiKey, tenantSettings, carrier.Address()))
		_, err := node.Catalog.ApplyForTemplate(t.Context(), catalog.Template{Tenant: "shop", Name: "offer", Text: "Hi {name}", Class: model.Marketing})
		require.NoError(t, err)
		_, err = node.Catalog.ReviewTemplate(t.Context(), "operator", "shop", "offer", catalog.Review{Approve: true})
		require.NoError(t, err)
		transport := &http.Transport{DialContext: network.DialContext, DisableKeepAlives: true}
		test(t, site{t, node, carrier, &client.Client{URL: "http://" + node.Config().API.Listen, Key: apiKey, HTTP: &http.Client{Transport: transport}}})
	})
}

// offer sends the template to the rows of a file.
func (s site) offer(file string) Options {
	path := filepath.Join(s.t.TempDir(), "list.csv")
	require.NoError(s.t, os.WriteFile(path, []byte(file), 0o600))
	return Options{Path: path, Options: mailing.Options{Draft: view.Draft{Template: "offer"}}}
}

// more adds the rows of a file to the campaign that offer began.
func (s site) more(file string) Options {
	o := s.offer(file)
	o.Draft.Campaign = "offer"
	return o
}

func people(count int) string {
	var file strings.Builder
	file.WriteString("phone,name\n")
	for i := range count {
		fmt.Fprintf(&file, "138%08d,n%d\n", i, i)
	}
	return file.String()
}

func (s site) run(console *Console, o Options) (out, notes string, err error) {
	var outText, notesText bytes.Buffer
	console.Out, console.Notes = &printout.Output{To: &outText}, &printout.Output{To: &notesText}
	err = console.Run(s.t.Context(), s.api, o)
	return outText.String(), notesText.String(), err
}

func (s site) send(o Options) string {
	s.t.Helper()
	out, _, err := s.run(&Console{}, o)
	require.NoError(s.t, err)
	return out
}

// arrived returns each recipient and text, once all that can leave has left.
func (s site) arrived() (texts []string) {
	testkit.Advance(10 * time.Second)
	for _, text := range s.carrier.Texts() {
		texts = append(texts, strings.TrimPrefix(text.To, "+")+" "+text.Body)
	}
	return texts
}

func (s site) totals() view.Totals {
	s.t.Helper()
	all, err := s.api.Campaigns(s.t.Context())
	require.NoError(s.t, err)
	require.Len(s.t, all, 1)
	return all[0].Totals
}

func TestAPreviewShowsTextsAndPriceAndNothingLeavesUnlessAgreed(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		o := s.offer("phone,name\n13800138000,Ann\n13800138001," + strings.Repeat("张", 70) + "\n")
		o.Draft = view.Draft{Text: "{shop}: hi {Name}", Variables: map[string]string{"shop": "Tea"}}
		out, _, err := s.run(&Console{DryRun: true}, o)
		require.NoError(t, err)
		require.Regexp(t, `\+8613800138000  marketing, \w+, 1 part, 0.05 CNY  Tea: hi Ann`, out)
		require.Contains(t, out, "2 rows: 2 messages in 3 parts. Price: at most 0.15 CNY")
		for _, answer := range []string{"", "\n", "no\n"} {
			_, _, err = s.run(&Console{Answers: strings.NewReader(answer)}, o)
			require.EqualError(t, err, "nothing was sent")
		}
		require.Empty(t, s.arrived())

		_, notes, err := s.run(&Console{Answers: strings.NewReader("Y\n"), Progress: true}, o)
		require.NoError(t, err)
		require.Contains(t, notes, "Send 2 messages for at most 0.15 CNY?")
		require.Len(t, s.arrived(), 2)
	})
}

func TestBadRowsAreNamedByLineAndSentOnceCorrected(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		_, err := s.node.Catalog.Edit(t.Context(), "operator", catalog.ListEdit{List: catalog.OptOuts("shop"), Numbers: []string{"+8613800138006"}})
		require.NoError(t, err)
		out, notes, err := s.run(&Console{}, s.offer(`phone,name
13800138000,Ann
1.38E+10,Bob

13800138002,
,Dan
13800138004,#N/A
13800138005,6.22E+18
13800138006,Gil
+86 138 0013 8000,Ann
13800138000,Anna
`))
		require.ErrorContains(t, err, "6 bad rows left out")
		require.Contains(t, out, "9 rows: 1 message in 1 part, 1 repeated, 1 opted out or blocked, 6 bad")
		lines := strings.Split(strings.TrimSpace(notes), "\n")
		wanted := []string{
			`line 3: "1.38E\+10" .* scientific notation`, `line 5: .*name is empty`, `line 6: the phone number is empty`,
			`line 7: .*#N/A`, `line 8: .*name is 6.22E\+18`, `line 9: .*opted out`, `line 11: .*another text`,
		}
		require.Len(t, lines, len(wanted))
		for i, pattern := range wanted {
			require.Regexp(t, pattern, lines[i])
		}

		require.Contains(t, s.send(s.more("Name;Mobile\nBob;13800138001\nAnn;13800138000\n")), "1 message in 1 part, 1 already sent")
		require.ElementsMatch(t, []string{"8613800138000 Hi Ann", "8613800138001 Hi Bob"}, s.arrived())
	})
}

func TestAPreviewCountsARepeatedPhoneOnce(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		long := strings.Repeat("张", 70)
		// The first row is refused, so the second is no repeat. The last two are in another request.
		o := s.offer("phone,name\n13900139000," + long + long + "\n13900139000,Ann\n139 0013 9000,Ann\n" +
			strings.TrimPrefix(people(chunkRows), "phone,name\n") + "+8613900139000,Ann\n8613900139000," + long + "\n")
		out, notes, _ := s.run(&Console{DryRun: true}, o)
		require.Contains(t, out, "505 rows: 501 messages in 501 parts, 2 repeated, 2 bad. Price: at most 25.05 CNY")
		require.Equal(t, 1, strings.Count(out, "Hi Ann"))
		require.Contains(t, notes, "line 506: +8613900139000: an earlier line gives this phone another text")

		o.RepeatPhones = true
		out, _, _ = s.run(&Console{}, o)
		require.Contains(t, out, "\n505 rows: 502 messages in 503 parts, 2 repeated, 1 bad. Price: at most 25.15 CNY")
		require.Contains(t, out, "Accepted from 505 rows: 502 messages in 503 parts, 2 repeated, 1 bad")

		o.Draft = view.Draft{Text: "the same for all"}
		out, _, _ = s.run(&Console{DryRun: true}, o)
		require.Contains(t, out, "505 rows: 501 messages in 501 parts, 4 repeated. Price")
	})
}

func TestAMistakeThatConcernsEveryRowSendsNothing(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		o := s.offer("phone,name,Due Date\n13800138000,Ann,Friday\n")
		for says, draft := range map[string]view.Draft{
			`template "ofer"`:           {Template: "ofer"},
			`may not send as "999"`:     {Template: "offer", From: "999"},
			"has no variable {nmae}":    {Template: "offer", Variables: map[string]string{"nmae": "you"}},
			"{nmae} needs a column":     {Text: "Hi {nmae}"},
			"write {Due_Date}":          {Text: "Pay by {Due Date}"},
			"write {name}":              {Text: "Hi {{name}}"},
			"give --template or --text": {},
		} {
			o.Draft = draft
			_, notes, err := s.run(&Console{}, o)
			require.ErrorContains(t, err, says)
			require.Empty(t, notes)
		}
		_, _, err := s.run(&Console{}, s.offer(people(chunkRows)+"13900139000,\xeb\n"))
		require.ErrorContains(t, err, fmt.Sprintf("nothing was sent: line %d is not UTF-8", chunkRows+2))
		require.Empty(t, s.arrived())
	})
}

func TestRowsMayHaveTheirOwnTextsForOnePhone(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		o := s.offer("手机号,短信内容\n13800138000,{一}\n13800138000,二\n13800138000,二\n")
		o.Draft = view.Draft{}
		s.send(o)
		require.ElementsMatch(t, []string{"8613800138000 {一}", "8613800138000 二"}, s.arrived())
	})
}

func TestARunAfterAnInterruptionAndAPowerCutSendsNobodyTwice(t *testing.T) {
	const rows = inFlight*chunkRows + 10
	atSite(t, "", func(t *testing.T, s site) {
		o := s.offer(people(rows))
		file, err := sheet.Open(o.Path, o.Reading())
		require.NoError(t, err)
		defer file.Close()
		c, err := mailing.New(t.Context(), s.api, file, o.Options, func(skipped mailing.Skipped) { t.Error(skipped) })
		require.NoError(t, err)
		_, err = c.Preview(t.Context(), func(int) {})
		require.NoError(t, err)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err = c.Send(ctx, mailing.Start(), func(mailing.Progress) { interrupt() })
		require.ErrorIs(t, err, context.Canceled)
		before := len(s.arrived())
		require.True(t, 0 < before && before < rows, "%d had left", before)

		s.node.CutPower()
		require.Contains(t, s.send(o), fmt.Sprintf(", %d already sent", before))
		arrived, distinct := s.arrived(), map[string]bool{}
		for _, text := range arrived {
			distinct[text] = true
		}
		require.Equal(t, []int{rows, rows}, []int{len(arrived), len(distinct)})
	})
}

func TestATenantsRateOnlySlowsACampaign(t *testing.T) {
	atSite(t, "rate: 10", func(t *testing.T, s site) {
		s.send(s.offer(people(chunkRows + 50)))
		require.Len(t, s.arrived(), chunkRows+50)
	})
}

func TestAQuotaStopsARunThatTheNextDayFinishes(t *testing.T) {
	atSite(t, "daily_quota: 3", func(t *testing.T, s site) {
		o := s.offer(people(5))
		_, _, err := s.run(&Console{}, o)
		require.ErrorContains(t, err, "stopped after 3 messages")
		require.ErrorContains(t, err, "quota")
		require.Len(t, s.arrived(), 3)
		testkit.Advance(24 * time.Hour)
		s.send(o)
		require.Len(t, s.arrived(), 5)
	})
}

func TestAPauseHoldsMessagesAndTotalsFollowTheReceipts(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		s.carrier.OnSubmit(func(part testkit.Part) (outcome testkit.Outcome) {
			if part.Text() == "Hi n0" {
				outcome.Receipts = []testkit.Receipt{{State: protocol.Undeliverable}}
			}
			return outcome
		})
		s.carrier.Down()
		s.send(s.offer(people(4)))
		_, err := s.api.PauseCampaign(t.Context(), "offer")
		require.NoError(t, err)
		require.Contains(t, s.send(s.more(people(5))), "The campaign is paused")
		require.NoError(t, s.carrier.Up())
		s.carrier.ExpectConnections(t, 1)
		require.Empty(t, s.arrived())
		require.EqualValues(t, 5, s.totals().Pending)

		_, err = s.api.ResumeCampaign(t.Context(), "offer")
		require.NoError(t, err)
		require.Len(t, s.arrived(), 5)
		require.Equal(t, view.Totals{Counts: view.Counts{Accepted: 5, Sent: 5, Delivered: 4, Failed: 1}}, s.totals())
	})
}

func TestACancelledCampaignSendsNoMore(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		s.carrier.Down()
		s.send(s.offer(people(3)))
		_, err := s.api.CancelCampaign(t.Context(), "offer")
		require.NoError(t, err)
		_, _, err = s.run(&Console{}, s.offer(people(4)))
		require.ErrorContains(t, err, `"offer" was cancelled`)
		require.NoError(t, s.carrier.Up())
		s.carrier.ExpectConnections(t, 1)
		require.Empty(t, s.arrived())
		require.Equal(t, view.Totals{Counts: view.Counts{Accepted: 3, Cancelled: 3}}, s.totals())
	})
}

func TestValidityKeepsRunningDuringAPause(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		s.send(s.offer(people(1)))
		require.Len(t, s.arrived(), 1)
		_, err := s.api.PauseCampaign(t.Context(), "offer")
		require.NoError(t, err)
		o := s.more(people(2))
		o.Draft.ValidFor = 60
		s.send(o)
		testkit.Advance(2 * time.Minute)
		_, err = s.api.ResumeCampaign(t.Context(), "offer")
		require.NoError(t, err)
		require.Len(t, s.arrived(), 1)
		require.EqualValues(t, 1, s.totals().Expired)
	})
}
