package cluster_test

import (
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

const patience, poll = 40 * time.Second, 20 * time.Millisecond

var times = model.Lease{Beat: 200 * time.Millisecond, Fence: 2 * time.Second, Takeover: 2600 * time.Millisecond}

var postgres testenv.SharedPostgres

func TestMain(m *testing.M) {
	defer postgres.Close()
	m.Run()
}

// rig is a cluster on real servers.
type rig struct {
	*testing.T
	// database is the URL of the store.
	database string
	consul   *localservice.Consul
	carrier  *carrier
	settings model.Cluster
	limits   map[string]int
	// only restricts accounts to some nodes.
	only map[string][]string
}

type node struct {
	*cluster.Coordinator
	store    *pgstore.Store
	host     *host
	cable    *cable
	renewals atomic.Int32
	stop     func()
}

func newRig(t *testing.T, consulSettings ...string) *rig {
	t.Parallel()
	r := &rig{
		T: t, database: postgres.Database(t), consul: testenv.Consul(t, consulSettings...),
		carrier: &carrier{links: map[*link]bool{}},
		limits:  map[string]int{"one": 1, "three": 3, "four": 4, "seven": 7},
	}
	r.settings = model.Cluster{Consul: r.consul.Address(), Service: "shortwire", Lease: times, MoveInterval: 20 * time.Millisecond}
	r.carrier.extremes()
	return r
}

func (r *rig) config(name string) *model.Config {
	channel := model.Channel{Name: "mobile"}
	for account, limit := range r.limits {
		channel.Accounts = append(channel.Accounts, model.Account{ID: model.AccountPath(channel.Name, account), Name: account, Connections: limit, Nodes: r.only[account]})
	}
	cfg := &model.Config{Node: model.Node{Name: name}, Channels: []model.Channel{channel}, Cluster: r.settings}
	cfg.Cluster.Advertise = "http://" + name + ".invalid"
	return cfg
}

func (r *rig) start(name string) *node {
	database, err := url.Parse(r.database)
	require.NoError(r, err)
	n := &node{host: &host{r.carrier}, cable: newCable(r.T, database.Host)}
	database.Host = n.cable.address
	n.store, err = pgstore.Open(r.Context(), database.String(), pgstore.Options{Node: name, Lease: times})
	require.NoError(r, err)
	n.Coordinator, err = cluster.Start(r.Context(), r.config(name), cluster.Options{
		Registry: cluster.NewRegistry(n.store), Host: n.host, NoKillTimer: true, Renewed: func() { n.renewals.Add(1) },
	})
	require.NoError(r, err)
	n.stop = sync.OnceFunc(func() {
		assert.NoError(r, n.Close())
		assert.NoError(r, n.store.Close())
	})
	r.Cleanup(n.stop)
	return n
}

func (r *rig) startThree() (a, b, c *node) {
	a, b, c = r.start("a"), r.start("b"), r.start("c")
	r.settle(a, b, c)
	r.neverExceeded()
	return a, b, c
}

// settle waits until these nodes have every connection bound, evenly shared, and
// no move is under way.
func (r *rig) settle(nodes ...*node) {
	r.Helper()
	require.EventuallyWithT(r, func(t *assert.CollectT) {
		bound, loads := map[string]int{}, make([]int, len(nodes))
		for account, limit := range r.limits {
			for i, n := range nodes {
				count := n.host.Bound("mobile", account)
				bound[account] += count
				loads[i] += count
				if r.only == nil {
					require.InDelta(t, float64(limit)/float64(len(nodes)), count, 0.99, account)
				}
			}
		}
		require.Equal(t, r.limits, bound)
		require.LessOrEqual(t, slices.Max(loads)-slices.Min(loads), 1, loads)
		snapshot, err := cluster.NewRegistry(nodes[0].store).Read(r.Context())
		require.NoError(t, err)
		for slot, tenure := range snapshot.Slots {
			require.Equal(t, cluster.Settled, tenure.Phase)
			require.Less(t, slot.Number, r.limits[slot.Name])
		}
	}, patience, poll)
}

// neverExceeded checks the limits since the last call, and returns the other extremes.
func (r *rig) neverExceeded() (fewest map[string]int, opened int) {
	r.Helper()
	most, fewest, opened := r.carrier.extremes()
	require.Equal(r, r.limits, most)
	return fewest, opened
}

// healthy returns whether each member that n lists is healthy.
func healthy(n *node) map[string]bool {
	health := map[string]bool{}
	for _, member := range n.Members() {
		health[member.Name] = member.Healthy
	}
	return health
}

func (r *rig) awaitHealth(n *node, want map[string]bool) {
	r.Helper()
	require.EventuallyWithT(r, func(t *assert.CollectT) { require.Equal(t, want, healthy(n)) }, patience, poll)
}
