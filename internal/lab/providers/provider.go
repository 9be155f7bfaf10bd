// Package providers simulates the suppliers that are not TCP dialects, for tests, the demo and shortwire simulate.
// Each follows its provider's published interface. Signatures are left to the tests with the official SDKs.
package providers

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The credentials that a simulated provider takes, unless its protocol has keys.
const (
	Login    = "AC01"
	Password = "provider-secret"
)

// Fate is what a provider does with a message.
type Fate uint8

// The fates.
const (
	Delivered Fate = iota
	Undelivered
	// Unreported is accepted, and nothing more is heard.
	Unreported
	// Unanswered is taken and delivered, but its connection is cut before the answer.
	Unanswered
	Throttled
	// Refused is for an address that does not exist.
	Refused
	// PhoneLimited is a limit for the one phone. A provider that has none refuses.
	PhoneLimited
)

func (f Fate) taken() bool { return f <= Unanswered }

// Message is a request to send, as the provider understood it.
type Message struct {
	ID string
	// Heard is when its receipt was acknowledged.
	At, Heard time.Time
	// Kind is the provider's own word, where it has several.
	Kind          string
	From, To      string
	Subject, Text string
	Template      string
	Variables     map[string]string
	Fate          Fate
	// ReceiptDelay may be set by a script, in place of the provider's.
	ReceiptDelay time.Duration
	// Raw is the request's body, or the mail.
	Raw string

	// callback and reference are what the request gave for its receipt.
	callback, reference string
}

// Config describes one provider.
type Config struct {
	// Protocol is one of Names.
	Protocol string
	// Network defaults to TCP, and Address to a free port on loopback.
	Network testkit.Transport
	Address string
	// Callback is where receipts and replies go, for a provider that is told in its console. For smtp it is a host and port.
	Callback     string
	ReceiptDelay time.Duration
	// Script, unless nil, chooses each message's fate. Calls do not overlap.
	Script func(*Message) Fate
	// CountOnly keeps no message.
	CountOnly bool
}

// Provider is safe for concurrent use.
type Provider struct {
	Config
	kind   kind
	client *http.Client
	server io.Closer
	ctx    context.Context
	stop   context.CancelFunc
	calls  sync.WaitGroup

	mu       sync.Mutex
	messages []Message
	counts   Counts
}

// Counts are a provider's totals. Owed receipts have yet to be acknowledged.
type Counts struct{ Requests, Accepted, Receipts, Owed int64 }

// kind is how one protocol's provider speaks.
type kind struct {
	// channel has the keys of a channel that uses it, and account those of its account.
	channel, account func(*Provider) string
	// serve answers a request, and calls take for a message in it.
	serve func(p *Provider, w http.ResponseWriter, r *http.Request)
	// report tells a message's outcome, and reply passes on a text from a phone. Either may be nil.
	report func(p *Provider, m *Message) error
	reply  func(p *Provider, m *Message) error
}

var kinds = map[string]func() kind{
	"aliyun": aliyun, "tencent": tencent, "twilio": twilio, "wechat": wechat, "fcm": fcm, "apns": apns,
	"http": plain, "kannel": kannel, "jasmin": jasmin, "vonage": vonage, "smtp": mailServer,
}

// Names lists the protocols and the presets of http.
func Names() []string { return slices.Sorted(maps.Keys(kinds)) }

// Start returns a provider that is listening.
func Start(c Config) (*Provider, error) {
	if kinds[c.Protocol] == nil {
		return nil, fmt.Errorf("there is no simulated provider %q", c.Protocol)
	}
	if c.Network == nil {
		c.Network = testkit.TCP{}
	}
	listener, err := c.Network.Listen("tcp", cmp.Or(c.Address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	c.Address = listener.Addr().String()
	p := &Provider{Config: c, kind: kinds[c.Protocol]()}
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.client = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DialContext: c.Network.DialContext, MaxIdleConnsPerHost: 64, IdleConnTimeout: 5 * time.Second}}
	if p.kind.serve == nil {
		p.server = p.serveMail(listener)
		return p, nil
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.kind.serve(p, w, r) })}
	p.server = server
	go func() { _ = server.Serve(listener) }() // It returns with Close.
	return p, nil
}

// Close drops the receipts that are owed.
func (p *Provider) Close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.server.Close()
	p.calls.Wait()
	p.client.CloseIdleConnections()
}

// Channel returns a channel that uses the provider, as one line of YAML. keys and options are added to its own.
func (p *Provider) Channel(name, keys, options string) string {
	protocol, address := p.Protocol, "http://"+p.Address
	if p.kind.serve == nil {
		address = p.Address
	}
	if protocol == "kannel" || protocol == "jasmin" || protocol == "vonage" {
		protocol, options = "http", joined("preset: "+protocol, options)
	}
	account := fmt.Sprintf("login: %s, password: %s", Login, Password)
	if p.kind.account != nil {
		account = p.kind.account(p)
	}
	if p.kind.channel != nil {
		options = joined(p.kind.channel(p), options)
	}
	if p.kind.serve == nil {
		keys = joined("tls: false", keys)
	}
	return "{" + joined(fmt.Sprintf("name: %s, protocol: %s, address: %q, options: {%s}, accounts: [{name: main, %s}]", name, protocol, address, options, account), keys) + "}"
}

func joined(keys ...string) string {
	return strings.Join(slices.DeleteFunc(keys, func(key string) bool { return key == "" }), ", ")
}

// Messages returns the requests so far, whatever their fate.
func (p *Provider) Messages() []Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.messages)
}

// Counts returns the totals so far.
func (p *Provider) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts
}

// Reply passes on a text from a phone, once.
func (p *Provider) Reply(id, from, to, text string) error {
	if p.kind.reply == nil {
		return fmt.Errorf("%s has no replies", p.Protocol)
	}
	return p.kind.reply(p, &Message{ID: id, From: from, To: to, Text: text})
}

// take gives a message its id and its fate, and has it reported. It reports whether the request is to be answered.
func (p *Provider) take(m *Message) (answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Requests++
	// An id has more digits than a float64 holds.
	m.ID, m.At = strconv.FormatInt(9_007_199_254_740_993+2*p.counts.Requests, 10), time.Now()
	if p.Script != nil {
		m.Fate = p.Script(m)
	}
	if !p.CountOnly {
		p.messages = append(p.messages, *m)
	}
	if m.Fate.taken() {
		p.counts.Accepted++
	}
	if m.callback = cmp.Or(m.callback, p.Callback); m.Fate.taken() && m.Fate != Unreported && m.callback != "" && p.kind.report != nil && p.ctx.Err() == nil {
		p.counts.Owed++
		index := len(p.messages) - 1
		p.calls.Go(func() { p.reportUntilHeard(m, index) })
	}
	return m.Fate != Unanswered
}

func (p *Provider) reportUntilHeard(m *Message, index int) {
	for wait := cmp.Or(m.ReceiptDelay, p.ReceiptDelay); pause.For(p.ctx, wait) == nil; wait = time.Second {
		if p.kind.report(p, m) == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.counts.Owed, p.counts.Receipts = p.counts.Owed-1, p.counts.Receipts+1; index >= 0 {
				p.messages[index].Heard = time.Now()
			}
			return
		}
	}
}
