package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
)

// crossingRate is modest, so that the row measures the way and not a queue.
const crossingRate = 500

func init() {
	register(80,
		row{name: "cluster/late", times: 3, run: onCluster(clusterLate)},
		row{name: "cluster/relay", times: 2, run: onCluster(clusterRelay)},
		row{name: "cluster/crossing", run: onCluster(crossing)},
	)
}

// onCluster is onRig on fresh PostgreSQL and Consul. Only the rig's own node may
// connect to the carrier.
func onCluster(measure func(context.Context, *rig, *localservice.Postgres) (measurement, error)) func(context.Context, *suite) (measurement, error) {
	return func(ctx context.Context, s *suite) (m measurement, err error) {
		postgres, err := localservice.StartPostgresIn(s.Dir)
		if err != nil {
			return m, err
		}
		defer func() { err = errors.Join(err, postgres.Close()) }()
		consul, err := localservice.StartConsul()
		if err != nil {
			return m, err
		}
		defer func() { err = errors.Join(err, consul.Close()) }()
		shared := fmt.Sprintf("store: {postgres: %q}\ncluster: {consul: %q}\n", postgres.URL(), consul.Address())
		config := setup{AccountKeys: "nodes: [" + nodeName + "]", ending: func(*rig) string { return shared }}
		return onRig(config, func(ctx context.Context, r *rig) (measurement, error) { return measure(ctx, r, postgres) })(ctx, s)
	}
}

func clusterLate(ctx context.Context, r *rig, postgres *localservice.Postgres) (measurement, error) {
	return r.notingCPUOf(postgres, func() (measurement, error) { return r.relayLate(ctx, postgresMessages, nil) })
}

func clusterRelay(ctx context.Context, r *rig, postgres *localservice.Postgres) (measurement, error) {
	return r.notingCPUOf(postgres, func() (measurement, error) {
		return throughput(ctx, r.gateway, r.newLoad(LoadOptions{}), r.reported)
	})
}

func (r *rig) notingCPUOf(postgres *localservice.Postgres, measure func() (measurement, error)) (m measurement, err error) {
	before, err := postgres.CPU()
	if err != nil {
		return m, err
	}
	if m, err = measure(); err != nil {
		return m, err
	}
	after, err := postgres.CPU()
	if m.note != "" {
		m.note += "; "
	}
	m.note += "PostgreSQL's CPU " + micros((after-before)/time.Duration(r.reported()))
	return m, err
}

// crossing sends the same load to the node that has the links, and to one that has none.
func crossing(ctx context.Context, near *rig, _ *localservice.Postgres) (m measurement, err error) {
	far := *near
	far.Name = "far"
	if far.dir, err = near.suite.tempDir(); err != nil {
		return m, err
	}
	defer os.RemoveAll(far.dir)
	if err := errors.Join(child.FreeAddresses(&far.API, &far.Admin, &far.Listener), far.configure(), far.startGateway()); err != nil {
		return m, err
	}
	defer far.gateway.Kill()
	if err := far.gateway.Await(ctx, "the second node to be ready", far.ready); err != nil {
		return m, err
	}
	direct, err := near.timeToCarrier(ctx)
	if err != nil {
		return m, err
	}
	crossed, err := far.timeToCarrier(ctx)
	m.note = fmt.Sprintf("p99 to the carrier %s, and %s across nodes", millis(direct), millis(crossed))
	m.goals = []goal{under("crossing adds", crossed-direct, 20*time.Millisecond)}
	return m, err
}

func (r *rig) timeToCarrier(ctx context.Context) (p99 time.Duration, err error) {
	l := r.newLoad(LoadOptions{Rate: crossingRate})
	times := r.timeArrivals(l)
	_, err = l.finish(ctx, times.count)
	return times.quantile(0.99), err
}
