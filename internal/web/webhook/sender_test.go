package webhook

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	hookSecret = "whsec_c2VjcmV0IGZvciB0ZXN0cw=="
	twoHooks   = `
tenants:
  - {name: shop, sender: "10690001", webhook: {url: "http://127.0.0.1:9001/sms", secret: "` + hookSecret + `"}}
  - {name: other, sender: "10690002", webhook: {url: "http://127.0.0.1:9002/sms", secret: plain}}
channels:
  - {name: mobile, protocol: smpp, address: "127.0.0.1:2775", accounts: [{name: main, login: up, password: secret}]}
`
)

// endpoints is a sender with its tenants' servers, on a network in memory.
type endpoints struct {
	*rig.Rig
	t           *testing.T
	sender      *Sender
	shop, other *testkit.Webhook
}

func withEndpoints(t *testing.T, test func(t *testing.T, e endpoints)) {
	synctest.Test(t, func(t *testing.T) {
		r, network := rig.New(t, twoHooks), testkit.NewNetwork()
		e := endpoints{Rig: r, t: t, shop: testkit.NewWebhook(t, network, "127.0.0.1:9001"), other: testkit.NewWebhook(t, network, "127.0.0.1:9002")}
		e.sender = Start(r.Committer, network, r.Metrics, r.Config, nil)
		t.Cleanup(func() {
			e.sender.Stop(context.Background())
			time.Sleep(time.Minute) // The clients' own goroutines end after a pause.
		})
		test(t, e)
	})
}

// replyTo has a phone write "да" to a number n times.
func (e endpoints) replyTo(number string, n int) {
	var work committer.Work
	for range n {
		work.Replies = append(work.Replies, committer.Reply{
			Account: "mobile/main", From: "+8613800138000", To: number,
			Segment: text.Segment{Coding: text.UCS2, Body: []byte{4, 0x34, 4, 0x30}},
		})
	}
	require.NoError(e.t, e.Committer.Do(&work))
}

// finish ends a message of the shop's that has a callback URL.
func (e endpoints) finish(callback string) {
	m := e.Admission.Admit(nil, e.Config.Tenant("shop"), &admission.Request{
		To: []string{"+8613800138000"}, Content: text.Content{Body: "a"},
		Origin: message.Origin{Via: message.ViaAPI, Receipt: protocol.Always, Callback: callback},
	}, time.Now())[0].Message
	id := m.ID
	require.NoError(e.t, e.Committer.Do(&committer.Work{Submits: []committer.Submit{{Message: m}}}))
	require.NoError(e.t, e.Committer.Cancel(e.t.Context(), "shop", id))
	testkit.Advance(time.Minute)
}

func (e endpoints) setAside() []*message.Event {
	events, err := e.Committer.SetAside(e.t.Context(), "shop", 0, 10)
	require.NoError(e.t, err)
	return events
}

func answering(outcome testkit.CallOutcome) func(testkit.Call) testkit.CallOutcome {
	return func(testkit.Call) testkit.CallOutcome { return outcome }
}

func TestW1AReplyIsSignedUTF8AndAny2xxTakesIt(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.shop.OnCall(answering(testkit.CallOutcome{Status: 299, Body: "anything"}))
		e.replyTo("10690001", 1)
		call := e.shop.ExpectCalls(t, 1)[0]
		verifier, err := standardwebhooks.NewWebhook(hookSecret)
		require.NoError(t, err)
		require.NoError(t, verifier.Verify(call.Body, call.Header))
		require.Contains(t, string(call.Body), `"text":"да"`)
		testkit.Advance(10 * time.Minute)
		require.Len(t, e.shop.Calls(), 1)
	})
}

func TestW4AFailingEndpointLosesNothingAndDelaysNobody(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.shop.OnCall(answering(testkit.CallOutcome{Status: 500, Delay: 10 * time.Second}))
		e.replyTo("10690001", 1000)
		testkit.Advance(time.Second)
		start := time.Now()
		e.replyTo("10690002", 1)
		require.Less(t, e.other.ExpectCalls(t, 1)[0].Time.Sub(start), time.Second)
		testkit.Advance(3 * time.Minute)
		e.shop.OnCall(nil)
		testkit.Advance(6 * time.Minute)
		taken := map[string]int{}
		for _, call := range e.shop.Calls() {
			taken[call.Header.Get("Webhook-Id")] += map[int]int{200: 1}[call.Status]
		}
		require.Len(t, taken, 1000, "a retry keeps its id")
		for _, times := range taken {
			require.Equal(t, 1, times)
		}
	})
}

func TestARedirectIsNotFollowedAndWhatIsGivenUpStaysVisible(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.sender.Apply(e.Reload(twoHooks + "webhooks: {retry_for: 1m}"))
		e.shop.OnCall(answering(testkit.CallOutcome{Status: 307, Header: http.Header{"Location": {e.other.URL()}}}))
		e.replyTo("10690001", 1)
		testkit.Advance(5 * time.Minute)
		require.Empty(t, e.other.Calls())
		require.Contains(t, e.setAside()[0].LastError, "307")
	})
}

func TestWaitingEventsFollowAReloadedURL(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.shop.OnCall(answering(testkit.CallOutcome{Close: true}))
		e.replyTo("10690001", 1)
		id := e.shop.ExpectCalls(t, 1)[0].Header.Get("Webhook-Id")
		e.sender.Apply(e.Reload(strings.Replace(twoHooks, "9001", "9002", 1)))
		require.Equal(t, id, e.other.ExpectCalls(t, 1)[0].Header.Get("Webhook-Id"))
	})
}

func TestACallbackReachesLoopbackOnlyWhileThatIsAllowed(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.sender.Apply(e.Reload(twoHooks + "webhooks: {allow_networks: [127.0.0.0/8]}"))
		e.finish(e.other.URL())
		require.Contains(t, string(e.other.ExpectCalls(t, 1)[0].Body), "message.cancelled")
		e.sender.Apply(e.Reload(twoHooks))
		e.finish(e.other.URL())
		require.Len(t, e.other.Calls(), 1)
		require.Contains(t, e.setAside()[0].LastError, "allow_networks")
	})
}

func TestOnlyPublicAddressesAreReachable(t *testing.T) {
	for want, addresses := range map[bool]string{
		false: "127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 ::ffff:10.0.0.1 fe80::1%eth0 fd00::1 64:ff9b::a00:1 2002:a00:1::",
		true: "203.0.113.1 ::ffff:203.0.113.1 2001:db8::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			require.Equal(t, want, reachable(netip.MustParseAddr(address), &model.Webhooks{}), address)
		}
	}
	require.NoError(t, CheckURL("https://example.com/sms", &model.Webhooks{}))
	for _, bad := range []string{"http://[::1]/", "ftp://example.com", "/sms", "https://example.com/" + strings.Repeat("a", MaxURL)} {
		require.Error(t, CheckURL(bad, &model.Webhooks{}), bad)
	}
}
