package testkit

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// TenantConfig sets up a Tenant. Dialect and Address are required.
type TenantConfig struct {
	Dialect protocol.Dialect
	Options protocol.Options
	// Network defaults to TCP.
	Network         Transport
	Address         string
	Login, Password string
	Mode            protocol.Mode
	// NoLogin connects and says nothing.
	NoLogin bool
	// DialBack is where to listen for receipts and replies, in dialects that
	// dial back. The caller must give the tenant's own login.
	DialBack string
	// Window is the most unanswered submits that Stream allows. Default 256.
	Window int
	// CountOnly keeps Counts and no record of each answer, receipt and reply.
	CountOnly bool
	// Patience is how long any answer is awaited. Default DefaultPatience.
	Patience time.Duration
	// OnAnswer hears each answer to Stream.
	OnAnswer func(status uint32, latency time.Duration)
	// OnDelivery is the first script; see Tenant.OnDelivery.
	OnDelivery func(*protocol.PDU) Response
}

// TenantCounts are a Tenant's totals.
type TenantCounts struct {
	// Lost submits were unanswered when their connection ended.
	Submits, Accepted, Refused, Lost int64
	// Receipts and Replies count those that were acknowledged with success.
	Receipts, Replies, Probes int64
}

// Report is a receipt as a Tenant got it.
type Report struct {
	ID, From, To string
	State        protocol.State
	Word, Error  string
	Time         time.Time
	// Accepted is whether it was acknowledged with success.
	Accepted bool
}

// Tenant is a simulated customer with one connection at a time. Unless scripted
// it acknowledges every receipt, reply and keepalive.
type Tenant struct {
	endpoint
	config   TenantConfig
	dialBack string
	link     *peer

	counts   TenantCounts
	answers  []Answer
	receipts []Report
	replies  []Part
}

// StartTenant returns a tenant that has yet to Connect.
func StartTenant(config TenantConfig) (*Tenant, error) {
	config.Window = cmp.Or(config.Window, defaultWindow)
	t := &Tenant{config: config}
	err := t.init(t, protocol.Client, config.Dialect, config.Options, config.Network, config.Patience)
	if err == nil && config.DialBack != "" && config.Dialect.Traits().DialBack {
		t.dialBack, err = t.listen(config.DialBack)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// NewTenant returns a tenant that has logged in, and that the test's end closes.
func NewTenant(t testing.TB, config TenantConfig) *Tenant {
	t.Helper()
	tenant, err := StartTenant(config)
	if err == nil {
		t.Cleanup(tenant.Close)
		err = tenant.Connect(t.Context())
	}
	if err != nil {
		t.Fatalf("starting a tenant: %v", err)
	}
	return tenant
}

// DialBackAddress is where the tenant listens, if it does.
func (t *Tenant) DialBackAddress() string { return t.dialBack }

// Connect logs in on a new connection, in place of any that it has. A refusal is
// a *LoginError.
func (t *Tenant) Connect(ctx context.Context) error {
	t.do(func() {
		if t.link != nil {
			t.link.cut()
		}
	})
	var login *protocol.Credentials
	if !t.config.NoLogin {
		login = &protocol.Credentials{Name: []byte(t.config.Login), Password: []byte(t.config.Password), Mode: t.config.Mode}
	}
	return t.dial(ctx, t.config.Address, login, func(p *peer) { t.link = p })
}

// Connected reports whether the connection that Connect made is still open.
func (t *Tenant) Connected() bool { return read(&t.endpoint, t.connected) }

func (t *Tenant) connected() bool { return t.link != nil && !t.link.ended }

// OnDelivery sets the script for receipts, replies and keepalives; nil removes
// it. It must not keep the PDU, block, or call the tenant.
func (t *Tenant) OnDelivery(script func(*protocol.PDU) Response) {
	t.do(func() { t.config.OnDelivery = script })
}

func (t *Tenant) serve(p *peer, request *protocol.PDU) bool {
	switch request.Kind {
	case protocol.Login:
		var status uint32
		if string(request.Login.Name) != t.config.Login || !p.codec.Verify(t.config.Password) {
			status = t.dialect.Status(protocol.Login, protocol.BadCredentials)
		}
		p.answerLogin(request, t.config.Password, status)
	case protocol.Receipt, protocol.Reply, protocol.Probe:
		if p.loggedIn || p == t.link || request.Kind == protocol.Probe {
			t.serveDelivery(p, request)
		} else {
			p.refuse(request, protocol.WrongState)
		}
	default:
		return false
	}
	return true
}

func (t *Tenant) serveDelivery(p *peer, request *protocol.PDU) {
	var r Response
	if t.config.OnDelivery != nil {
		r = t.config.OnDelivery(request)
	}
	switch {
	case request.Kind == protocol.Probe:
		t.counts.Probes++
	case !r.succeeds():
	case request.Kind == protocol.Receipt:
		t.counts.Receipts++
	default:
		t.counts.Replies++
	}
	if !t.config.CountOnly {
		t.record(p, request, r)
	}
	if r.Delay <= 0 {
		p.react(request.Request(), r, nil)
		return
	}
	to, late := request.Request(), r
	t.later(r.Delay, func() { p.react(to, late, nil) })
}

func (t *Tenant) record(p *peer, request *protocol.PDU, r Response) {
	part := Part{
		Message: cloneMessage(request.Message), Time: t.now, Connection: p.number, Login: t.config.Login,
		Number: int64(len(t.replies) + 1), ID: string(request.ID), Status: r.Status, Accepted: r.succeeds(),
	}
	switch report := request.Report; request.Kind {
	case protocol.Reply:
		t.replies = append(t.replies, part)
	case protocol.Receipt:
		t.receipts = append(t.receipts, Report{
			ID: part.ID, From: part.Sender(), To: part.Recipient(), State: report.State,
			Word: string(report.Word), Error: string(report.Error), Time: t.now, Accepted: part.Accepted,
		})
	}
}

func (t *Tenant) batchDone(*peer) {}

func (t *Tenant) lost(p *peer) {
	for _, c := range p.calls {
		if c.done == nil {
			t.counts.Lost++
		}
	}
}

// Counts returns the totals so far.
func (t *Tenant) Counts() TenantCounts {
	return read(&t.endpoint, func() TenantCounts { return t.counts })
}

// Receipts returns every receipt, acknowledged or not.
func (t *Tenant) Receipts() []Report {
	return read(&t.endpoint, func() []Report { return slices.Clip(t.receipts) })
}

// ReplyParts returns every part of a reply, acknowledged or not.
func (t *Tenant) ReplyParts() []Part {
	return read(&t.endpoint, func() []Part { return slices.Clip(t.replies) })
}

// Replies returns the replies whose parts have all been acknowledged.
func (t *Tenant) Replies() []Text { return assemble(t.ReplyParts()) }

// ExpectReceipts waits for n receipts or more, and returns them all.
func (t *Tenant) ExpectReceipts(tb testing.TB, n int) []Report {
	tb.Helper()
	return expectCount(tb, &t.changed, t.patience, n, "receipts", t.Receipts)
}

// ExpectReplies waits for n whole replies or more, and returns them all.
func (t *Tenant) ExpectReplies(tb testing.TB, n int) []Text {
	tb.Helper()
	return expectCount(tb, &t.changed, t.patience, n, "replies", t.Replies)
}

// ExpectClosed waits until the connection has ended.
func (t *Tenant) ExpectClosed(tb testing.TB) {
	tb.Helper()
	if !t.changed.within(t.patience, func() bool { return !t.Connected() }) {
		tb.Fatalf("the connection is still open after %v", t.patience)
	}
}
