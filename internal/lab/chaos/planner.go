package chaos

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	plannerName = "planner"
	plannerKey  = "the-chaos-key-of-the-planner"
	stepWait    = 3 * time.Second
)

// planner is a tenant whose codes follow a plan through two HTTP suppliers and a mail server. Its exported fields are for the configuration.
type planner struct {
	WebhookURL string
	Channels   []string

	world     *world
	providers map[string]*providers.Provider

	mu sync.Mutex
	// accepted and finals are by the message's id.
	accepted map[protocol.ID]*check.Planned
	finals   map[protocol.ID]map[string]bool
}

func newPlanner(w *world) *planner {
	p := &planner{world: w, providers: map[string]*providers.Provider{}, accepted: map[protocol.ID]*check.Planned{}, finals: map[protocol.ID]map[string]bool{}}
	hook := testkit.NewWebhook(w.t, w.network, "")
	hook.OnCall(p.hear)
	p.WebhookURL = hook.URL()
	for _, channel := range [][2]string{{"cloud", "twilio"}, {"reseller", "http"}, {check.MailChannel, "smtp"}} {
		random := w.newRandom()
		provider, err := providers.Start(providers.Config{Protocol: channel[1], Network: w.network, Script: func(m *providers.Message) providers.Fate {
			m.ReceiptDelay = time.Duration(random.Int64N(int64(3 * stepWait)))
			fate := pick(random, []providers.Fate{
				providers.Delivered, providers.Delivered, providers.Delivered, providers.Delivered, providers.Delivered, providers.Undelivered,
				providers.Unreported, providers.Unreported, providers.Unanswered, providers.Throttled, providers.Refused,
			})
			// A run in real time does not wait for the receipts that would be missing at its end.
			if (fate == providers.Unreported || fate == providers.Unanswered && channel[1] == "http") && !w.hasTimeFor(receiptTimeout) {
				return providers.Undelivered
			}
			return fate
		}})
		require.NoError(w.t, err)
		w.t.Cleanup(provider.Close)
		p.providers[channel[0]] = provider
		p.Channels = append(p.Channels, provider.Channel(channel[0], "backoff: {initial: 200ms, first_login: 200ms, max: 1s}, breaker: {pause: 1s}", ""))
	}
	return p
}

// send goes from node to node with one idempotency key.
func (p *planner) send(ctx context.Context, node int) {
	m := &check.Planned{Phone: p.world.nextPhone(), Posted: time.Now(), Wait: stepWait}
	request := &view.Send{Draft: view.Draft{
		Plan: "code", To: []string{m.Phone}, Addresses: map[medium.Medium]string{medium.Email: m.Phone + "@example.com"}, Text: "Your code is 1234", ValidFor: 45,
	}}
	for try := range httpTries {
		if sent, err := p.world.api(node+try, plannerKey).Send(ctx, m.Phone, request); err == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.accepted[sent.Messages[0].ID] = m
			return
		}
		if pause.For(ctx, retryPause) != nil {
			return
		}
	}
}

func (p *planner) hear(call testkit.Call) testkit.CallOutcome {
	var event view.Event
	if assert.NoError(p.world.t, json.Unmarshal(call.Body, &event)) && event.Type != "message.corrected" {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.finals[event.Data.ID] == nil {
			p.finals[event.Data.ID] = map[string]bool{}
		}
		p.finals[event.Data.ID][call.Header.Get("Webhook-Id")] = true
	}
	return testkit.CallOutcome{}
}

// settled reports whether every message has ended, and every receipt is in.
func (p *planner) settled() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id := range p.accepted {
		if p.finals[id] == nil {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(p.providers)), func(one *providers.Provider) bool { return one.Counts().Owed > 0 })
}

// judge is for when the run has settled.
func (p *planner) judge() (broken []check.Violation) {
	requests := map[string]map[string][]providers.Message{}
	for channel, provider := range p.providers {
		for _, m := range provider.Messages() {
			phone := phoneOf(strings.TrimSuffix(m.To, "@example.com"))
			if requests[phone] == nil {
				requests[phone] = map[string][]providers.Message{}
			}
			requests[phone][channel] = append(requests[phone][channel], m)
		}
	}
	p.mu.Lock()
	for id, m := range p.accepted {
		m.Requests, m.Finals = requests[m.Phone], maps.Clone(p.finals[id])
	}
	p.mu.Unlock()
	lastSteps, api := map[int]int{}, p.world.api(0, plannerKey)
	api.Patience = lookUpPatience
	for id, m := range p.accepted {
		var err error
		if m.Record, err = api.Message(p.world.t.Context(), id); err != nil {
			broken = append(broken, check.Violation{Rule: check.Heard, Phone: m.Phone, Detail: fmt.Sprintf("was acknowledged as %v, and now: %v", id, err)})
			continue
		}
		for _, violation := range check.Plan(m) {
			violation.Detail += fmt.Sprintf("\n%+v\n%+v", m.Requests, m.Record)
			broken = append(broken, violation)
		}
		if n := len(m.Record.Attempts); n > 0 {
			lastSteps[m.Record.Attempts[n-1].Step]++
		}
	}
	p.world.t.Logf("%d plans, by their last step: %v", len(p.accepted), lastSteps)
	assert.NotEmpty(p.world.t, lastSteps, "plans that reached a provider")
	return broken
}
