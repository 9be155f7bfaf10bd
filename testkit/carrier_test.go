package testkit_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestTextsArriveWholeAndEachPartIsReported(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		var ids []string
		for i, body := range []string{"hello", "你好 😀", strings.Repeat("long text ", 40), strings.Repeat("很长", 90)} {
			answers, err := p.tenant.SubmitText(sender, phone, body)
			require.NoError(t, err)
			got := p.carrier.ExpectTexts(t, i+1)[i]
			require.Equal(t, []string{body, sender, phone, login}, []string{got.Body, got.From, strings.TrimPrefix(got.To, "+"), got.Parts[0].Login})
			for j, answer := range answers {
				require.Equal(t, got.Parts[j].ID, answer.ID)
				ids = append(ids, answer.ID)
			}
		}
		for i, receipt := range p.tenant.ExpectReceipts(t, len(ids)) {
			require.Equal(t, ids[i], receipt.ID)
			require.Equal(t, protocol.Delivered, receipt.State)
		}
		p.carrier.ExpectSettled(t)
	})
}

func TestLoginsAreCheckedAndCounted(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		connect := func(password string) error {
			p.config.Password = password
			tenant, err := testkit.StartTenant(p.config)
			require.NoError(t, err)
			t.Cleanup(tenant.Close)
			return tenant.Connect(t.Context())
		}
		var refusal *testkit.LoginError
		require.ErrorAs(t, connect("wrong"), &refusal)
		require.Equal(t, p.dialect.Status(protocol.Login, protocol.BadCredentials), refusal.Status)
		require.NoError(t, connect(password))
		require.ErrorAs(t, connect(password), &refusal)
		require.Equal(t, p.dialect.Status(protocol.Login, protocol.TooManyConnections), refusal.Status)

		require.NoError(t, p.tenant.Logout())
		p.carrier.ExpectConnections(t, 1)
		now, peak := p.carrier.Connections(login)
		require.Equal(t, []int{1, 2}, []int{now, peak})

		p.carrier.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Silent: true} })
		require.ErrorContains(t, connect(password), "no answer to a login")
		require.Len(t, p.carrier.Logins(), 5)
	})
}

func TestScriptedAnswers(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		p.script(testkit.Outcome{Status: 8})
		require.EqualValues(t, 8, p.submit(t).Status)

		p.script(testkit.Outcome{Delay: 3 * time.Second, NoReceipt: true})
		start := time.Now()
		require.Zero(t, p.submit(t).Status)
		require.Equal(t, 3*time.Second, time.Since(start))

		p.script(testkit.Outcome{Silent: true})
		_, err := p.tenant.SubmitText(sender, phone, "hello")
		require.ErrorContains(t, err, "no answer to a submit")

		p.script(testkit.Outcome{Close: true})
		_, err = p.tenant.SubmitText(sender, phone, "hello")
		require.ErrorIs(t, err, testkit.ErrNotConnected)

		require.Empty(t, p.tenant.Receipts())
		require.Len(t, p.carrier.Submits(), 4)
		require.Len(t, p.carrier.Texts(), 1)
	})
}

func TestScriptedReceiptsComeEarlyLateAndTwice(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		late := testkit.Receipt{Word: "UNDELIV", Delay: time.Minute}
		p.script(testkit.Outcome{Delay: time.Second, Receipts: []testkit.Receipt{{Early: true}, late, late}})
		start := time.Now()
		id := p.submit(t).ID
		testkit.Advance(time.Hour)
		receipts := p.tenant.Receipts()
		require.Len(t, receipts, 3)
		for i, after := range []time.Duration{0, 61 * time.Second, 61 * time.Second} {
			require.Equal(t, after, receipts[i].Time.Sub(start))
			require.Equal(t, id, receipts[i].ID)
		}
		require.Equal(t, protocol.Undeliverable, receipts[2].State)
	})
}

func TestReceiptOnAnotherConnection(t *testing.T) {
	eachDialect(t, oneWay, func(t *testing.T, p pair) {
		other := testkit.NewTenant(t, p.config)
		p.script(testkit.Outcome{Receipts: []testkit.Receipt{{Elsewhere: true}}})
		require.Equal(t, p.submit(t).ID, other.ExpectReceipts(t, 1)[0].ID)
		require.Empty(t, p.tenant.Receipts())
	})
}

func TestReceiptIsKeptUntilAcknowledged(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		responses := []testkit.Response{{Status: 8}, {Silent: true}, {}}
		p.tenant.OnDelivery(func(*protocol.PDU) (r testkit.Response) {
			r, responses = responses[0], responses[1:]
			return r
		})
		id := p.submit(t).ID
		p.tenant.ExpectReceipts(t, 2)
		p.carrier.Down()
		p.tenant.ExpectClosed(t)
		require.Error(t, p.tenant.Connect(t.Context()))
		require.EqualValues(t, 1, p.carrier.Counts().Owed)

		require.NoError(t, p.carrier.Up())
		require.NoError(t, p.tenant.Connect(t.Context()))
		require.Equal(t, id, p.tenant.ExpectReceipts(t, 3)[2].ID)
		p.carrier.ExpectSettled(t)
	})
}

func TestEachRecipientIsReported(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		parts, err := p.tenant.Compose(sender, phone, text.Content{Body: "hello"})
		require.NoError(t, err)
		parts[0].To = append(parts[0].To, []byte("8613900139000"))
		_, err = p.tenant.Submit(parts[0])
		require.NoError(t, err)
		receipts := p.tenant.ExpectReceipts(t, 2)
		require.Contains(t, receipts[1].To, "8613900139000")
		require.Equal(t, p.dialect.Traits().RecipientIDs, receipts[0].ID != receipts[1].ID)
	})
}

func TestRecordedSubmitKeepsItsRecipientsNumbering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, smpp.Dialect, false)
		numberings := []protocol.Numbering{{Set: true, TON: protocol.TONNational, NPI: 1}, {Set: true, TON: protocol.TONAbbreviated, NPI: 1}}
		for _, numbering := range numberings {
			parts, err := p.tenant.Compose(sender, "10086", text.Content{Body: "hello"})
			require.NoError(t, err)
			parts[0].ToNumbering = []protocol.Numbering{numbering}
			_, err = p.tenant.Submit(parts[0])
			require.NoError(t, err)
		}
		for i, submit := range p.carrier.ExpectSubmits(t, 2) {
			require.Equal(t, numberings[i:i+1], submit.ToNumbering)
		}
	})
}

func TestLongReplyInAChosenOrder(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		reply := testkit.Reply{From: phone, To: sender, Text: strings.Repeat("回复", 80), Order: []int{2, 1, 1, 3}}
		require.NoError(t, p.carrier.SendReply(reply))
		require.Equal(t, reply.Text, p.tenant.ExpectReplies(t, 1)[0].Body)
		require.Len(t, p.tenant.ReplyParts(), 4)
		require.EqualValues(t, 2, p.tenant.ReplyParts()[0].Segment.Concat.Index)

		reply.Order = []int{4}
		require.ErrorContains(t, p.carrier.SendReply(reply), "no part 4")
	})
}

func TestQueriesFollowReceipts(t *testing.T) {
	eachDialect(t, func(traits protocol.Traits) bool { return traits.Queries }, func(t *testing.T, p pair) {
		p.script(testkit.Outcome{ID: "A1", NoReceipt: true})
		p.submit(t)
		p.script(testkit.Outcome{ID: "A2"})
		p.submit(t)
		for id, state := range map[string]protocol.State{"A1": protocol.Enroute, "A2": protocol.Delivered} {
			response, err := p.tenant.Query(id, sender)
			require.NoError(t, err)
			require.Zero(t, response.Status)
			require.Equal(t, state, response.Report.State)
		}
		response, err := p.tenant.Query("A3", sender)
		require.NoError(t, err)
		require.NotZero(t, response.Status)

		p.script(testkit.Outcome{Nack: true, Status: 0x58})
		require.EqualValues(t, 0x58, p.submit(t).Status)
	})
}

func TestProbeAndUnbind(t *testing.T) {
	eachDialect(t, func(traits protocol.Traits) bool { return traits.Probes }, func(t *testing.T, p pair) {
		answered := p.carrier.Probe()
		synctest.Wait()
		require.Equal(t, 1, answered())
		p.carrier.Unbind()
		p.tenant.ExpectClosed(t)
		p.carrier.ExpectConnections(t, 0)
	})
}

func TestCutConnectionSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dialect, network := dialects.All()[0], testkit.NewNetwork()
		carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect, Network: network})
		config := testkit.TenantConfig{Dialect: dialect, Network: network, Address: carrier.Address(), Login: "900001", Password: "secret12"}
		first, second := testkit.NewTenant(t, config), testkit.NewTenant(t, config)
		carrier.CutConnection(carrier.Logins()[1].Connection)
		synctest.Wait()
		require.Equal(t, []bool{true, false}, []bool{first.Connected(), second.Connected()})
	})
}

func TestNonsenseEndsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, dialects.All()[0], false)
		require.NoError(t, p.tenant.SendRaw([]byte("GET / HTTP/1.1\r\n\r\n")))
		p.tenant.ExpectClosed(t)
		require.ErrorContains(t, p.carrier.Err(), "reading a frame")
	})
}

func TestRandomIDsAreDistinctAndUnordered(t *testing.T) {
	eachDialect(t, func(traits protocol.Traits) bool { return !traits.SenderIDs }, func(t *testing.T, p pair) {
		carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: p.dialect, Network: p.network, RandomIDs: true})
		p.config.Address = carrier.Address()
		p.tenant = testkit.NewTenant(t, p.config)
		p.stream(t, 500)
		var ids []string
		for _, answer := range p.tenant.Answers() {
			ids = append(ids, answer.ID)
		}
		require.False(t, slices.IsSorted(ids))
		slices.Sort(ids)
		require.Len(t, slices.Compact(ids), 500)
	})
}

func TestBothSidesWriteMoreThanTheLinkHolds(t *testing.T) {
	eachDialect(t, nil, func(t *testing.T, p pair) {
		const n = 8000
		p.config.Window, p.config.CountOnly = n, true
		p.tenant = testkit.NewTenant(t, p.config)
		p.stream(t, n)
		p.carrier.ExpectSettled(t)
		require.EqualValues(t, n, p.carrier.Counts().Receipts)
	})
}

// BenchmarkPair is both ends of one message: submit, receipt and their answers.
func BenchmarkPair(b *testing.B) {
	for _, dialect := range dialects.All() {
		b.Run(dialect.Name(), func(b *testing.B) {
			b.ReportAllocs()
			p := newPair(b, dialect, true)
			p.stream(b, b.N)
			p.carrier.ExpectSettled(b)
		})
	}
}
