package testkit

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// Call is one request that a Webhook got.
type Call struct {
	Time   time.Time
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Number counts calls from 1.
	Number int
	// Status is what it was answered with. A script does not see it.
	Status int
}

// CallOutcome says how a Webhook answers. The zero value is an empty 200.
type CallOutcome struct {
	Status int
	Header http.Header
	Body   string
	Delay  time.Duration
	// Close ends the connection instead of answering.
	Close bool
}

// Webhook is an HTTP server that records its calls.
type Webhook struct {
	// Patience is how long ExpectCalls waits.
	Patience time.Duration

	address string
	server  *http.Server
	serving sync.WaitGroup
	changed signal

	mu     sync.Mutex
	script func(Call) CallOutcome
	calls  []Call
}

// StartWebhook listens on a transport, or TCP when that is nil. An empty address
// is a free loopback port.
func StartWebhook(transport Transport, address string) (*Webhook, error) {
	listener, err := orTCP(transport).Listen("tcp", orFreePort(address))
	if err != nil {
		return nil, err
	}
	w := &Webhook{Patience: DefaultPatience, address: boundAddress(orFreePort(address), listener)}
	w.server = &http.Server{Handler: http.HandlerFunc(w.serve)}
	// Serve fails only because of Close, or of a listener that is beyond use.
	w.serving.Go(func() { _ = w.server.Serve(listener) })
	return w, nil
}

// NewWebhook is StartWebhook for a test, whose end closes the server.
func NewWebhook(t testing.TB, transport Transport, address string) *Webhook {
	t.Helper()
	w, err := StartWebhook(transport, address)
	if err != nil {
		t.Fatalf("starting a webhook: %v", err)
	}
	t.Cleanup(w.Close)
	return w
}

// URL is the server's root, without a final slash. Every path is served.
func (w *Webhook) URL() string { return "http://" + w.address }

// Close ends every connection and frees the port.
func (w *Webhook) Close() {
	w.server.Close()
	w.serving.Wait()
}

// OnCall sets the script; nil removes it. It must neither block nor call w.
func (w *Webhook) OnCall(script func(Call) CallOutcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.script = script
}

// Calls returns every call, however it was answered.
func (w *Webhook) Calls() []Call {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clip(w.calls)
}

// Wait blocks until done is true, asking again after each call.
func (w *Webhook) Wait(ctx context.Context, done func() bool) error {
	return w.changed.until(ctx, done)
}

// ExpectCalls waits for n calls or more, and returns them all.
func (w *Webhook) ExpectCalls(t testing.TB, n int) []Call {
	t.Helper()
	return expectCount(t, &w.changed, w.Patience, n, "calls", w.Calls)
}

func (w *Webhook) serve(response http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	outcome := w.record(Call{Time: time.Now(), Method: request.Method, URL: request.URL, Header: request.Header, Body: body})
	select {
	case <-time.After(outcome.Delay):
	case <-request.Context().Done():
	}
	if outcome.Close {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(response.Header(), outcome.Header)
	response.WriteHeader(outcome.Status)
	_, _ = io.WriteString(response, outcome.Body) // The caller may have gone.
}

func (w *Webhook) record(call Call) (outcome CallOutcome) {
	defer w.changed.notify()
	w.mu.Lock()
	defer w.mu.Unlock()
	call.Number = len(w.calls) + 1
	if w.script != nil {
		outcome = w.script(call)
	}
	if !outcome.Close {
		outcome.Status = cmp.Or(outcome.Status, http.StatusOK)
		call.Status = outcome.Status
	}
	w.calls = append(w.calls, call)
	return outcome
}
