package chaos

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/testkit"
)

// plan says what to run.
type plan struct {
	seed     uint64
	duration time.Duration
	nodes    int
	// rate is the messages a second that tenants offer.
	rate int
	// nuisance is the scale of the clients that misbehave.
	nuisance float64
	// only, unless empty, names the faults to use.
	only []string
	// virtualTime makes waiting free.
	virtualTime bool
}

// world is everything around the gateways, and what it has seen.
type world struct {
	plan
	t          testing.TB
	network    testkit.Transport
	http       *http.Client
	sites      []site
	customers  []*customer
	payers     []*payer
	suppliers  []*supplier
	neighbours neighbours
	planner    *planner
	webhookURL string
	reloads    int
	// end is when the load and the faults stop.
	end time.Time

	phones atomic.Int64
	// unpaid counts the messages that were refused for want of money.
	unpaid        atomic.Int64
	tenantsRefuse atomic.Bool
	sources       atomic.Uint64

	mu      sync.Mutex
	history check.History
	// struck counts the faults so far, by name.
	struck map[string]int
	// mostOwed is the most receipts and replies that the carriers were seen to have outstanding.
	mostOwed atomic.Int64
}

// newWorld starts the carriers and tenants. They are silent until run.
func newWorld(t testing.TB, p plan, network testkit.Transport, sites ...site) *world {
	w := &world{plan: p, t: t, network: network, sites: sites, customers: newCustomers(), suppliers: newSuppliers(), struck: map[string]int{}}
	w.http = &http.Client{Timeout: patience, Transport: &http.Transport{DialContext: network.DialContext, MaxIdleConnsPerHost: readers}}
	t.Cleanup(w.http.CloseIdleConnections)
	for _, s := range w.suppliers {
		s.start(w, w.newRandom())
		w.history.Accounts = append(w.history.Accounts, s.Accounts...)
	}
	for _, c := range w.customers {
		c.start(w)
		w.history.Tenants = append(w.history.Tenants, c.Tenant)
	}
	w.payers = newPayers(w.customers)
	w.startNeighbours()
	w.planner = newPlanner(w)
	return w
}

// newRandom returns the seed's next stream, for one goroutine.
func (w *world) newRandom() *rand.Rand { return rand.New(rand.NewPCG(w.seed, w.sources.Add(1))) }

func (w *world) nextPhone() string { return strconv.FormatInt(13800000000+w.phones.Add(1), 10) }

func (w *world) note(add func(*check.History)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	add(&w.history)
}

// hasTimeFor reports whether a wait that begins now would leave the run no longer in real time.
func (w *world) hasTimeFor(wait time.Duration) bool { return w.virtualTime || w.timeLeft() > wait }

func (w *world) timeLeft() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Until(w.end)
}

// run offers the load while each lane of faults takes its course, and returns the
// history once it has settled. revive starts any node that has ended.
func (w *world) run(revive func(), lanes ...[]fault) *check.History {
	var watchers, actors sync.WaitGroup
	watching, stopWatching := context.WithCancel(w.t.Context())
	defer watchers.Wait()
	defer stopWatching()
	w.watch(watching, &watchers)
	for _, p := range w.payers {
		p.open(watching)
	}

	w.note(func(*check.History) { w.end = time.Now().Add(w.duration) })
	running, stop := context.WithDeadline(watching, w.end)
	defer stop()
	for _, lane := range lanes {
		steps := schedule(w.newRandom(), chosen(lane, w.only), w.duration)
		actors.Go(func() { w.follow(running, steps) })
	}
	w.offerLoad(running, &actors)
	actors.Wait()
	return w.settle(revive)
}

func (w *world) watch(ctx context.Context, group *sync.WaitGroup) {
	for _, s := range w.suppliers {
		for _, account := range s.Accounts {
			group.Go(func() { s.watch(ctx, account) })
		}
	}
	for _, c := range w.customers {
		for _, bind := range c.binds {
			group.Go(func() { stayBound(ctx, bind) })
		}
	}
}

func (w *world) offerLoad(ctx context.Context, group *sync.WaitGroup) {
	const senders, messagesPerReply, messagesPerPlan = 3, 20, 10
	every := func(interval time.Duration, act func(*rand.Rand)) {
		random := w.newRandom()
		group.Go(func() {
			for err := ctx.Err(); err == nil; {
				next := time.Now().Add(time.Duration(random.Int64N(int64(2 * interval))))
				act(random)
				err = pause.For(ctx, time.Until(next))
			}
		})
	}
	gap := time.Second / time.Duration(w.rate)
	for _, c := range w.customers {
		for i := range senders {
			every(gap*senders*time.Duration(len(w.customers)), func(random *rand.Rand) { c.send(ctx, i%w.nodes, random) })
		}
	}
	for _, p := range w.payers {
		every(topUpInterval, p.topUp)
	}
	every(gap*messagesPerReply, func(random *rand.Rand) { pick(random, w.suppliers).sendReply(random) })
	every(gap*messagesPerPlan, func(random *rand.Rand) { w.planner.send(ctx, random.IntN(w.nodes)) })
	every(time.Second, func(*rand.Rand) {
		var owed int64
		for _, s := range w.suppliers {
			owed += s.carrier.Counts().Owed
		}
		w.mostOwed.Store(max(w.mostOwed.Load(), owed))
	})
}

// api returns a client of a node's tenant port, which tries each call once.
func (w *world) api(node int, key string) *client.Client {
	return &client.Client{URL: "http://" + w.sites[node%len(w.sites)]["API"], Key: key, HTTP: w.http, Patience: -1}
}

// admin reads a page of a node's admin port.
func (w *world) admin(node site, path string) ([]byte, error) { return w.askAdmin(node, path, "") }

// askAdmin is admin, and posts a request unless that is empty.
func (w *world) askAdmin(node site, path, request string) (_ []byte, err error) {
	var response *http.Response
	if url := "http://" + node["ADMIN"] + path; request == "" {
		response, err = w.http.Get(url)
	} else {
		response, err = w.http.Post(url, "application/json", strings.NewReader(request))
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, body)
	}
	return body, err
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
