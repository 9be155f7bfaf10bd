package webhook

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A tenant may make testBurst test calls at once, and then one in each TestInterval.
const (
	TestInterval = 10 * time.Second
	testBurst    = 5
)

// The reasons for which no test call is made.
var (
	ErrNoWebhook    = errors.New("you have no webhook; ask the operator to set one")
	ErrNotTestable  = errors.New("a webhook in Kannel's or Jasmin's format would take a test call for a real reply")
	ErrTooManyTests = fmt.Errorf("you may make %d test calls at once, and then one every %v", testBurst, TestInterval)
)

// Tester makes the test calls that tenants ask for.
type Tester struct {
	sender *Sender
	ids    *protocol.IDSource
	rates  sync.Map // of tenant id to *rate.Limiter
}

// NewTester returns a tester that calls by way of a sender.
func NewTester(sender *Sender, ids *protocol.IDSource) *Tester {
	return &Tester{sender: sender, ids: ids}
}

// TestResult is how a test call went.
type TestResult struct {
	Delivered    bool  `json:"delivered"`
	Milliseconds int64 `json:"milliseconds"`
	// Cause is a stable name for a failure, and Detail a sentence.
	Cause  string `json:"cause,omitzero"`
	Detail string `json:"detail,omitzero"`
}

// Test calls a tenant's webhook once, as for a real event, but stores nothing and never retries.
func (t *Tester) Test(tenant *model.Tenant) (TestResult, error) {
	switch {
	case tenant.Webhook == nil:
		return TestResult{}, ErrNoWebhook
	case tenant.Webhook.Format != model.StandardWebhook:
		return TestResult{}, ErrNotTestable
	}
	limiter, _ := t.rates.LoadOrStore(tenant.ID, rate.NewLimiter(rate.Every(TestInterval), testBurst))
	if !limiter.(*rate.Limiter).Allow() {
		return TestResult{}, ErrTooManyTests
	}
	begun := time.Now()
	event := &message.Event{
		ID: t.ids.Next(begun, 1), Tenant: tenant.ID, Kind: message.AccountNotice, Created: message.At(begun), Notice: &message.Notice{Type: message.WebhookTest},
	}
	// An endpoint that is known to be down is called all the same, since it may just have been mended.
	result, failure := t.sender.deliver(event, new(outages))
	cause, detail, _ := strings.Cut(failure, ": ")
	return TestResult{Delivered: result == protocol.Success, Milliseconds: time.Since(begun).Milliseconds(), Cause: cause, Detail: detail}, nil
}
