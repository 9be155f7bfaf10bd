package dispatch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

const (
	// Refresh is how soon a change of weights or a pause takes effect.
	Refresh = 250 * time.Millisecond
	// maxHandedOver bounds what waits for a channel that is on another node.
	maxHandedOver = 2048
)

// Tiers gives a route's channels, best tier first.
type Tiers func(route, zone string) ([][]model.Share, bool)

// Dispatcher matches queues with links.
type Dispatcher[W, L any] struct {
	config *model.Config
	tiers  Tiers

	byKey     map[Key]*Queue[W, L]
	byName    map[string]*Queue[W, L]
	lastQueue *Queue[W, L]
	active    [model.ClassCount][]*Queue[W, L]
	unserved  []*Queue[W, L]

	accounts  map[string]*pool[L]
	ways      map[tenantWay]*pool[L]
	bound     map[string][]*pool[L]
	rotations map[rotationKey]*rotation
	confined  map[Stream]string

	// generation changes whenever a queue's choices may have.
	generation uint64
	refreshed  message.Time
	served     uint64
	dryRuns    uint64
}

// New returns a dispatcher with no links.
func New[W, L any](cfg *model.Config, tiers Tiers) *Dispatcher[W, L] {
	return &Dispatcher[W, L]{
		config: cfg, tiers: tiers, generation: 1,
		byKey: map[Key]*Queue[W, L]{}, byName: map[string]*Queue[W, L]{},
		accounts: map[string]*pool[L]{}, ways: map[tenantWay]*pool[L]{},
		bound: map[string][]*pool[L]{}, rotations: map[rotationKey]*rotation{},
	}
}

// Configure applies a new configuration.
func (d *Dispatcher[W, L]) Configure(cfg *model.Config) {
	d.config = cfg
	d.generation++
}

// SetElsewhere says which accounts have a connection on another node.
func (d *Dispatcher[W, L]) SetElsewhere(accounts []string) {
	for _, p := range d.accounts {
		p.elsewhere = false
	}
	for _, account := range accounts {
		d.accountPool(account).elsewhere = true
	}
	d.generation++
}

// Confine keeps each stream of marketing to one account, in place of any before.
func (d *Dispatcher[W, L]) Confine(streams map[Stream]string) {
	d.confined = maps.Clone(streams)
	d.generation++
}

// Server is the caller's side of a run.
type Server[W, L any] interface {
	// Ready reports whether the queue has a record to give.
	Ready(q *Queue[W, L]) bool
	// Claim gives that record to a link, and returns its size in parts; 0 when it
	// could not be claimed after all.
	Claim(q *Queue[W, L], to *Link[L]) (parts int)
	// HandOver moves that record to a queue that only another node can serve.
	HandOver(q, to *Queue[W, L])
}

// pass is one sweep over the queues of a class.
type pass struct {
	now message.Time
	// dryRun numbers the dry runs, and is 0 in a real run.
	dryRun uint64
	// owedOnly limits it to the share that links guarantee to the lower classes.
	owedOnly bool
}

// Run serves the active queues until each is empty or has no link with room.
func (d *Dispatcher[W, L]) Run(now message.Time, server Server[W, L]) {
	d.run(pass{now: now}, server)
}

// DryRun finds how many records Run would take from each queue, so that they
// can be read in one batch first. take is called for each record, for as long
// as ready says that the queue has another.
func (d *Dispatcher[W, L]) DryRun(now message.Time, ready func(*Queue[W, L]) bool, take func(*Queue[W, L])) {
	d.dryRuns++
	d.run(pass{now: now, dryRun: d.dryRuns}, dryServer[W, L]{ready, take})
}

type dryServer[W, L any] struct {
	ready func(*Queue[W, L]) bool
	take  func(*Queue[W, L])
}

func (u dryServer[W, L]) Ready(q *Queue[W, L]) bool  { return u.ready(q) }
func (u dryServer[W, L]) HandOver(q, _ *Queue[W, L]) { u.take(q) }

func (u dryServer[W, L]) Claim(q *Queue[W, L], _ *Link[L]) int {
	u.take(q)
	return q.parts
}

func (d *Dispatcher[W, L]) run(p pass, server Server[W, L]) {
	if age := p.now.Sub(d.refreshed); age >= Refresh || age < 0 {
		d.refreshed = p.now
		d.generation++
	}
	above := false
	for class, queues := range d.active {
		slices.SortFunc(queues, func(a, b *Queue[W, L]) int { return cmp.Compare(a.served, b.served) })
		if above {
			d.sweep(model.Class(class), pass{p.now, p.dryRun, true}, server)
		}
		above = above || slices.ContainsFunc(queues, func(q *Queue[W, L]) bool { return q.Kind == Send || q.Kind == Outbox })
	}
	for class := range d.active {
		d.sweep(model.Class(class), p, server)
	}
}

// sweep serves a class's queues one record at a time, longest unserved first.
func (d *Dispatcher[W, L]) sweep(class model.Class, p pass, server Server[W, L]) {
	d.unserved = append(d.unserved[:0], d.active[class]...)
	for queues := d.unserved; len(queues) > 0; {
		kept := queues[:0]
		for _, q := range queues {
			if d.serve(q, p, server) {
				kept = append(kept, q)
			}
		}
		queues = kept
	}
}

// serve gives one record of a queue to the channel whose turn it is. It waits for
// that channel when it is merely busy, so that the shares hold under load.
func (d *Dispatcher[W, L]) serve(q *Queue[W, L], p pass, server Server[W, L]) bool {
	choices := d.choicesFor(q)
	if len(choices) == 0 || !server.Ready(q) {
		return false
	}
	for len(choices) > 0 {
		i := due(choices, p)
		c := &choices[i]
		if d.offer(q, c, p, server) {
			advance(choices, i, p)
			if p.dryRun == 0 {
				d.served++
				q.served = d.served
			}
			return true
		}
		if p.owedOnly || q.Class != model.OTP && !c.stalled(p) {
			return false
		}
		choices[i], choices[0] = choices[0], choices[i]
		// A demoted channel gets its probes, and not what a healthy one is too busy for.
		if busy := &choices[0]; !busy.demoted && !anyHealthy(choices[1:]) {
			return false
		}
		choices = choices[1:]
	}
	return false
}

func (d *Dispatcher[W, L]) offer(q *Queue[W, L], c *choice[L], p pass, server Server[W, L]) bool {
	if len(c.pools) == 0 {
		key := q.Key
		key.Channel = c.channel
		to := d.Queue(&key)
		arriving := to.arriving.in(p.dryRun)
		if p.owedOnly || to.Stored+*arriving >= maxHandedOver {
			return false
		}
		if p.dryRun != 0 {
			*arriving++
		}
		server.HandOver(q, to)
		return true
	}
	link := c.free(q.Class, p)
	if link == nil {
		return false
	}
	if parts := server.Claim(q, link); parts > 0 {
		link.claim(q.Class, parts, p)
		q.parts = parts
	}
	return true
}

// due returns the choice whose turn it is.
func due[L any](choices []choice[L], p pass) int {
	best, bestScore := 0, 0
	for i := range choices {
		if score := *choices[i].rotation.current.in(p.dryRun) + choices[i].weight; i == 0 || score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func advance[L any](choices []choice[L], chosen int, p pass) {
	if len(choices) == 1 {
		return
	}
	total := 0
	for i := range choices {
		total += choices[i].weight
	}
	*choices[chosen].rotation.current.in(p.dryRun) -= total
	for i := range choices {
		// The bounds forget what was owed under earlier, larger weights.
		current := choices[i].rotation.current.in(p.dryRun)
		*current = min(max(*current+choices[i].weight, -2*total), 2*total)
	}
}
