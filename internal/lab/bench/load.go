// Package bench is the load generator, and the suite that measures the gateway
// against Kannel with it.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

// The protocols of Load that are not dialects.
const (
	// HTTP is POST /v1/messages.
	HTTP = "http"
	// Kannel is GET /cgi-bin/sendsms.
	Kannel = "kannel"
	// Jasmin is GET /send.
	Jasmin = "jasmin"
)

// Protocols returns every way in which Load can send.
func Protocols() []string { return append([]string{HTTP, Kannel, Jasmin}, dialects.Names()...) }

const (
	defaultText     = "Your order 20481 has shipped and should arrive on Thursday."
	defaultDuration = 10 * time.Second
	defaultPatience = 30 * time.Second
	// tick is the step in which a fixed rate is paced and progress is looked at.
	tick = time.Millisecond
)

// LoadOptions says what to send to a running gateway.
type LoadOptions struct {
	// Protocol is HTTP, Kannel, Jasmin or the name of a dialect; Address is host:port.
	Protocol, Address string
	// APIKey is for HTTP; Login and Password are for the others.
	APIKey, Login, Password string
	// DialBack is where to listen for receipts, in dialects that dial back.
	DialBack string
	// Connections defaults to 64 over HTTP and to 4 otherwise.
	Connections int
	// Window is the unanswered submits on each connection of a dialect. Default 256.
	Window int
	// Sending stops at Count messages or after Duration, whichever is set and
	// comes first. With neither it lasts 10 s.
	Count    int64
	Duration time.Duration
	// Rate, when set, offers so many messages a second on a fixed schedule.
	Rate int
	// From may be empty for the tenant's own sender, and Text for a short sample.
	From, Text string
	// Class, and Batch recipients in one request, are for HTTP.
	Class string
	Batch int
	// template, for HTTP, is sent with Text as its variable {text}. keyed gives each
	// request an Idempotency-Key.
	template string
	keyed    bool
	// dlrURL, for Kannel, is to be called with each message's final status.
	dlrURL string
	// NoReceipts asks for none on a dialect, and so waits for none.
	NoReceipts bool
	// Patience is how long to wait when nothing moves. Default 30s.
	Patience time.Duration
}

// Result is what a load achieved. Over HTTP it counts recipients, and on a
// dialect it counts parts.
type Result struct {
	Accepted int64 `json:"accepted"`
	Refused  int64 `json:"refused"`
	// FirstRefusal is the gateway's answer to the first that it refused.
	FirstRefusal string `json:"first_refusal,omitempty"`
	Receipts     int64  `json:"receipts"`
	// Elapsed runs from the first submit to the last answer or receipt.
	Elapsed time.Duration `json:"elapsed_ns,format:nano"`
	// Rate is Accepted in each second of Elapsed.
	Rate float64 `json:"rate"`
	// Latency is from a submit to its answer.
	Latency Latency `json:"latency"`
}

func (r Result) String() string {
	summary := fmt.Sprintf("%d accepted, %d refused, %d receipts in %.2f s: %.0f/s; answered in p50 %s, p90 %s, p99 %s, max %s",
		r.Accepted, r.Refused, r.Receipts, r.Elapsed.Seconds(), r.Rate,
		millis(r.Latency.P50), millis(r.Latency.P90), millis(r.Latency.P99), millis(r.Latency.Max))
	if r.Refused > 0 {
		summary += "; first refusal: " + r.FirstRefusal
	}
	return summary
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// Load sends messages to generated +86138 numbers, which may be real people's:
// use it only on a gateway whose carriers are simulated. It fails if a
// connection is lost or receipts stop coming, and returns the counts so far.
func Load(ctx context.Context, options LoadOptions) (Result, error) {
	return newLoad(options).run(ctx)
}

// load hands out message numbers to the connections, and counts what they hear.
type load struct {
	LoadOptions
	started                     atomic.Pointer[time.Time]
	next                        atomic.Int64
	stopped                     atomic.Bool
	accepted, refused, receipts atomic.Int64
	firstRefusal                atomic.Pointer[string]
	answers                     histogram
}

func newLoad(o LoadOptions) *load {
	if o.Count == 0 {
		o.Count, o.Duration = math.MaxInt64, cmp.Or(o.Duration, defaultDuration)
	}
	o.Text, o.Batch, o.Patience = cmp.Or(o.Text, defaultText), cmp.Or(o.Batch, 1), cmp.Or(o.Patience, defaultPatience)
	return &load{LoadOptions: o}
}

func (l *load) run(ctx context.Context) (result Result, err error) {
	dialect, isDialect := dialects.ByName(l.Protocol)
	switch {
	case min(l.Connections, l.Window, l.Rate, l.Batch) < 0 || l.Count < 0 || l.Duration < 0:
		return result, errors.New("connections, window, count, duration, rate and batch cannot be negative")
	case l.Protocol != HTTP && (l.Batch > 1 || l.Class != ""):
		return result, fmt.Errorf("batch and class need the protocol %s", HTTP)
	case l.Protocol == HTTP || l.Protocol == Kannel || l.Protocol == Jasmin:
		err = l.runHTTP(ctx)
	case isDialect:
		err = l.runDialect(ctx, dialect)
	default:
		return result, fmt.Errorf("%q is not a protocol; use one of %s", l.Protocol, strings.Join(Protocols(), ", "))
	}
	if started := l.started.Load(); started != nil {
		result.Accepted, result.Refused, result.Latency = l.accepted.Load(), l.refused.Load(), l.answers.latency()
		result.Receipts = l.receipts.Load()
		result.Elapsed = time.Since(*started)
		result.Rate = float64(result.Accepted) / result.Elapsed.Seconds()
	}
	if refusal := l.firstRefusal.Load(); refusal != nil {
		result.FirstRefusal = *refusal
	}
	return result, err
}

// begin starts the clock, once the connections are open.
func (l *load) begin() {
	now := time.Now()
	l.started.Store(&now)
	if l.Duration > 0 {
		time.AfterFunc(l.Duration, l.stop)
	}
}

// stop ends the sending; what has been sent is still awaited.
func (l *load) stop() { l.stopped.Store(true) }

// claim takes up to n message numbers. It gives none when the load is over.
func (l *load) claim(n int) (first int64, count int) {
	if l.stopped.Load() {
		return 0, 0
	}
	first = l.next.Add(int64(n)) - int64(n)
	return first, int(max(min(l.Count-first, int64(n)), 0))
}

// due is when a load at a fixed rate should send a message.
func (l *load) due(message int64) time.Time {
	return l.started.Load().Add(time.Duration(message*int64(time.Second/tick)/int64(l.Rate)) * tick)
}

func (l *load) refuse(count int, reason func() string) {
	if l.refused.Add(int64(count)) == int64(count) {
		first := reason()
		l.firstRefusal.Store(&first)
	}
}

// awaitCount waits until count reaches want, for as long as it keeps rising.
func awaitCount(ctx context.Context, patience time.Duration, what string, want int64, count func() int64) error {
	for last, moved := int64(0), time.Now(); ; {
		now := count()
		switch {
		case now >= want:
			return nil
		case now > last:
			last, moved = now, time.Now()
		case time.Since(moved) > patience:
			return fmt.Errorf("only %d of %d %s, and no more in %v", now, want, what, patience)
		}
		if err := pause.For(ctx, tick); err != nil {
			return err
		}
	}
}
