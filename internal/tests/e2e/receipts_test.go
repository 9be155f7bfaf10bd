package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// threeParts takes three parts in every dialect.
var threeParts = strings.Repeat("长", 150)

type idCase struct{ setting, response, receipt, status string }

func matchIDs(t *testing.T, cases ...idCase) {
	t.Parallel()
	for _, c := range cases {
		t.Run(c.response+" and "+c.receipt, func(t *testing.T) {
			story(t, setup{channel: "message_ids: {" + c.setting + "}"}, func(t *testing.T, w *world) {
				w.script(testkit.Outcome{ID: c.response, Receipts: []testkit.Receipt{{ID: c.receipt}}})
				id := w.send("hello")
				testkit.Advance(5 * time.Second)
				part := w.becomes(id, c.status).firstPart()
				assert.Equal(t, c.response, part.CarrierID)
				if c.status == "delivered" {
					assert.Equal(t, c.receipt, part.Receipt.ID)
				}
			})
		})
	}
}

func TestR1IDsInDifferentBases(t *testing.T) {
	const hexFirst, decimalFirst = "response: hex, receipt: decimal", "response: decimal, receipt: hex"
	matchIDs(t,
		idCase{hexFirst, "1A2B3C4D", "0439041101", "delivered"},
		idCase{decimalFirst, "439041101", "1a2b3c4d", "delivered"},
		idCase{hexFirst, "FFFFFFFFFFFFFFFF", "18446744073709551615", "delivered"},
		idCase{hexFirst, "010000000000000000", "18446744073709551616", "delivered"},
		idCase{hexFirst, "100", "100", "sent"},
		idCase{"", "100", "256", "sent"},
	)
}

func TestR2PaddingOnEitherSide(t *testing.T) {
	matchIDs(t,
		idCase{"", "00C4F21A", "C4F21A", "delivered"},
		idCase{"", "C4F21A", "0000c4f21a", "delivered"},
		idCase{"", "0", "0000000000", "delivered"},
	)
}

func TestR3IDsThatAreNotNumbers(t *testing.T) {
	const uuid = "0b7e41aa-52c0-4d19-8f3e-6a1d9c0e7b22"
	matchIDs(t,
		idCase{"", uuid, uuid, "delivered"},
		idCase{"response: hex, receipt: decimal", uuid, strings.ToUpper(uuid), "delivered"},
		idCase{"", "SEG-4471-9fc2-2-1", "SEG-4471-9FC2-2-1", "delivered"},
		idCase{"", "SEG-4471-9fc2-2-1", "SEG-4471-9fc2-2-2", "sent"},
		idCase{"exact: true", "aGk+/w==", "AGK+/W==", "sent"},
	)
}

func TestR4AReceiptOvertakesItsResponse(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		early := []testkit.Receipt{{Early: true}}
		w.script(testkit.Outcome{Delay: 5 * time.Millisecond, Receipts: early}, testkit.Outcome{Delay: 20 * time.Second, Receipts: early})
		w.allDelivered(w.send("just ahead"), w.send("far ahead"))
		assert.Len(t, w.smsc.Submits(), 2)
	})
}

func TestR4AReceiptThatNeverMatchesIsAnOrphan(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.inject(receiptPDU(4, "id:7001 stat:DELIVRD", ""))
		testkit.Advance(9 * time.Minute)
		assert.Len(t, w.sequences(deliverSM|response), 1)
		assert.Zero(t, w.metric("orphan_receipts_total"))
		testkit.Advance(2 * time.Minute)
		assert.Equal(t, 1.0, w.metric("orphan_receipts_total"))

		w.script(testkit.Outcome{ID: "7001", NoReceipt: true})
		id := w.send("too late for it")
		testkit.Advance(time.Minute)
		w.becomes(id, "sent")
	})
}

func TestR5AReceiptComesOnAnotherOrALaterLink(t *testing.T) {
	stories(t, everyDialect, setup{account: "connections: 2"}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Elsewhere: true}), reports(testkit.Receipt{Delay: 20 * time.Second}))
		w.smsc.OnQuery(func(string) testkit.QueryOutcome { return testkit.QueryOutcome{State: protocol.Enroute} })
		elsewhere, later := w.send("elsewhere"), w.send("later")
		testkit.Advance(12 * time.Second)
		w.smsc.Cut()
		w.allDelivered(elsewhere, later)
		assert.Len(t, w.smsc.Submits(), 2)
	})
}

func TestR5AnEqualIDFromAnotherCarrierDoesNotMatch(t *testing.T) {
	stories(t, everyDialect, setup{channels: []channel{{}, {}}, top: "routes: [{channels: [a, {name: b, tier: 2}]}]"}, func(t *testing.T, w *world) {
		w.script(noReceipt)
		id := w.send("hello")
		submit := w.smsc.ExpectSubmits(t, 1)[0]
		require.NoError(t, w.carriers[1].SendReceipt(submit, testkit.Receipt{Word: "UNDELIV"}))
		w.carriers[1].ExpectSettled(t)
		require.NoError(t, w.smsc.SendReceipt(submit, testkit.Receipt{}))
		w.allDelivered(id)
	})
}

// sentAs sends a message that the carrier gives an id and no receipt.
func (w *world) sentAs(carrierID string) string {
	w.script(testkit.Outcome{ID: carrierID, NoReceipt: true})
	id := w.send("hello")
	w.becomes(id, "sent")
	return id
}

func TestR6AReceiptInTLVs(t *testing.T) {
	t.Parallel()
	id, undeliverable := tlv(tagReceiptedID, "88AA01\x00"), tlv(tagState, "\x05")
	for name, pdu := range map[string]string{
		"no text":           receiptPDU(4, "", id+undeliverable),
		"data_sm":           smppPDU(dataSM, 0, 900, fromPhone+"\x04\x00\x00"+undeliverable+id),
		"esm_class 0x44":    receiptPDU(0x44, "", id+undeliverable),
		"text disagrees":    receiptPDU(4, "id:77 stat:DELIVRD", id+undeliverable),
		"no state":          receiptPDU(4, "id:77 stat:UNDELIV", id),
		"no id":             receiptPDU(4, "id:88AA01 stat:DELIVRD", undeliverable),
		"text in a payload": receiptPDU(4, "", tlv(tagPayload, "id:88AA01 stat:UNDELIV")),
	} {
		t.Run(name, func(t *testing.T) {
			story(t, setup{}, func(t *testing.T, w *world) {
				sent := w.sentAs("88AA01")
				w.inject(pdu)
				e := w.events("shop", 1)[0]
				assert.Equal(t, []string{sent, "failed"}, []string{e.ID, e.Status})
			})
		})
	}
}

func TestR7OddReceiptTexts(t *testing.T) {
	t.Parallel()
	for content, want := range map[string][3]string{
		"id:5150 submit date:260314150926 done date:0000000000 stat:FAILED err:0032 Text:": {"failed", "FAILED", "0032"},
		"id:5150 done date:20260314150926 stat:UNDELIV err:E1F":                            {"failed", "UNDELIV", "E1F"},
		"STAT:EXPIRED ID:5150":                                {"expired", "EXPIRED", ""},
		"id:5150 stat:DELIVRD err:000 text:id:9 stat:UNDELIV": {"delivered", "DELIVRD", "000"},
	} {
		t.Run(want[1], func(t *testing.T) {
			story(t, setup{}, func(t *testing.T, w *world) {
				w.sentAs("5150")
				w.inject(receiptPDU(4, content, ""))
				e := w.events("shop", 1)[0]
				assert.Equal(t, want, [3]string{e.Status, e.CarrierStatus, e.CarrierError})
				w.neverRebound()
			})
		})
	}
}

func TestR7AVendorsWordReachesABoundTenant(t *testing.T) {
	stories(t, carrierIDs, setup{out: "cmpp3"}, func(t *testing.T, w *world) {
		w.script(reports(testkit.Receipt{Word: "MK:0012"}))
		tenant := w.bind(shop)
		w.receipts(tenant, protocol.Undeliverable, w.submitText(tenant, "hello")...)
		assert.Equal(t, "MK:0012", tenant.Receipts()[0].Word)
	})
}

func TestR8ALongMessageHasOneResult(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{}, testkit.Outcome{}, reports(testkit.Receipt{Delay: 10 * time.Second}))
		id := w.send(threeParts)
		testkit.Advance(9 * time.Second)
		assert.Equal(t, "sent", w.record(id).Status)
		w.allDelivered(id)

		w.script(testkit.Outcome{}, reports(testkit.Receipt{Word: "UNDELIV"}))
		w.send(threeParts)
		assert.Equal(t, "failed", w.events("shop", 2)[1].Status)
	})
}

func TestR8OneReceiptSpeaksForAll(t *testing.T) {
	stories(t, everyDialect, setup{channel: "receipts: one"}, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		w.script(testkit.Outcome{}, noReceipt, noReceipt)
		w.allDelivered(w.send(threeParts))
		w.script(noReceipt, noReceipt, testkit.Outcome{})
		w.receipts(tenant, protocol.Delivered, w.submitText(tenant, threeParts)...)
	})
}

func TestR9ProgressIsNotFinal(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		w.script(reports(
			testkit.Receipt{Word: "ACCEPTD"}, testkit.Receipt{Word: "BUFFRED", Delay: time.Second},
			testkit.Receipt{Delay: 9 * time.Second}, testkit.Receipt{Word: "ENROUTE", Delay: 10 * time.Second},
			testkit.Receipt{Delay: 11 * time.Second}))
		id := w.send("hello")
		testkit.Advance(8 * time.Second)
		assert.Equal(t, "sent", w.record(id).Status)
		w.smsc.ExpectSettled(t)
		w.allDelivered(id)
		assert.Equal(t, "delivered", w.record(id).Status)
	})
}

func TestR10ATenantHearsWhatItAskedFor(t *testing.T) {
	stories(t, everyDialect, setup{shop: "forbidden_words: [casino]"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(func(p testkit.Part) testkit.Outcome {
			return reports(testkit.Receipt{Word: "ACCEPTD"}, testkit.Receipt{Word: p.Text(), Delay: time.Second})
		})
		wishes := []protocol.ReceiptWish{protocol.Always, protocol.NoReceipt}
		if w.in == "smpp" || w.in == "sgip" {
			wishes = append(wishes, protocol.OnFailure)
		}
		tenant, want, got := w.bind(shop), []string{}, []string{}
		for _, wish := range wishes {
			for word, result := range map[string]protocol.ReceiptWish{"DELIVRD": protocol.OnSuccess, "UNDELIV": protocol.OnFailure} {
				part := w.compose(tenant, word)[0]
				part.Receipt = wish
				if id := w.submit(tenant, part)[0]; wish&result != 0 {
					want = append(want, id+" "+word)
				}
			}
		}
		assert.NotZero(t, w.offer(tenant, w.compose(tenant, "casino")[0]).Status)
		testkit.Advance(10 * time.Second)
		for _, report := range tenant.Receipts() {
			got = append(got, report.ID+" "+report.State.String())
		}
		assert.ElementsMatch(t, want, got)
		assert.Empty(t, w.hook.Calls())
	})
}

func TestR11AnIDIsGivenAgain(t *testing.T) {
	stories(t, carrierIDs, setup{top: "messages: {receipt_timeout: 1m}"}, func(t *testing.T, w *world) {
		x := w.sentAs(map[string]string{"smpp": "4242"}[w.out])
		w.script(testkit.Outcome{ID: w.smsc.Submits()[0].ID})
		y := w.send("y")
		w.becomes(y, "delivered")
		w.becomes(x, "unknown")
		w.events("shop", 2)
		assert.Zero(t, w.metric("store_failures_total"))
	})
}

func TestAReceiptThatNeverComesEndsAsUnknown(t *testing.T) {
	stories(t, everyDialect, setup{top: "messages: {receipt_timeout: 20s}"}, func(t *testing.T, w *world) {
		w.sentAs("")
		assert.Equal(t, "unknown", w.events("shop", 1)[0].Status)
	})
}
