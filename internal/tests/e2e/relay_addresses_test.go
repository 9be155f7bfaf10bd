package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// address returns a PDU's "source" or "dest" as TON/NPI and value.
func (p pdu) address(end string) string {
	value := map[string]string{"source": p["from"], "dest": p["to"]}[end]
	return fmt.Sprintf("%d/%d %s", p.number(end+"_ton"), p.number(end+"_npi"), value)
}

func (p pdu) withAddress(end, address string) pdu {
	types, value, _ := strings.Cut(address, " ")
	name := map[string]string{"source": "from", "dest": "to"}[end]
	return p.with(pdu{end + "_ton": octet(int(types[0] - '0')), end + "_npi": octet(int(types[2] - '0')), name: value})
}

func TestAStatedTypeOfNumberIsBelievedInBothDirections(t *testing.T) {
	t.Parallel()
	for country, becomes := range map[string]map[string]string{
		"": {
			"2/1 2025550143": "2/1 2025550143", "0/8 2025550143": "0/8 2025550143", "0/1 61234": "0/1 61234",
			"0/1 447700900123": "1/1 447700900123", "2/1 447400123456": "1/1 447400123456",
		},
		"US": {"2/1 2025550143": "1/1 12025550143", "0/8 2025550143": "1/1 12025550143", "4/1 5550143": "4/1 5550143"},
		"GB": {
			"0/1 61234": "0/1 61234", "2/1 61234": "2/1 61234", "6/0 123": "6/0 123", "3/9 7700900123": "3/9 7700900123",
			"2/1 07700900123": "1/1 447700900123", "1/1 12025550143": "1/1 12025550143",
		},
	} {
		t.Run(country, func(t *testing.T) {
			story(t, setup{top: "numbers: {default_country: '" + country + "'}"}, func(t *testing.T, w *world) {
				r := w.relay()
				for written, want := range becomes {
					r.atTenant.frames(0)
					submit := smppSubmit.withAddress("dest", written).with(pdu{"registered": "\x01"})
					assert.Equal(t, want, only(t, r.submits(submit)).address("dest"), "a submit to %s", written)
					assert.Equal(t, written, only(t, r.atTenant.take("smpp", deliverLayouts["smpp"])).address("source"), "its receipt")
					assert.Equal(t, want, only(t, r.delivers(smppReply.withAddress("source", written))).address("source"), "a reply from %s", written)
				}
			})
		})
	}
}

func TestAShortCodeStaysOneOverHTTP(t *testing.T) {
	story(t, setup{top: "numbers: {default_country: GB}"}, func(t *testing.T, w *world) {
		id := w.sendAs(shop, draft{To: []string{"61234"}, Text: "hi"})[0]
		assert.Equal(t, "61234", w.allDelivered(id)[0].To)
		assert.Equal(t, "0/1 61234", only(t, w.wire.take("smpp", submitLayouts["smpp"])).address("dest"))
		assert.Contains(t, string(w.API(shop.key, http.MethodGet, "/v1/messages?phone=61234", "").Body), id)
		w.phoneWrites("61234", shop.sender, "yes")
		assert.Equal(t, "61234", w.events("shop", 2)[1].From)
	})
}

func TestAStatedTypeIsNoWayRoundAnOptOutOrAnAllowance(t *testing.T) {
	story(t, setup{top: "numbers: {default_country: GB}", shop: "class: marketing, per_phone: {messages: 1, period: 1h}"}, func(t *testing.T, w *world) {
		r := w.relay()
		passes := func(to string) bool { return len(r.submits(smppSubmit.withAddress("dest", to))) == 1 }
		w.phoneWrites("+447700900123", shop.sender, "STOP")
		for _, to := range []string{"2/1 07700900123", "3/1 7700900123", "4/1 447700900123", "0/9 07700900123"} {
			assert.False(t, passes(to), to)
		}
		require.True(t, passes("1/1 447700900124"))
		assert.False(t, passes("3/1 7700900124"))

		r.delivers(smppReply.withAddress("source", "6/0 12").with(pdu{"content": "STOP"}))
		assert.False(t, passes("6/0 12"))
		assert.True(t, passes("6/0 13"))
	})
}

func TestNamesFollowEachLinksCharacterSet(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]string{
		"": "B\x5cRSE", "alphabet: latin1": "B\xd6RSE", "alphabet: utf8": "BÖRSE", "address_charset: latin1": "B\xd6RSE",
		"address_charset: utf8": "BÖRSE", "alphabet: latin1, address_charset: gsm": "B\x5cRSE",
	} {
		t.Run(options, func(t *testing.T) {
			story(t, setup{shop: "senders: [BÖRSE]", channel: "options: {" + options + "}"}, func(t *testing.T, w *world) {
				r := w.relay()
				for _, written := range []string{"B\xd6RSE", "B\x5cRSE", "BÖRSE"} {
					assert.Equal(t, "5/0 "+want, only(t, r.submits(smppSubmit.withAddress("source", "5/0 "+written))).address("source"))
				}
				assert.Equal(t, "5/0 B\x5cRSE", only(t, r.delivers(smppReply.withAddress("dest", "5/0 "+want))).address("dest"))
			})
		})
	}
}

func TestANameOnAChineseLinkIsInGB18030(t *testing.T) {
	stories(t, []string{"cmpp3", "sgip", "smgp"}, setup{shop: "senders: [银行]"}, func(t *testing.T, w *world) {
		const name = "\xd2\xf8\xd0\xd0"
		assert.Equal(t, name, only(t, w.relay().submits(chineseSubmit.with(pdu{"from": name})))["from"])
	})
}

func TestTheDefaultSenderHasItsOwnType(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		assert.Equal(t, "0/1 "+shop.sender, only(t, w.relay().submits(smppSubmit.withAddress("source", "5/0 "))).address("source"))
	})
}

func TestNumberingOptionsReachTheCarrier(t *testing.T) {
	t.Parallel()
	const forced = "source_ton: 2, source_npi: 8, destination_ton: 2"
	for keys, want := range map[string]string{
		"options: {" + forced + "}":                         "2/8 Acme to 2/1 447700900123",
		"options: {" + forced + ", detect_numbering: true}": "5/0 Acme to 1/1 447700900123",
		"number_format: written":                            "5/0 Acme to 0/1 07700900123",
	} {
		t.Run(keys, func(t *testing.T) {
			story(t, setup{top: "numbers: {default_country: GB}", shop: "senders: [Acme]", channel: keys}, func(t *testing.T, w *world) {
				got := only(t, w.relay().submits(smppSubmit.withAddress("source", "5/0 Acme").withAddress("dest", "0/1 07700900123")))
				assert.Equal(t, want, got.address("source")+" to "+got.address("dest"))
			})
		})
	}
}

func TestEachRecipientOfASubmitMultiKeepsItsType(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		multi := layout{0x21, strings.Replace(smppFields, "dest_ton:1 dest_npi:1 to:c", "to:*", 1)}
		r.tenantWrites(multi, smppSubmit.with(pdu{
			"to": "\x03\x01\x03\x09700\x00\x01\x01\x01447700900123\x00\x01\x06\x00123\x00", "tlvs": tlv(tagEntity, "1101"),
		}))
		var got []string
		for _, submit := range w.wire.take("smpp", submitLayouts["smpp"]) {
			got = append(got, submit.address("dest"))
			assert.Equal(t, tlv(tagEntity, "1101"), submit["tlvs"])
		}
		assert.ElementsMatch(t, []string{"3/9 700", "1/1 447700900123", "6/0 123"}, got)
	})
}
