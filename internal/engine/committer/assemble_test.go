package committer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func bodyOf(delivery *committer.Delivery) (body string) {
	for _, part := range delivery.Parts {
		body += string(part.Segment.Body)
	}
	return body
}

func TestPartsInAnyOrderLeaveOnceAndEachGetsAReceipt(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		w.send("", fragment(7, 3, 2, "two "), bound(protocol.Always, "P2"))
		first := w.send("", fragment(7, 3, 1, "one "), bound(protocol.Always, "P1"))
		w.Crash()
		w.send("", fragment(7, 3, 1, "one "), bound(protocol.Always, "P1again"))
		tenant, carrier := w.tenant("shop", "smpp"), w.carrier("a", 8)
		carrier.none()
		w.send("", fragment(7, 3, 3, "three"), bound(protocol.NoReceipt, "P3"))
		delivery := carrier.one()
		require.Equal(t, "one two three", bodyOf(delivery))
		carrier.accept(delivery, "1")
		w.receipt("a", "1", protocol.Delivered)
		var told []string
		for _, delivery := range tenant.drain() {
			told = append(told, delivery.Event.TenantID)
		}
		require.ElementsMatch(t, []string{"P1", "P1again", "P2"}, told)
		w.expectStatus(first, message.Delivered)
	})
}

func TestTwoMessagesUnderOneReferenceBothComplete(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 8)
		w.send("", fragment(135, 2, 1, "A1"))
		w.send("", fragment(135, 2, 1, "B1"))
		w.send("", fragment(135, 2, 2, "A2"))
		w.send("", fragment(135, 2, 2, "B2"))
		deliveries := carrier.take()
		require.Equal(t, []string{"A1A2", "B1B2"}, []string{bodyOf(deliveries[0]), bodyOf(deliveries[1])})
	})
}

func TestSubmitWithAPartMissingFailsAndNothingLeaves(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		tenant, carrier := w.tenant("shop", "smpp"), w.carrier("a", 8)
		id := w.send("", fragment(7, 2, 1, "one"), bound(protocol.Always, "P1"))
		wait(5 * time.Minute)
		carrier.none()
		require.Equal(t, protocol.Rejected, tenant.one().Event.Report.State)
		require.Equal(t, "only 1 of its 2 parts arrived", w.message(id).Reason)
	})
}

func TestLongReplyIsJoinedOrElseDeliveredAsIncomplete(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		hook := w.webhook()
		for _, index := range []uint8{2, 1, 1, 3} {
			w.reply("8613800138000", "10690001", string('0'+rune(index)), text.Concat{Ref: 300, Total: 3, Index: index})
		}
		whole := hook.acceptAll()[0].Event
		require.Equal(t, "123", whole.Content.Body)
		require.Equal(t, phone, whole.From)
		require.False(t, whole.Incomplete)

		w.reply("8613800138000", "10690001", "half", text.Concat{Ref: 1, Total: 2, Index: 1})
		hook.none()
		wait(5 * time.Minute)
		half := hook.one().Event
		require.Equal(t, "half", half.Content.Body)
		require.True(t, half.Incomplete)
	})
}

func TestReplyPrefersABoundConnectionToTheWebhook(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		hook, tenant := w.webhook(), w.tenant("shop", "cmpp")
		w.reply(phone, "10690001", "hi", text.Concat{})
		delivery := tenant.one()
		require.Equal(t, "hi", bodyOf(delivery))
		hook.none()
		tenant.lose(delivery)
		hook.one()
	})
}

const sharing = `
tenants:
  - {name: shop, api_key: shop-key}
  - {name: bank, api_key: bank-key}
  - {name: owner, api_key: owner-key, sender: "10690009"}
`

func TestReplyGoesToTheOwnerElseTheLastWriterElseIsKept(t *testing.T) {
	run(t, sharing+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 8)
		links := map[string]*sender{}
		for _, name := range []string{"shop", "bank", "owner"} {
			links[name] = w.tenant(name, "smpp")
		}
		for _, name := range []string{"shop", "bank"} {
			work, _ := w.work(name, "hello", from("5550"))
			w.do(work)
			carrier.drain()
		}
		w.reply(phone, "5550", "to the last writer", text.Concat{})
		w.reply(phone, "10690009123", "to the owner", text.Concat{})
		w.reply("+8613900000000", "5550", "to nobody", text.Concat{})
		links["shop"].none()
		require.Equal(t, "to the last writer", bodyOf(links["bank"].one()))
		require.Equal(t, "to the owner", bodyOf(links["owner"].one()))
		kept, err := w.Committer.Unclaimed(t.Context(), 0, 10)
		require.NoError(t, err)
		require.Len(t, kept, 1)
		require.Equal(t, "to nobody", kept[0].Content.Body)
	})
}

func TestOptOutByReplyStopsQueuedMarketingOnlyAndSurvivesACrash(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		sale, notice := w.send("sale", class(model.Marketing)), w.send("notice")
		w.reply(phone, "10690001", "STOP", text.Concat{})
		w.Crash()
		require.Equal(t, notice, w.carrier("a", 8).one().ID)
		require.NotZero(t, w.message(sale).Done)
	})
}
