package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The fifth and sixth are split differently by different protocols.
var bodies = []string{
	"Your code is 1234", strings.Repeat("A long text. ", 30), "【商店】您的验证码是1234", strings.Repeat("好😀", 50),
	strings.Repeat("é", 150), strings.Repeat("{}", 75), "@_$ `~\n",
}

var longReply = strings.Repeat("收到😀, ", 30)

// everyPair runs a story for each dialect in and each dialect out.
func everyPair(t *testing.T, test func(t *testing.T, w *world)) {
	t.Parallel()
	for _, in := range everyDialect {
		t.Run(in+" to", func(t *testing.T) { stories(t, everyDialect, setup{in: in}, test) })
	}
}

func (w *world) carried(bodies []string) {
	w.t.Helper()
	var got []string
	for _, x := range w.smsc.ExpectTexts(w.t, len(bodies)) {
		assert.Equal(w.t, []string{shop.sender, phone}, []string{x.From, x.To})
		got = append(got, x.Body)
	}
	assert.ElementsMatch(w.t, bodies, got)
}

func TestHTTPInToEveryProtocolOut(t *testing.T) {
	stories(t, everyDialect, setup{in: "smpp"}, func(t *testing.T, w *world) {
		var ids []string
		for _, body := range bodies {
			ids = append(ids, w.send(body))
		}
		w.carried(bodies)
		w.allDelivered(ids...)
		w.reply(shop.sender, longReply)
		assert.Equal(t, longReply, w.events("shop", len(ids)+1)[len(ids)].Text)
	})
}

func TestEveryProtocolInToEveryProtocolOut(t *testing.T) {
	everyPair(t, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		var ids []string
		for _, body := range bodies {
			ids = append(ids, w.submitText(tenant, body)...)
		}
		w.carried(bodies)
		w.receipts(tenant, protocol.Delivered, ids...)
		w.reply(shop.sender, longReply)
		reply := tenant.ExpectReplies(t, 1)[0]
		assert.Equal(t, []string{phone, shop.sender, longReply}, []string{reply.From, reply.To, reply.Body})

		flash := text.Marks{Class: text.Flash}
		for i, content := range []text.Content{
			{Body: "闪信", Marks: flash}, {Body: "flash", Marks: flash},
			{Body: strings.Repeat("\x00\xff\x1b", 100), Binary: true, Header: "\x05\x04\x0b\x84\x23\xf0"},
		} {
			parts, err := tenant.Compose(shop.sender, phone, content)
			require.NoError(t, err)
			w.submit(tenant, parts...)
			got := w.smsc.ExpectTexts(t, len(bodies)+i+1)[len(bodies)+i].Content
			got.Wide = false
			assert.Equal(t, content, got)
		}
		assert.NoError(t, w.smsc.Err())
		assert.NoError(t, tenant.Err())
	})
}

func TestEachRecipientOfASubmitGetsItsOwnReceipts(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		tenant, numbers := w.bind(shop), phones(0, 3)
		w.smsc.OnSubmit(func(p testkit.Part) (o testkit.Outcome) {
			if p.Recipient() == numbers[1] {
				o = reports(testkit.Receipt{Word: "UNDELIV"})
			}
			return o
		})
		var want, got []string
		for _, part := range append(w.compose(tenant, "short"), w.compose(tenant, threeParts)...) {
			part.To = []protocol.Address{[]byte(numbers[0]), []byte(numbers[1]), []byte(numbers[2])}
			id := w.submit(tenant, part)[0]
			for i, word := range []string{"DELIVRD", "UNDELIV", "DELIVRD"} {
				want = append(want, recipientID(dialect(w.in), id, i)+numbers[i]+word)
			}
		}
		for _, report := range tenant.ExpectReceipts(t, len(want)) {
			got = append(got, report.ID+report.To+report.State.String())
		}
		assert.ElementsMatch(t, want, got)
		assert.Len(t, w.smsc.Texts(), 6)
	})
}

func recipientID(d protocol.Dialect, first string, recipient int) string {
	if !d.Traits().RecipientIDs {
		return first
	}
	id, _ := d.ParseID([]byte(first), time.Now())
	return string(d.AppendID(nil, id+protocol.ID(recipient)))
}

func TestSMPPTenantsOfOtherVersions(t *testing.T) {
	t.Parallel()
	for version, idLength := range map[smpp.Version]int{0x33: 8, 0x50: 16} {
		t.Run(version.String(), func(t *testing.T) {
			story(t, setup{out: "cmpp3"}, func(t *testing.T, w *world) {
				speak := func(c *testkit.TenantConfig) { c.Options = &smpp.Options{Version: version} }
				transmitter, receiver := w.bind(shop, speak, as(protocol.Transmitter)), w.bind(shop, speak, as(protocol.Receiver))
				ids := append(w.submitText(transmitter, "short"), w.submitText(transmitter, threeParts)...)
				assert.Len(t, ids[0], idLength)
				w.receipts(receiver, protocol.Delivered, ids...)
				w.reply(shop.sender, longReply)
				assert.Equal(t, longReply, receiver.ExpectReplies(t, 1)[0].Body)
				for _, id := range ids {
					answer, err := transmitter.Query(id, shop.sender)
					require.NoError(t, err)
					assert.Equal(t, protocol.Delivered, answer.Report.State)
				}
			})
		})
	}
}

func TestDataSMIsASubmit(t *testing.T) {
	story(t, setup{out: "smgp"}, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		require.NoError(t, tenant.SendRaw([]byte(smppPDU(dataSM, 0, 900, toPhone+"\x00\x01\x08"+tlv(tagPayload, "\x04\x34\x04\x30")))))
		w.carried([]string{"да"})
		assert.Equal(t, protocol.Delivered, tenant.ExpectReceipts(t, 1)[0].State)
	})
}

func TestATenantCancelsWhatHasNotLeft(t *testing.T) {
	stories(t, []string{"smpp", "cmpp2", "cmpp3"}, setup{}, func(t *testing.T, w *world) {
		cancels := func(tenant *testkit.Tenant, id string) bool {
			answer, err := tenant.Cancel(id, shop.sender)
			require.NoError(t, err)
			return answer.Status == 0
		}
		w.down(0)
		tenant := w.bind(shop)
		kept, dropped := w.submitText(tenant, "kept"), w.submitText(tenant, threeParts)
		assert.False(t, cancels(w.bind(bank), kept[0]), "it is another tenant's")
		assert.True(t, cancels(tenant, dropped[1]))
		w.receipts(tenant, protocol.Deleted, dropped...)
		require.NoError(t, w.smsc.Up())
		tenant.ExpectReceipts(t, 4)
		w.carried([]string{"kept"})
		assert.False(t, cancels(tenant, kept[0]), "it has left")
	})
}

func TestATenantAsksForItsTotals(t *testing.T) {
	stories(t, []string{"cmpp2", "cmpp3", "smgp"}, setup{}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Word: "UNDELIV"}), noReceipt)
		tenant := w.bind(shop)
		for range 4 {
			w.submitText(tenant, "hello")
		}
		w.sendAs(bank, draft{Text: "not counted"})
		testkit.Advance(5 * time.Second)
		answer, err := tenant.Totals(time.Now().UTC().Format("20060102"))
		require.NoError(t, err)
		totals := answer.Totals
		assert.Equal(t, []uint32{4, 2, 1, 1}, []uint32{totals.Messages, totals.Delivered, totals.Failed, totals.Waiting})
	})
}

func TestAForeignNumberIsNeverWrittenAsAChineseMobile(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"international", "digits", "national", "'00'"} {
		t.Run(format, func(t *testing.T) {
			stories(t, []string{"cmpp2", "sgip", "smgp"}, setup{in: "smpp", channel: "number_format: " + format}, func(t *testing.T, w *world) {
				w.allDelivered(w.sendAs(shop, draft{To: []string{"+1 305 555 0123"}, Text: "hello"})...)
				assert.Contains(t, w.wire.String(), "0013055550123\x00")
				require.NoError(t, w.smsc.SendReply(testkit.Reply{From: "0013055550123", To: shop.sender, Text: "hi"}))
				assert.Equal(t, "+13055550123", w.events("shop", 2)[1].From)
			})
		})
	}
}

func TestATenantsServiceIDDoesNotReplaceTheChannels(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ out, options, want string }{
		{"smpp", "service_type: OURS", "OURS"}, {"smpp", "", "MINE"}, {"cmpp2", "service_id: OURS", "OURS"},
		{"cmpp3", "", ""}, {"sgip", "service_id: OURS", "OURS"}, {"smgp", "service_id: OURS", "OURS"},
	} {
		t.Run(c.out+" "+c.options, func(t *testing.T) {
			story(t, setup{out: c.out, channel: "options: {" + c.options + "}"}, func(t *testing.T, w *world) {
				tenant := w.bind(shop)
				part := w.compose(tenant, "hello")[0]
				part.Service = []byte("MINE")
				w.submit(tenant, part)
				assert.Equal(t, c.want, string(w.smsc.ExpectSubmits(t, 1)[0].Service))
			})
		})
	}
}
