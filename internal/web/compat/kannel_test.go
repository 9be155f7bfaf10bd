package compat_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const accepted = "202 0: Accepted for delivery"

func dlr(mask int, escapes string) string {
	return fmt.Sprintf("&dlr-mask=%d&dlr-url=%s", mask, url.QueryEscape(hookURL+"/?"+escapes))
}

func TestKannelRefusals(t *testing.T) {
	run(t, `max_parts: 1, daily_quota: 1, forbidden_words: ["<b>"]`, func(t *testing.T, w *world) {
		for query, want := range map[string]string{
			login:                                         "400 Missing receiver number, rejected",
			login + "&to=":                                "400 Empty receiver number not allowed, rejected",
			login + "&to=x&udh=%02%00":                    "400 UDH field misformed, rejected",
			login + "&to=x&coding=3":                      "400 Number(s) has/have been denied by white- and/or black-lists.",
			login + "&to=8613800138000+447700900123":      "403 Not routable. Do not try again.",
			valid + "&priority=4&coding=3":                "400 Coding field misformed, rejected",
			valid + "&text=%FF":                           "400 Charset or body misformed, rejected",
			valid + "&text=%81&charset=GBK":               "400 Charset or body misformed, rejected",
			valid + "&dlr-url=http://%25p/":               "400 DLR-URL field misformed, rejected",
			valid + "&dlr-url=http://127.0.0.2/?d=%25d":   "400 DLR-URL: a callback may not reach",
			valid + "&text=" + strings.Repeat("x", 161):   "400 text: it needs 2 parts and the limit is 1, rejected",
			valid + "&text=<b>":                           "403 text: it contains the forbidden word &#34;&lt;b&gt;&#34;, rejected",
			valid + "+8613800138001":                      "403 the daily quota of 1 parts",
			valid + "&deferred=9999999999999999999999999": "400 send_at: it is later than",
		} {
			assert.Contains(t, w.get(sendsms+query), want, query)
		}
		assert.Equal(t, "400 Invalid content-type", w.post(sendsms, "application/json", "{}"))
		assert.Equal(t, "400 XML must be a message with one submit, rejected", w.post(sendsms, "text/xml", "<message>"))
		assert.Empty(t, w.sent())
	})
}

func TestKannelSkipsDeniedAndRepeatedRecipients(t *testing.T) {
	run(t, `destinations: ["86138"]`, func(t *testing.T, w *world) {
		require.Equal(t, accepted, w.get(sendsms+valid+"+8613900139000+a,b+8613800138000"))
		delivery := w.only()
		assert.Equal(t, "+8613800138000", delivery.To)
		assert.Equal(t, protocol.NoReceipt, delivery.Receipt)
	})
}

func TestKannelPosts(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		require.Equal(t, accepted, w.post(sendsms, "text/plain; charset=GBK", "\xc4\xe3",
			"X-Kannel-Username", "shop", "X-Kannel-Password", "secret", "X-Kannel-To", "8613800138000", "X-Kannel-MClass", "0"))
		segment := w.only().Parts[0].Segment
		assert.Equal(t, "\x4f\x60", string(segment.Body))
		assert.Equal(t, text.Flash, segment.Marks.Class)

		require.Equal(t, accepted, w.post(sendsms, "text/xml", `<?xml version="1.0" encoding="ISO-8859-1"?><message><submit>
			<from><user>shop</user><pass>secret</pass></from><da><number>8613800138000</number></da>
			<udh>0605040B8423F0</udh><ud type="binary">00ff</ud></submit></message>`))
		segment = w.only().Parts[0].Segment
		assert.Equal(t, "binary 05040b8423f0 00ff", strings.ToLower(fmt.Sprintf("%v %x %x", segment.Coding, segment.Header, segment.Body)))
	})
}

func TestKannelHoldsADeferredMessage(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		require.Equal(t, accepted, w.get(sendsms+valid+"&deferred=5&validity=10"))
		time.Sleep(4 * time.Minute)
		assert.Empty(t, w.sent())
		time.Sleep(2 * time.Minute)
		assert.Equal(t, 4*time.Minute, time.Until(w.only().ValidUntil.Time()))
	})
}

func TestACallersOwnPartsAreJoined(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		require.Equal(t, accepted, w.get(sendsms+valid+"&coding=0&udh=%05%00%03%07%02%02&text=world"))
		assert.Empty(t, w.sent())
		require.Equal(t, accepted, w.get(sendsms+valid+"&coding=0&udh=%05%00%03%07%02%01&text=hello+"+dlr(9, "d=%d")))
		delivery := w.only()
		assert.Equal(t, "hello world", string(delivery.Parts[0].Segment.Body))
		w.Send([]*committer.Delivery{delivery})
		w.play(false, protocol.Delivered)
		assert.Equal(t, "8 1", w.told("d"))
	})
}

func TestTheMaskChoosesTheCallbacks(t *testing.T) {
	for mask, want := range map[int][4]string{
		// Delivered after progress, undelivered, expired, refused.
		0:  {"", "", "", ""},
		1:  {"1", "", "", ""},
		2:  {"", "2", "34", "16"},
		4:  {"4", "", "", ""},
		8:  {"8", "8", "8", ""},
		16: {"", "", "", "16"},
		32: {"", "", "34", ""},
		31: {"8 4 1", "8 2", "8 34", "16"},
	} {
		for i, states := range [][]protocol.State{{protocol.Enroute, protocol.Delivered}, {protocol.Undeliverable}, {protocol.Expired}, nil} {
			run(t, "", func(t *testing.T, w *world) {
				require.Equal(t, accepted, w.get(sendsms+valid+dlr(mask, "d=%d")))
				w.play(states == nil, states...)
				assert.Equal(t, want[i], w.told("d"), "mask %d, receipts %v", mask, states)
			})
		}
	}
}

func TestAMessageThatNeverLeavesIsToldAsRefused(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		w.link.SetCredit(0)
		require.Equal(t, accepted, w.get(sendsms+valid+"&validity=1"+dlr(16, "d=%d&a=%A")))
		time.Sleep(2 * time.Minute)
		assert.Equal(t, "16 NACK/its validity ran out before it could be sent", w.told("d", "a"))
	})
}

func TestAKannelCallbackIsRetried(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		w.hook.OnCall(func(call testkit.Call) testkit.CallOutcome {
			return testkit.CallOutcome{Status: map[int]int{1: 500}[call.Number]}
		})
		require.Equal(t, accepted, w.get(sendsms+valid+dlr(1, "p=%p&a=%A")))
		w.play(false, protocol.Delivered)
		time.Sleep(time.Minute)
		want := url.Values{"p": {"8613800138000"},
			"a": {"id:00ab sub:001 dlvrd:001 submit date:0001010000 done date:0001010000 stat:DELIVRD err:000 text:"}}
		assert.Equal(t, []url.Values{want, want}, w.callbacks())
	})
}
