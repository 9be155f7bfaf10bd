package testkit

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// CarrierConfig sets up a Carrier. Only Dialect is required.
type CarrierConfig struct {
	Dialect protocol.Dialect
	Options protocol.Options
	// Network defaults to TCP, and Address to a free loopback port.
	Network Transport
	Address string
	// Accounts are the logins that it accepts. With none it accepts any.
	Accounts []Account
	// Window is the most unanswered receipts and replies on a connection. Default 256.
	Window int
	// ReceiptDelay is how long after its submit an unscripted receipt is sent.
	ReceiptDelay time.Duration
	// RandomIDs gives ids in no order, and none twice.
	RandomIDs bool
	// CountOnly keeps Counts and no record of each submit.
	CountOnly bool
	// Patience is how long the Expect methods wait. Default DefaultPatience.
	Patience time.Duration
	// OnSubmit is the first script for submits; see Carrier.OnSubmit.
	OnSubmit func(Part) Outcome
}

// Account is one login at a Carrier.
type Account struct {
	Login, Password string
	// MaxConnections refuses logins beyond it; 0 is no limit.
	MaxConnections int
	// DialBack is where receipts and replies go, in dialects that dial back, on
	// up to DialBackConnections connections (default 1), with the same login.
	DialBack            string
	DialBackConnections int
}

// CarrierCounts are a Carrier's totals.
type CarrierCounts struct {
	// Logins counts attempts, and Logouts the other side's.
	Logins, Logouts, Probes, Queries int64
	Submits, Accepted                int64
	// Receipts and Replies count those acknowledged with success, and Owed those
	// that have yet to be.
	Receipts, Replies, Owed int64
	// Connections are logged in now, dial-back aside; Peak is the most at once.
	Connections, Peak int
}

// Login is one attempt to log in.
type Login struct {
	Time       time.Time
	Connection int
	Name       string
	Mode       protocol.Mode
	// Status is the answer; in a script, the one it would get without the script.
	Status uint32
}

// Carrier is a simulated SMS centre. Unless scripted it accepts every submit,
// and reports it delivered when a receipt is asked for.
type Carrier struct {
	endpoint
	config   CarrierConfig
	address  string
	accounts map[string]*account
	// scattered counts the random ids given, which lie before started.
	scattered uint64
	started   protocol.ID
	scripts   scripts

	counts  CarrierCounts
	submits []Part
	logins  []Login
	// states answers queries about recorded submits.
	states map[string]protocol.State
	// id, recipientID and record are reused for each submit.
	id, recipientID, record []byte
}

// StartCarrier starts a carrier that is listening.
func StartCarrier(config CarrierConfig) (*Carrier, error) {
	config.Window = cmp.Or(config.Window, defaultWindow)
	c := &Carrier{
		config: config, address: orFreePort(config.Address), scripts: scripts{submit: config.OnSubmit},
		accounts: map[string]*account{}, states: map[string]protocol.State{}, started: protocol.FirstID(time.Now()),
	}
	if err := c.init(c, protocol.Server, config.Dialect, config.Options, config.Network, config.Patience); err != nil {
		return nil, err
	}
	for _, a := range config.Accounts {
		c.account(a.Login).Account = a
	}
	var err error
	if c.address, err = c.listen(c.address); err != nil {
		return nil, err
	}
	return c, nil
}

// NewCarrier is StartCarrier for a test, whose end closes the carrier.
func NewCarrier(t testing.TB, config CarrierConfig) *Carrier {
	t.Helper()
	c, err := StartCarrier(config)
	if err != nil {
		t.Fatalf("starting a carrier: %v", err)
	}
	t.Cleanup(c.Close)
	return c
}

// Address is where the carrier listens.
func (c *Carrier) Address() string { return c.address }

// Down stops listening and resets every connection. What it owes is kept.
func (c *Carrier) Down() { c.do(c.goDown) }

// Up listens again after Down.
func (c *Carrier) Up() error {
	_, err := c.listen(c.address)
	c.do(func() {
		for _, a := range c.accounts {
			c.deliver(a)
		}
	})
	return err
}

// CutConnection resets one connection.
func (c *Carrier) CutConnection(connection int) {
	c.do(func() {
		if p := c.peers[connection]; p != nil {
			p.cut()
		}
	})
}

// Unbind asks every connection to log out, and closes each when it answers.
func (c *Carrier) Unbind() {
	c.broadcast(protocol.Logout, func(p *peer) { p.close() })
}

// Probe sends a keepalive on every connection. The function that it returns
// says how many have been answered so far.
func (c *Carrier) Probe() (answered func() int) {
	count := 0
	c.broadcast(protocol.Probe, func(*peer) { count++ })
	return func() int { return read(&c.endpoint, func() int { return count }) }
}

func (c *Carrier) broadcast(kind protocol.Kind, answered func(*peer)) {
	c.do(func() {
		for _, p := range c.sortedPeers() {
			if !p.ended {
				c.note(p.request(&protocol.PDU{Kind: kind}, call{done: func(*protocol.PDU) { answered(p) }}))
			}
		}
	})
}

// SendRaw writes bytes on a connection; 0 means the oldest that is open.
func (c *Carrier) SendRaw(connection int, data []byte) error {
	return read(&c.endpoint, func() error {
		if connection == 0 && len(c.peers) > 0 {
			return c.sortedPeers()[0].writeRaw(data)
		}
		return c.peers[connection].writeRaw(data)
	})
}

// Counts returns the totals so far.
func (c *Carrier) Counts() CarrierCounts {
	return read(&c.endpoint, func() CarrierCounts { return c.counts })
}

// Connections returns how many one login has now, and the most it has had at once.
func (c *Carrier) Connections(login string) (now, peak int) {
	c.locked(func() {
		if a := c.accounts[login]; a != nil {
			now, peak = a.connections, a.peak
		}
	})
	return now, peak
}

// Logins returns every attempt to log in.
func (c *Carrier) Logins() []Login {
	return read(&c.endpoint, func() []Login { return slices.Clip(c.logins) })
}

// Submits returns every submit, whether accepted or not.
func (c *Carrier) Submits() []Part {
	return read(&c.endpoint, func() []Part { return slices.Clip(c.submits) })
}

// Texts returns the messages whose parts have all been accepted.
func (c *Carrier) Texts() []Text { return assemble(c.Submits()) }

// ExpectLogins waits for n attempts or more, and returns them all.
func (c *Carrier) ExpectLogins(t testing.TB, n int) []Login {
	t.Helper()
	return expectCount(t, &c.changed, c.patience, n, "logins", c.Logins)
}

// ExpectSubmits waits for n submits or more, and returns them all.
func (c *Carrier) ExpectSubmits(t testing.TB, n int) []Part {
	t.Helper()
	return expectCount(t, &c.changed, c.patience, n, "submits", c.Submits)
}

// ExpectTexts waits for n whole messages or more, and returns them all.
func (c *Carrier) ExpectTexts(t testing.TB, n int) []Text {
	t.Helper()
	return expectCount(t, &c.changed, c.patience, n, "texts", c.Texts)
}

// ExpectConnections waits until exactly n connections are logged in.
func (c *Carrier) ExpectConnections(t testing.TB, n int) {
	t.Helper()
	if !c.changed.within(c.patience, func() bool { return c.Counts().Connections == n }) {
		t.Fatalf("expected %d connections, and have %+v after %v", n, c.Counts(), c.patience)
	}
}

// ExpectSettled waits until every receipt and reply has been acknowledged.
func (c *Carrier) ExpectSettled(t testing.TB) {
	t.Helper()
	if !c.changed.within(c.patience, func() bool { return c.Counts().Owed == 0 }) {
		t.Fatalf("expected nothing owed, and have %+v after %v", c.Counts(), c.patience)
	}
}
