package compat_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	entityTLV = "\x14\x00\x00\x04a&b\x00"
	countTLV  = "\x14\x02\x00\x02\x01\x02"
)

func TestKannelMetaData(t *testing.T) {
	const metaData = "?http?x=1?smpp?entity=old&Entity=a%26b&count=258&"
	run(t, "", func(t *testing.T, w *world) {
		for _, send := range []func() string{
			func() string { return w.get(sendsms + valid + "&meta-data=" + url.QueryEscape(metaData)) },
			func() string {
				return w.post(sendsms, "text/plain", "hi", "X-Kannel-Username", "shop", "X-Kannel-Password", "secret",
					"X-Kannel-To", "8613800138000", "X-Kannel-Meta-Data", metaData)
			},
			func() string {
				return w.post(sendsms, "text/xml", `<message><submit><from><user>shop</user><pass>secret</pass></from>
					<da><number>8613800138000</number></da><meta-data><![CDATA[`+metaData+`]]></meta-data></submit></message>`)
			},
		} {
			require.Equal(t, accepted, send())
			assert.Equal(t, protocol.TLVs(entityTLV+countTLV), w.only().Extras.TLVs)
		}

		require.Equal(t, accepted, w.get(sendsms+valid+"&rpi=1&meta-data="+url.QueryEscape("?smpp?source_addr_ton=3")))
		delivery := w.only()
		assert.Equal(t, protocol.Numbering{Set: true, TON: 3, NPI: 1}, delivery.FromNumbering)
		assert.EqualValues(t, 1, delivery.Extras.Octet(protocol.ReplyPath))

		for given, want := range map[string]string{
			"?smpp?<b>=1":                               "400 Meta-Data: &#34;&lt;b&gt;&#34; is neither the name of a TLV",
			"?smpp?count=70000":                         "400 Meta-Data: count takes a whole number from 0 to 65535, rejected",
			"?smpp?source_addr_npi=x":                   "400 Meta-Data: source_addr_npi takes a whole number",
			"?smpp?message_payload=x":                   "message_payload is made from the text",
			"entity=1":                                  "400 Meta-Data: it must be like ?smpp?name=value",
			"?smpp?entity=a?b":                          "400 Meta-Data: it must be like ?smpp?name=value",
			"?smpp?" + strings.Repeat("count=1&", 2000): "must together fit 2048 bytes",
		} {
			assert.Contains(t, w.get(sendsms+valid+"&meta-data="+url.QueryEscape(given)), want)
		}
		assert.Empty(t, w.sent())
	})
}

func TestJasminCustomTLVs(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		for given, want := range map[string]protocol.TLVs{
			`{"0x1400": "a&b", "5122": 258}`:                                  entityTLV + countTLV,
			`{"0x1400:OctetString": "v", "0x1401:Int8": 1707167205648943173}`: "\x14\x00\x00\x01v\x14\x01\x00\x08\x17\xb1\x13\x87\x50\xe6\xc8\x45",
			`[[5120, null, "COctetString", "a&b"], [5122, "0x0102"]]`:         entityTLV + countTLV,
			`[{"tag": "0x1401", "value": 12}]`:                                "\x14\x01\x00\x0212",
			` [ ] `:                                                           "", `{}`: "", `null`: "",
		} {
			uuid(t, w.get("/send?"+hi+"&custom_tlvs="+url.QueryEscape(given)))
			assert.Equal(t, want, w.only().Extras.Value().TLVs, given)
			uuid(t, w.post("/send?"+hi, "application/json", `{"custom_tlvs": `+given+`}`))
			assert.Equal(t, want, w.only().Extras.Value().TLVs, given)
		}
		for given, want := range map[string]string{
			`{"0x1400": `:           "write {",
			`{"0x1400": ["v"]}`:     "write {",
			`[[5120]]`:              "write {",
			`{"0x1400:Float": 1}`:   `"Float" is not a type of TLV`,
			`{"0x1401:Int1": 256}`:  "0x1401 takes a whole number from 0 to 255",
			`{"0x060B": "premium"}`: "no channel of the route passes the TLV billing_identification",
		} {
			assert.Contains(t, w.get("/send?"+hi+"&custom_tlvs="+url.QueryEscape(given)), `400 Error "Argument [custom_tlvs] has an invalid value: [`+want)
		}
		assert.Empty(t, w.sent())
	})
}

func TestKannelChoosesAChannel(t *testing.T) {
	for _, c := range []struct{ tenant, smsc, want string }{
		{"channels: [b]", "", "a"}, {"channels: [b]", "b", "b"}, {"channels: [b]", "+gold", "b"},
		{"channels: [b]", "a", ""}, {"", "b", ""}, {"ignore_channel: true", "b", "a"},
		{"channels: [b], ignore_channel: true", "b", "b"}, {"channels: [b], ignore_channel: true", "other", "a"},
	} {
		run(t, c.tenant, func(t *testing.T, w *world) {
			other := &world{t: t}
			defer w.Committer.OpenCarrier("b/main", other, 100).Close(nil)
			reply := w.get(sendsms + valid + "&smsc=" + c.smsc)
			if c.want == "" {
				assert.Contains(t, reply, "403 channel: the tenant may not choose a channel named", c)
			}
			assert.Equal(t, c.want, strings.Repeat("a", len(w.sent()))+strings.Repeat("b", len(other.sent())), c)
		})
	}
}

func TestDeniedDestinations(t *testing.T) {
	run(t, `destinations: ["86"], denied_destinations: ["8613900139000"]`, func(t *testing.T, w *world) {
		require.Equal(t, accepted, w.get(sendsms+login+"&to=8613900139000+8613900139001+8617000000000"))
		assert.Equal(t, "+8613900139001", w.only().To)
	})
}

func TestAReceiptsTLVsReachTheTenantsOwnDLRURL(t *testing.T) {
	run(t, `dlr_url: "`+hookURL+`/%d?D=%D&count=%#smpp#count#"`, func(t *testing.T, w *world) {
		require.Equal(t, accepted, w.get(sendsms+valid+"&dlr-mask=1"))
		w.play(false)
		report := message.Report{State: protocol.Delivered, Extras: &protocol.Extras{Family: "smpp", TLVs: countTLV + "\x15\x00\x00\x01x"}}
		w.do(&committer.Work{Receipts: []message.Receipt{{Account: "a/main", CarrierID: "00ab", Report: report}}})
		assert.Equal(t, "?orig_msg?dlr_mask=1&?smpp?dlr_err=%03%00%00&count=258& 258", w.told("D", "count"))
		assert.Equal(t, "/1", w.hook.Calls()[0].URL.Path)
	})
}

func TestARepliesTLVsReachTheWebhook(t *testing.T) {
	reply := func(w *world) {
		w.hook.OnCall(acknowledge)
		extras := &protocol.Extras{Family: "smpp", TLVs: entityTLV + "\x02\x04\x00\x02\x00\x07"}
		w.do(&committer.Work{Replies: []committer.Reply{{Account: "a/main", From: "+8613800138000", To: "10690001",
			Segment: text.Segment{Coding: text.GSM, Body: []byte("hi")}, Extras: extras.With(protocol.ReplyService, "a\r\nb")}}})
	}
	run(t, `webhook: {format: jasmin, method: get, url: "`+hookURL+`"}`, func(t *testing.T, w *world) {
		reply(w)
		assert.Equal(t, `{"user_message_reference":7} [{"tag":5120,"length":4,"type":"OctetString","value":"61266200"}]`, w.told("tlv_params", "custom_tlvs"))
		assert.Equal(t, "GET", w.hook.Calls()[0].Method)
	})
	run(t, `webhook: {format: kannel, method: post, url: "`+hookURL+`/?e=%#smpp#entity#"}`, func(t *testing.T, w *world) {
		reply(w)
		require.Equal(t, "a&b", w.told("e"))
		call := w.hook.Calls()[0]
		assert.Equal(t, []string{"POST", "hi", "?smpp?entity=a%26b&", "a%0D%0Ab"},
			[]string{call.Method, string(call.Body), call.Header.Get("X-Kannel-Meta-Data"), call.Header.Get("X-Kannel-BInfo")})
	})
}
