package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

const tagEntity, tagTemplate, tagBilling = 0x1400, 0x1401, 0x060B

var (
	smppSubmit = pdu{"source_npi": "\x01", "from": shop.sender, "dest_ton": "\x01", "dest_npi": "\x01", "to": phone[1:], "content": "hi"}
	smppReply  = pdu{"source_ton": "\x01", "source_npi": "\x01", "from": phone[1:], "dest_npi": "\x01", "to": shop.sender, "content": "hi"}

	chineseSubmit = pdu{"from": shop.sender, "count": "\x01", "to": phone[1:], "content": "hi"}
	chineseReply  = pdu{"from": phone[1:], "to": shop.sender, "content": "hi"}
)

// smppReceipt is a carrier's, about the message that it knows by an id.
func smppReceipt(id, word string) pdu {
	return smppReply.with(pdu{"esm_class": "\x04", "content": "id:" + id + " stat:" + word})
}

// leftOut returns what the shop's only message names as not carried.
func (w *world) leftOut() []string {
	var page struct {
		Items []struct {
			Attempts []struct {
				LeftOut []string `json:"left_out"`
			}
		}
	}
	require.NoError(w.t, json.Unmarshal(w.API(shop.key, http.MethodGet, "/v1/messages", "").Body, &page))
	return only(w.t, only(w.t, page.Items).Attempts).LeftOut
}

func TestAChannelChoosesWhichTLVsPass(t *testing.T) {
	t.Parallel()
	entity, template, billing := tlv(tagEntity, "1101\x00"), tlv(tagTemplate, "1107"), tlv(tagBilling, "\x80fee")
	for options, want := range map[string]struct {
		tlvs    string
		leftOut []string
	}{
		"":                                  {entity + template, []string{"billing_identification"}},
		"tlvs: [{tag: 0x1400, text: ours}]": {tlv(tagEntity, "ours") + template, []string{"billing_identification"}},
		"pass_tlvs: [0x1401]":               {template, []string{"0x1400", "billing_identification"}},
		"pass_tlvs: [others, 0x060B]":       {entity + template + billing, nil},
		"pass_tlvs: []":                     {"", []string{"0x1400", "0x1401", "billing_identification"}},
		"version: 3.3":                      {"", []string{"0x1400", "0x1401", "billing_identification"}},
	} {
		t.Run(options, func(t *testing.T) {
			story(t, setup{channel: "options: {" + options + "}"}, func(t *testing.T, w *world) {
				got := only(t, w.relay().submits(smppSubmit.with(pdu{"tlvs": entity + template + billing})))
				assert.Equal(t, tlvsOf(want.tlvs), tlvsOf(got["tlvs"]))
				assert.Equal(t, want.leftOut, w.leftOut())
			})
		})
	}
}

func TestTLVsWaitInTheStoreWithTheirMessage(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		require.Empty(t, r.submits(smppSubmit.with(pdu{"schedule": "000000001000000R", "tlvs": tlv(tagEntity, "1101")})))
		w.Restart()
		testkit.Advance(10 * time.Minute)
		assert.Equal(t, tlv(tagEntity, "1101"), only(t, w.wire.take("smpp", submitLayouts["smpp"]))["tlvs"])
	})
}

func TestTLVsPassThroughHTTPOrAreRefusedByName(t *testing.T) {
	story(t, setup{top: "named_tlvs: [{name: entity, tag: 0x1400, type: string}]"}, func(t *testing.T, w *world) {
		post := func(tlvs string) (int, string) {
			answer := w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", "text": "hi", "tlvs": [`+tlvs+`]}`)
			return answer.Status, string(answer.Body)
		}
		status, _ := post(`{"tag": "entity", "text": "1101"}, {"tag": "0x1401", "hex": "00ff"}`)
		require.Equal(t, http.StatusAccepted, status)
		w.events("shop", 1)
		assert.Equal(t, tlv(tagEntity, "1101\x00")+tlv(tagTemplate, "\x00\xff"), only(t, w.wire.take("smpp", submitLayouts["smpp"]))["tlvs"])

		for tag, code := range map[string]string{"billing_identification": "tlv_not_carried", "message_payload": "bad_tlv"} {
			status, problem := post(`{"tag": "` + tag + `", "hex": "80"}`)
			assert.Equal(t, 4, status/100)
			assert.Contains(t, problem, code)
			assert.Contains(t, problem, tag)
		}

		w.inject(deliverLayouts["smpp"].frame("smpp", 900, smppReply.with(pdu{"tlvs": tlv(tagTemplate, "ab")})))
		assert.Contains(t, string(w.hook.ExpectCalls(t, 2)[1].Body), `"tag":"0x1401"`)
	})
}

func TestWhatAnotherProtocolHasNoPlaceForIsNamed(t *testing.T) {
	t.Parallel()
	t.Run("smpp to cmpp", func(t *testing.T) {
		story(t, setup{out: "cmpp3"}, func(t *testing.T, w *world) {
			only(t, w.relay().submits(smppSubmit.with(pdu{"esm_class": "\x80", "tlvs": tlv(tagEntity, "1101") + tlv(tagReference, "ab")})))
			assert.Equal(t, []string{"0x1400", "reply path"}, w.leftOut())
		})
	})
	t.Run("smpp to smgp", func(t *testing.T) {
		story(t, setup{out: "smgp"}, func(t *testing.T, w *world) {
			got := only(t, w.relay().submits(smppSubmit.with(pdu{"tlvs": tlv(tagEntity, "1101") + tlv(0x000D, "\x01")})))
			assert.Equal(t, tlv(tagEntity, "1101"), got["tlvs"], "a standard tag means something else there")
			assert.Equal(t, []string{"source_addr_subunit"}, w.leftOut())
		})
	})
	t.Run("cmpp to smpp", func(t *testing.T) {
		story(t, setup{in: "cmpp3"}, func(t *testing.T, w *world) {
			only(t, w.relay().submits(chineseSubmit.with(pdu{"link": "LINK1"})))
			assert.Equal(t, []string{"LinkID"}, w.leftOut())
		})
	})
	t.Run("cmpp to smgp", func(t *testing.T) {
		story(t, setup{in: "cmpp3", out: "smgp"}, func(t *testing.T, w *world) {
			assert.Equal(t, tlv(3, padded("LINK1", 20)), only(t, w.relay().submits(chineseSubmit.with(pdu{"link": "LINK1"})))["tlvs"])
			assert.Empty(t, w.leftOut())
		})
	})
}

func TestATenantCannotBillAPhoneUnlessTheChannelListsIt(t *testing.T) {
	stories(t, []string{"cmpp2", "cmpp3", "sgip", "smgp"}, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		billed := chineseSubmit.with(pdu{"service": "THEIRS", "fee_type": "\x02", "fee_code": "500", "payer": "13900139000", "tlvs": tlv(4, "\x03")})
		assert.Equal(t, only(t, r.submits(chineseSubmit)), only(t, r.submits(billed)))
	})
}

func TestASubmitThatCannotBeHonouredIsRefusedByName(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		for want, change := range map[int]pdu{
			0x43: {"esm_class": "\x02"}, 0x51: {"dest_npi": "\x06"}, 0x63: {"canned": "\x07"},
			0xC2: {"tlvs": tlv(tagEntity, strings.Repeat("x", 2045))},
		} {
			status, _ := r.smppAnswer(submitLayouts["smpp"], smppSubmit.with(change))
			assert.Equal(t, want, status)
		}
		assert.Empty(t, w.smsc.Submits())
	})
}

func TestARecipientsPseudonymIsRefused(t *testing.T) {
	stories(t, []string{"cmpp3", "smgp"}, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		assert.Empty(t, r.submits(chineseSubmit.with(pdu{"to_type": "\x01", "tlvs": tlv(7, "\x01")})))
		assert.Empty(t, r.submits(chineseSubmit.with(pdu{"to_type": "\x01", "tlvs": tlv(8, "A1B2")})))
		assert.EqualValues(t, 2, w.metric("admission_refused_total", `"bad_number"`))
		assert.Len(t, r.submits(chineseSubmit), 1)
	})
}

func TestAReceiptRepeatsEachPartsReferenceAndHasTheCarriersTLVs(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.script(testkit.Outcome{ID: "7", NoReceipt: true})
		r, references := w.relay(), map[string]string{}
		for index, reference := range []string{"\x00\x0a", "\x00\x0b"} {
			_, id := r.smppAnswer(submitLayouts["smpp"], smppSubmit.with(pdu{
				"esm_class": "\x40", "registered": "\x01", "content": "\x05\x00\x03\x09\x02" + octet(index+1) + "half", "tlvs": tlv(tagReference, reference),
			}))
			references[id+"\x00"] = reference
		}
		receipts := r.delivers(smppReceipt("7", "UNDELIV").with(pdu{"tlvs": tlv(0x1501, "23415") + tlv(0x0423, "\x08\x00\x22")}))
		require.Len(t, receipts, 2)
		for _, receipt := range receipts {
			tlvs := tlvsOf(receipt["tlvs"])
			assert.Equal(t, references[only(t, tlvs[tagReceiptedID])], only(t, tlvs[tagReference]))
			assert.Equal(t, "23415", only(t, tlvs[0x1501]))
			assert.Equal(t, "\x08\x00\x22", only(t, tlvs[0x0423]))
		}
	})
}

// chineseReceipt is a DELIVRD for a submit that the first carrier has read, unless in SGIP.
func (r *relay) chineseReceipt() pdu {
	id := only(r.t, r.smsc.Submits()).ID
	if r.out == "smgp" {
		content := "id:" + unhex(r.t, id) + " sub:001 dlvrd:001 submit date:0001010800 done date:0001010800 stat:DELIVRD err:000 text:"
		return chineseReply.with(pdu{"is_report": "\x01", "content": padded(content, 122)})
	}
	width := map[string]int{"cmpp2": 21, "cmpp3": 32}[r.out]
	return chineseReply.with(pdu{"is_report": "\x01", "content": u64(r.t, id) + "DELIVRD00010108000001010800" + padded(phone[1:], width+4)})
}

func TestAChineseReceiptKeepsItsLinkIDAndReserve(t *testing.T) {
	stories(t, []string{"cmpp2", "cmpp3", "sgip", "smgp"}, setup{}, func(t *testing.T, w *world) {
		w.script(noReceipt)
		r, own := w.relay(), pdu{"link": "LINK1", "reserve": "R\x00\xff", "tlvs": tlv(3, padded("LINK1", 20)) + tlv(0x1501, "v")}
		r.tenantWrites(submitLayouts[w.in], chineseSubmit.with(pdu{"registered": "\x01", "service": "NEWS"}))
		var got pdu
		if w.in == "sgip" {
			r.carrierWrites(sgipReport, own.with(pdu{"id": only(t, w.wire.frames(submitLayouts["sgip"].command))[8:20], "from": phone[1:]}))
			got = only(t, r.atTenant.take("sgip", sgipReport))
		} else {
			got = only(t, r.delivers(r.chineseReceipt().with(own)))
		}
		for name, want := range own.with(pdu{"service": "NEWS"}) {
			if value, has := got[name]; has {
				assert.Equal(t, want, value, name)
			}
		}
	})
}

func TestDataSMCarriesItsTLVs(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		r := w.relay()
		data := layout{dataSM, "service:c source_ton:1 source_npi:1 from:c dest_ton:1 dest_npi:1 to:c esm_class:1 registered:1 coding:1 tlvs:*"}
		content := pdu{"tlvs": tlv(tagPayload, "hello") + tlv(tagEntity, "1101")}
		r.tenantWrites(data, smppSubmit.with(content))
		r.carrierWrites(data, smppReply.with(content))
		for _, got := range []pdu{only(t, w.wire.take("smpp", submitLayouts["smpp"])), only(t, r.atTenant.take("smpp", deliverLayouts["smpp"]))} {
			assert.Equal(t, []string{"hello", tlv(tagEntity, "1101")}, []string{got["content"], got["tlvs"]})
		}
	})
}
