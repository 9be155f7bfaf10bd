package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

// split sends a text, and returns the content of each part as the carrier got it.
func (w *world) split(body string, octets ...int) (contents []string) {
	w.t.Helper()
	before := len(w.smsc.Texts())
	w.send(body)
	got := w.smsc.ExpectTexts(w.t, before+1)[before]
	assert.Equal(w.t, body, got.Body)
	var lengths []int
	for _, part := range got.Parts {
		contents, lengths = append(contents, string(part.Segment.Body)), append(lengths, len(part.Segment.Body))
	}
	require.Equal(w.t, octets, lengths)
	return contents
}

func TestE1ATwoSeptetCharacterAtALimit(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.split(strings.Repeat("a", 160), 160)
		w.split(strings.Repeat("a", 158)+"]", 160)
		w.split(strings.Repeat("a", 159)+"]", 153, 8)
		w.split(strings.Repeat("€", 153), 152, 152, 2)
		parts := w.split(strings.Repeat("a", 152)+"€"+strings.Repeat("b", 10), 152, 12)
		assert.Equal(t, "\x1B\x65", parts[1][:2])
	})
}

func TestE2ASurrogatePairAtALimit(t *testing.T) {
	stories(t, everyDialect, setup{}, func(t *testing.T, w *world) {
		parts := w.split(strings.Repeat("ж", 66)+"😀"+strings.Repeat("ж", 5), 132, 14)
		assert.Equal(t, "\xD8\x3D\xDE\x00", parts[1][:4])
		w.split(strings.Repeat("😀", 35), 140)
		w.split(strings.Repeat("😀", 67), 132, 132, 4)
	})
}

func TestE3EachLinkHasItsOwnDefaultAlphabet(t *testing.T) {
	t.Parallel()
	for alphabet, want := range map[string][2]string{"gsm": {"\x00\x11\x01", "\x7E"}, "latin1": {"\x40\x5F\xA3", "\xFC"}} {
		t.Run(alphabet, func(t *testing.T) {
			story(t, setup{channel: "options: {alphabet: " + alphabet + "}", shop: "options: {smpp: {alphabet: latin1}}"}, func(t *testing.T, w *world) {
				w.send("@_£")
				require.NoError(t, w.bind(shop).SendRaw([]byte(smppPDU(submitSM, 0, 900, shortMessage(toPhone, 0, 0, "\xFC")))))
				w.smsc.ExpectSubmits(t, 2)
				assert.Contains(t, w.wire.String(), "\x00\x00\x03"+want[0])
				assert.Contains(t, w.wire.String(), "\x00\x00\x01"+want[1])
			})
		})
	}
}

func TestE4UDHIsTheDefaultAndOthersAreAChoice(t *testing.T) {
	t.Parallel()
	body := strings.Repeat("a", 400)
	for keys, mark := range map[string]string{
		"":                                  "\x03\x01" + body[:153],
		"options: {long_messages: sar}":     tlv(0x020E, "\x03"),
		"options: {long_messages: payload}": tlv(tagPayload, body),
	} {
		t.Run(keys, func(t *testing.T) {
			story(t, setup{channel: keys}, func(t *testing.T, w *world) {
				w.allDelivered(w.send(body))
				assert.Equal(t, body, w.smsc.Texts()[0].Body)
				assert.Contains(t, w.wire.String(), mark)
			})
		})
	}
}

func TestE5ContentInMessagePayload(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.inject(smppPDU(deliverSM, 0, 900, shortMessage(fromPhone, 0, 0, "")+tlv(tagPayload, "STOP")))
		assert.Equal(t, "STOP", w.events("shop", 1)[0].Text)

		long := strings.Repeat("b", 400)
		require.NoError(t, w.bind(shop).SendRaw([]byte(smppPDU(submitSM, 0, 900, shortMessage(toPhone, 0, 0, "")+tlv(tagPayload, long)))))
		assert.Equal(t, long, w.smsc.ExpectTexts(t, 1)[0].Body)
	})
}

func TestE6InboundPartsOutOfOrderRepeatedOrMissing(t *testing.T) {
	stories(t, everyDialect, setup{in: "smpp", top: "messages: {assembly_timeout: 20s}"}, func(t *testing.T, w *world) {
		body := strings.Repeat("一", 67) + strings.Repeat("二", 67) + "三"
		require.NoError(t, w.smsc.SendReply(testkit.Reply{From: phone, To: shop.sender, Text: body, Order: []int{2, 1, 1, 3}}))
		assert.Equal(t, body, w.events("shop", 1)[0].Text)

		// One 16-bit reference from two phones, with their parts interleaved.
		for _, index := range []uint8{2, 1} {
			for _, from := range phones(0, 2) {
				parts, err := w.smsc.Compose(from, shop.sender, text.Content{Body: fmt.Sprint(from, "/", index)})
				require.NoError(t, err)
				parts[0].Segment.Concat = text.NewConcat(0x1234, 2, index)
				require.NoError(t, w.smsc.SendReplyParts("", parts...))
			}
		}
		for _, e := range w.events("shop", 3)[1:] {
			assert.Equal(t, e.From+"/1"+e.From+"/2", e.Text)
		}

		require.NoError(t, w.smsc.SendReply(testkit.Reply{From: phone, To: shop.sender, Text: body, Order: []int{1, 2}}))
		partial := w.events("shop", 4)[3]
		assert.True(t, partial.Incomplete)
		assert.Equal(t, strings.TrimSuffix(body, "三"), partial.Text)
	})
}

func TestE6APartRepeatedAfterItsMessageIsWhole(t *testing.T) {
	stories(t, everyDialect, setup{in: "smpp", top: "messages: {assembly_timeout: 20s}"}, func(t *testing.T, w *world) {
		parts, err := w.smsc.Compose(phone, shop.sender, text.Content{Body: threeParts})
		require.NoError(t, err)
		require.NoError(t, w.smsc.SendReplyParts("", parts...))
		w.events("shop", 1)
		require.NoError(t, w.smsc.SendReplyParts("", parts[2]))
		testkit.Advance(30 * time.Second)
		assert.Equal(t, threeParts, w.events("shop", 1)[0].Text)

		require.NoError(t, w.smsc.SendReplyParts("", parts...))
		assert.Equal(t, threeParts, w.events("shop", 2)[1].Text, "the phone sent it all again")
	})
}

func TestE7RoomForTheCarriersSignature(t *testing.T) {
	stories(t, everyDialect, setup{channel: "signature_length: 4"}, func(t *testing.T, w *world) {
		w.split(strings.Repeat("好", 66), 2*66)
		w.split(strings.Repeat("好", 67), 2*63, 2*4)
		w.split(strings.Repeat("a", 131), 2*63, 2*67, 2)
	})
}

func TestE8MoreLongMessagesThanReferences(t *testing.T) {
	stories(t, []string{"smpp", "sgip"}, setup{carrier: testkit.CarrierConfig{ReceiptDelay: 5 * time.Second}}, func(t *testing.T, w *world) {
		to := slices.Concat([]string{phone}, phones(0, 255), []string{phone}, phones(255, 10))
		var ids []string
		for batch := range slices.Chunk(to, 256) {
			ids = append(ids, w.sendAs(shop, draft{To: batch, Text: strings.Repeat("长", 71)})...)
		}
		w.allDelivered(ids...)
		texts := w.smsc.Texts()
		require.Len(t, texts, len(to))
		texts = slices.DeleteFunc(slices.Clone(texts), func(x testkit.Text) bool { return x.To != phone })
		assert.NotEqual(t, texts[0].Parts[0].Segment.Concat.Ref, texts[1].Parts[0].Segment.Concat.Ref)
	})
}
