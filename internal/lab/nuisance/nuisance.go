// Package nuisance has clients that misbehave, each toward one resource that tenants share.
// The benchmark and the chaos runs aim them at gateways that they have started on loopback.
package nuisance

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	password = "secret12"
	// A client that is refused tries again after retryPause, whatever it was told.
	retryPause = 100 * time.Millisecond
	// acceptedPause follows all that was accepted, so that virtual time can pass.
	acceptedPause = time.Millisecond
	// sendBuffer keeps bytes that the gateway does not read from piling up in the kernel.
	sendBuffer = 32 << 10
)

// Target is a gateway on loopback that has the Tenants of the clients.
type Target struct {
	Network testkit.Transport
	// API and SMPP are the addresses of its ports.
	API, SMPP string
}

// Effort bounds one run of a client.
type Effort struct {
	Length time.Duration
	// Scale multiplies the client's connections and the sizes of its requests. 1 is its worst.
	Scale float64
	// Items, when set, lowers the most messages or catalog entries that it has stored.
	Items int64
}

// Client is one way to misbehave.
type Client struct {
	Name string
	// Slow clients need twice the usual time to do their worst.
	Slow bool
	// keys are YAML for its tenant, beside the credentials.
	keys string
	// items is the most messages or catalog entries that it has stored in a run.
	items int64
	act   func(*run)
	// number tells its tenant's login and sender from the others'.
	number int
}

func (c Client) key() string    { return "the-key-of-the-tenant-" + c.Name }
func (c Client) login() string  { return fmt.Sprint(910000 + c.number) }
func (c Client) sender() string { return fmt.Sprint(10691000 + c.number) }

// Tenants returns an item of the configuration's tenants for each client, under its name.
// deadAddress must refuse connections.
func Tenants(clients []Client, deadAddress string) (yaml string) {
	for _, c := range clients {
		keys := c.keys
		if c.Name == deadWebhook {
			keys = fmt.Sprintf(`webhook: {url: "http://%s/", secret: a-secret-that-nobody-reads}`, deadAddress)
		}
		yaml += fmt.Sprintf("  - {name: %s, api_key: %s, login: %q, password: %s, sender: %q, %s}\n",
			c.Name, c.key(), c.login(), password, c.sender(), keys)
	}
	return yaml
}

// Run misbehaves for the effort's length, and returns what the gateway answered. Nothing
// that the gateway does is an error.
func (c Client) Run(ctx context.Context, target Target, effort Effort) (*Tally, error) {
	for _, address := range []string{target.API, target.SMPP} {
		if at, err := netip.ParseAddrPort(address); err != nil || !at.Addr().IsLoopback() {
			return nil, fmt.Errorf("%q is not a port on loopback, the only place for a client that misbehaves", address)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, effort.Length)
	defer cancel()
	r := &run{Client: c, Target: target, Effort: effort, ctx: ctx, began: time.Now(), tally: new(Tally)}
	r.Items = min(cmp.Or(r.Items, c.items), c.items)
	c.act(r)
	r.workers.Wait()
	<-ctx.Done()
	return r.tally, nil
}

// run is a client at work.
type run struct {
	Client
	Target
	Effort
	ctx     context.Context
	began   time.Time
	tally   *Tally
	workers sync.WaitGroup
	stored  atomic.Int64
}

func (r *run) scaled(n int) int { return max(int(float64(n)*r.Scale), 1) }

// spawn starts workers, of which there are so many at the full scale.
func (r *run) spawn(count int, work func()) {
	for range r.scaled(count) {
		r.workers.Go(work)
	}
}

// rest reports whether the run goes on after a pause.
func (r *run) rest(d time.Duration) bool { return pause.For(r.ctx, d) == nil }

// hasRoom reports whether the client may have more stored.
func (r *run) hasRoom() bool { return r.Items == 0 || r.stored.Load() < r.Items }

// link is a connection that the end of its run closes.
type link struct {
	net.Conn
	forget func() bool
}

func (l link) close() {
	l.forget()
	_ = l.Close() // Nothing that it has written matters.
}

func (r *run) dial(address string) (link, error) {
	conn, err := r.Network.DialContext(r.ctx, "tcp", address)
	if err != nil {
		return link{}, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		// Both only spare the machine: a reset leaves no port waiting.
		_, _ = tcp.SetLinger(0), tcp.SetWriteBuffer(sendBuffer)
	}
	return link{conn, context.AfterFunc(r.ctx, func() { conn.Close() })}, nil
}

// stayConnected uses one connection after another, for as long as use asks for the next.
func (r *run) stayConnected(address string, use func(net.Conn) (again bool)) {
	for again := true; again; again = again && r.rest(retryPause) {
		if l, err := r.dial(address); err == nil {
			again = use(l)
			l.close()
		}
	}
}

// note counts an answer, unless it is only the end of the run.
func (r *run) note(answer string) {
	if r.ctx.Err() == nil {
		r.tally.Answers.add(answer)
	}
}
