package compat_test

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/internal/web/compat"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	hookURL = "http://127.0.0.1:9000"
	login   = "username=shop&password=secret"
	valid   = login + "&to=8613800138000"
	sendsms = "/cgi-bin/sendsms?"
)

func configWith(tenant string) string {
	return `
webhooks: {allow_networks: [127.0.0.1/32]}
tenants: [{name: shop, login: shop, password: secret, sender: "10690001", ` + tenant + `}]
named_tlvs: [{name: entity, tag: 0x1400, type: string}, {name: count, tag: 0x1402, type: integer, length: 2}]
compliance: {denied_destinations: ["+86170"]}
channels:
  - {name: a, protocol: smpp, address: "127.0.0.1:1", accounts: [{name: main, login: a, password: p}]}
  - {name: b, aliases: [gold], protocol: smpp, address: "127.0.0.1:2", accounts: [{name: main, login: b, password: p}]}
routes: [{match: {prefix: ["86"]}, channels: [{name: a}]}]
`
}

// world is the endpoints in virtual time, on a network in memory, with the test as the carrier.
type world struct {
	*rig.Rig
	t    *testing.T
	hook *testkit.Webhook
	link *committer.Link

	mu         sync.Mutex
	deliveries []*committer.Delivery
}

// run gives the tenant some more keys.
func run(t *testing.T, tenant string, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		network := testkit.NewNetwork()
		w := &world{Rig: rig.New(t, configWith(tenant)), t: t, hook: testkit.NewWebhook(t, network, "127.0.0.1:9000")}
		sender := webhook.Start(w.Committer, network, w.Metrics, w.Config, nil)
		defer func() {
			sender.Stop(t.Context())
			// The sender's HTTP client has a cleaner that ends only when it next wakes.
			time.Sleep(time.Minute)
		}()
		w.link = w.Committer.OpenCarrier("a/main", w, 100)
		defer w.link.Close(nil)
		test(t, w)
	})
}

func (w *world) Send(deliveries []*committer.Delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deliveries = append(w.deliveries, deliveries...)
}

// sent returns what has reached the carrier since the last call.
func (w *world) sent() (deliveries []*committer.Delivery) {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	deliveries, w.deliveries = w.deliveries, nil
	return deliveries
}

func (w *world) only() *committer.Delivery {
	w.t.Helper()
	deliveries := w.sent()
	require.Len(w.t, deliveries, 1)
	return deliveries[0]
}

func (w *world) do(work *committer.Work) {
	require.NoError(w.t, w.Committer.Do(work))
	synctest.Wait()
}

// play answers the one submit: with a refusal, or with success and receipts.
func (w *world) play(refuse bool, states ...protocol.State) {
	w.t.Helper()
	outcome := committer.Outcome{Delivery: w.only(), Answer: lifecycle.Answer{CarrierID: "00ab"}}
	if refuse {
		outcome.Result, outcome.Status, outcome.Code = protocol.Permanent, 0x0b, "ESME_RINVDSTADR"
	}
	w.do(&committer.Work{Outcomes: []committer.Outcome{outcome}})
	for _, state := range states {
		w.do(&committer.Work{Receipts: []message.Receipt{{Account: "a/main", CarrierID: "00ab", Report: message.Report{State: state}}}})
	}
}

// callbacks returns the fields of each call, from its query and its body.
func (w *world) callbacks() (all []url.Values) {
	synctest.Wait()
	for _, call := range w.hook.Calls() {
		fields, err := url.ParseQuery(call.URL.RawQuery + "&" + string(call.Body))
		require.NoError(w.t, err)
		all = append(all, fields)
	}
	return all
}

// told returns some fields of each call, in one line.
func (w *world) told(names ...string) string {
	var values []string
	for _, fields := range w.callbacks() {
		for _, name := range names {
			values = append(values, fields.Get(name))
		}
	}
	return strings.Join(values, " ")
}

// get returns the status and the body.
func (w *world) get(target string) string { return w.request("GET", target, "") }

func (w *world) post(target, contentType, body string, headers ...string) string {
	return w.request("POST", target, body, slices.Concat(headers, []string{"Content-Type", contentType})...)
}

func (w *world) request(method, target, body string, headers ...string) string {
	var ctx fasthttp.RequestCtx
	ctx.Init(new(fasthttp.Request), &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, nil)
	ctx.Request.Header.SetMethod(method)
	ctx.Request.SetRequestURI(target)
	ctx.Request.SetBodyString(body)
	for i := 0; i < len(headers); i += 2 {
		ctx.Request.Header.Set(headers[i], headers[i+1])
	}
	if !compat.New(w.Admission, w.Committer).Serve(&ctx, w.Config) {
		return "not served"
	}
	return fmt.Sprintf("%d %s", ctx.Response.StatusCode(), ctx.Response.Body())
}
