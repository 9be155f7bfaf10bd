package committer_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	phone = "+8613800138000"

	shop = `
tenants:
  - {name: shop, api_key: shop-key, sender: "10690001", webhook: {url: "http://127.0.0.1:9/", secret: s}}
`
	oneChannel = `
channels:
  - {name: a, protocol: smpp, address: "127.0.0.1:1", accounts: [{name: main, login: a, password: p}]}
`
	twoChannels = oneChannel + `  - {name: b, protocol: smpp, address: "127.0.0.1:2", accounts: [{name: main, login: b, password: p}]}
`
	withBackup = twoChannels + `routes: [{channels: [{name: a}, {name: b, tier: 2}]}]
`
)

var threeParts = strings.Repeat("x", 400)

// world is a committer in virtual time, with the test playing every sender.
type world struct {
	*rig.Rig
	t   *testing.T
	ids int
}

func run(t *testing.T, yaml string, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, &world{Rig: rig.New(t, yaml), t: t}) })
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

type option func(*admission.Request)

func class(c model.Class) option { return func(r *admission.Request) { r.Class = &c } }

func to(numbers ...string) option { return func(r *admission.Request) { r.To = numbers } }

func bound(wish protocol.ReceiptWish, id string) option {
	return func(r *admission.Request) { r.Origin = message.Origin{Via: "smpp", Receipt: wish, IDs: []string{id}} }
}

func fragment(ref uint16, total, index uint8, body string) option {
	return func(r *admission.Request) {
		r.Content = text.Content{}
		r.Fragment = &text.Segment{Coding: text.ASCII, Concat: text.Concat{Ref: ref, Total: total, Index: index}, Body: []byte(body)}
	}
}

// work admits a request, and returns it with its messages' ids.
func (w *world) work(tenant, body string, options ...option) (*committer.Work, []protocol.ID) {
	w.t.Helper()
	req := admission.Request{To: []string{phone}, Content: text.Content{Body: body},
		Origin: message.Origin{Via: message.ViaAPI, Receipt: protocol.Always}}
	for _, option := range options {
		option(&req)
	}
	work := new(committer.Work)
	var ids []protocol.ID
	for _, decision := range w.Admission.Admit(nil, w.Config.Tenant(tenant), &req, time.Now()) {
		require.Nil(w.t, decision.Refusal)
		work.Submits, ids = append(work.Submits, committer.Submit{Message: decision.Message}), append(ids, decision.Message.ID)
	}
	return work, ids
}

func (w *world) do(work *committer.Work) {
	w.t.Helper()
	require.NoError(w.t, w.Committer.Do(work))
	synctest.Wait()
}

func (w *world) send(body string, options ...option) protocol.ID {
	w.t.Helper()
	work, ids := w.work("shop", body, options...)
	w.do(work)
	require.Nil(w.t, work.Submits[0].Refusal)
	return ids[0]
}

func phones(n int) []string {
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = fmt.Sprintf("+86139%08d", i)
	}
	return numbers
}

func (w *world) message(id protocol.ID) *message.Message {
	w.t.Helper()
	m, err := w.Committer.Message(context.Background(), id)
	require.NoError(w.t, err)
	return m
}

func (w *world) expectStatus(id protocol.ID, want message.Status) {
	w.t.Helper()
	require.Equal(w.t, want.String(), w.message(id).Status.String())
}

func (w *world) receipt(channel, id string, state protocol.State) {
	w.t.Helper()
	w.do(&committer.Work{Receipts: []message.Receipt{{
		Account: channel + "/main", CarrierID: id, Report: message.Report{State: state, Word: state.String()},
	}}})
}

func (w *world) reply(from, to, body string, concat text.Concat) {
	w.t.Helper()
	w.do(&committer.Work{Replies: []committer.Reply{{
		Account: "a/main", From: from, To: to,
		Segment: text.Segment{Coding: text.ASCII, Concat: concat, Body: []byte(body)},
	}}})
}

func (w *world) usage() usage.Values {
	w.t.Helper()
	today := time.Now().UTC()
	rows, err := usage.Report(context.Background(), w.Store, "", usage.DayOf(today.AddDate(0, 0, -9)), usage.DayOf(today))
	require.NoError(w.t, err)
	return usage.Total(rows)
}

func (w *world) metrics() string {
	var page strings.Builder
	w.Metrics.WritePrometheus(&page)
	return page.String()
}

// sender keeps its deliveries for the test to end.
type sender struct {
	*committer.Link
	world      *world
	mu         sync.Mutex
	deliveries []*committer.Delivery
}

func (b *sender) Send(deliveries []*committer.Delivery) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.deliveries = append(b.deliveries, deliveries...)
}

func (w *world) carrier(channel string, credit int) *sender {
	return w.account(channel, "main", credit)
}

func (w *world) account(channel, account string, credit int) *sender {
	b := &sender{world: w}
	b.Link = w.Committer.OpenCarrier(channel+"/"+account, b, credit)
	return b
}

func (w *world) tenant(name, family string) *sender {
	b := &sender{world: w}
	b.Link = w.Committer.OpenTenant(name, family, text.Standard, b, 1000)
	return b
}

func (w *world) webhook() *sender { return w.tenant("shop", committer.ViaWebhook) }

// take returns the deliveries that have come since the last call.
func (b *sender) take() []*committer.Delivery {
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	deliveries := b.deliveries
	b.deliveries = nil
	return deliveries
}

func (b *sender) one() *committer.Delivery {
	b.world.t.Helper()
	deliveries := b.take()
	require.Len(b.world.t, deliveries, 1)
	return deliveries[0]
}

func (b *sender) none() {
	b.world.t.Helper()
	require.Empty(b.world.t, b.take())
}

func (b *sender) end(outcomes ...committer.Outcome) {
	b.world.t.Helper()
	b.world.do(&committer.Work{Outcomes: outcomes})
}

// accept answers every part with success, under the ids given or else new ones.
func (b *sender) accept(delivery *committer.Delivery, ids ...string) {
	b.world.t.Helper()
	b.end(b.world.acceptances(delivery, ids...)...)
}

func (w *world) acceptances(delivery *committer.Delivery, ids ...string) (outcomes []committer.Outcome) {
	for i := range delivery.Parts {
		w.ids++
		id := fmt.Sprint("auto", w.ids)
		if i < len(ids) {
			id = ids[i]
		}
		outcomes = append(outcomes, committer.Outcome{Delivery: delivery, Part: i, Answer: lifecycle.Answer{CarrierID: id}})
	}
	return outcomes
}

func refusal(delivery *committer.Delivery, part int, result protocol.Result) committer.Outcome {
	return committer.Outcome{Delivery: delivery, Part: part, Answer: lifecycle.Answer{Result: result, Status: 0x45, Code: "NO"}}
}

// acceptAll answers all that has come, and returns it.
func (b *sender) acceptAll() []*committer.Delivery {
	b.world.t.Helper()
	deliveries := b.take()
	var outcomes []committer.Outcome
	for _, delivery := range deliveries {
		outcomes = append(outcomes, b.world.acceptances(delivery)...)
	}
	b.end(outcomes...)
	return deliveries
}

// drain answers until nothing more comes.
func (b *sender) drain() (all []*committer.Delivery) {
	b.world.t.Helper()
	for deliveries := b.acceptAll(); len(deliveries) > 0; deliveries = b.acceptAll() {
		all = append(all, deliveries...)
	}
	return all
}

// lose breaks the link after writing the deliveries.
func (b *sender) lose(written ...*committer.Delivery) {
	for _, delivery := range written {
		for i := range delivery.Parts {
			delivery.Parts[i].Written = true
		}
	}
	b.Close(nil)
	synctest.Wait()
}

func from(sender string) option { return func(r *admission.Request) { r.From = sender } }
