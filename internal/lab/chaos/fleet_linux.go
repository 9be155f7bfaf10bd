package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/testkit"
)

// fleet is the gateway processes, and the servers that they need. After starting, only
// the lane of its faults touches it.
type fleet struct {
	*world
	dir      string
	members  []*member
	postgres *localservice.Postgres
	consul   *localservice.Consul
}

// member is one node, through all its processes.
type member struct {
	*localcluster.Node
	starts int
	// toPostgres is its own link, so that it can be cut off alone.
	toPostgres link
}

func (m *member) signal(signal syscall.Signal) {
	_ = m.Signal(signal) // Its kill timer may have come first.
}

// newFleet prepares the nodes and their world; revive starts them. Their logs are kept
// if the test fails.
func newFleet(t testing.TB, p plan, binary string) *fleet {
	f := &fleet{}
	if p.nodes > 1 {
		f.postgres, f.consul = testenv.Postgres(t), testenv.Consul(t)
	}
	var err error
	f.dir, err = os.MkdirTemp("", "shortwire-chaos-")
	require.NoError(t, err)
	var sites []site
	for i := range p.nodes {
		node, err := localcluster.Site{Binary: binary, Dir: f.dir}.NewNode(string(rune('a'+i)), ports...)
		require.NoError(t, err)
		m := &member{Node: node}
		if f.postgres != nil {
			m.toPostgres = newLink(t, testkit.TCP{}, f.postgres.Address())
			m.Postgres = strings.Replace(f.postgres.URL(), f.postgres.Address(), m.toPostgres.Address(), 1)
			m.Consul = f.consul.Address()
		}
		f.members, sites = append(f.members, m), append(sites, node.Env)
	}
	f.world = newWorld(t, p, testkit.TCP{}, sites...)
	t.Cleanup(f.close)
	return f
}

func (f *fleet) close() {
	for _, m := range f.members {
		if f.t.Failed() {
			// A node that is stuck shows where. One that is gone leaves an empty file.
			stacks, _ := f.admin(m.Env, "/debug/pprof/goroutine?debug=2")
			assert.NoError(f.t, os.WriteFile(filepath.Join(m.Dir, "stacks"), stacks, 0o600))
		}
		m.Close()
	}
	if f.t.Failed() {
		f.t.Logf("the configurations and logs are kept in %s", f.dir)
	} else {
		assert.NoError(f.t, os.RemoveAll(f.dir))
	}
}

func (f *fleet) member(target int) *member { return f.members[target%len(f.members)] }

// revive starts every node that is not running. A signal, from a fault or the node's
// own kill timer, and a drain are the only good reasons for that.
func (f *fleet) revive() {
	for _, m := range f.members {
		if m.Process != nil {
			code, ended := m.ExitCode()
			if !ended {
				continue
			}
			assert.LessOrEqual(f.t, code, 0, "the exit code of node %s: %s", m.Name, m.Tail())
			require.NoError(f.t, os.Rename(m.Log(), fmt.Sprintf("%s.%03d", m.Log(), m.starts)))
		}
		m.starts++
		f.configure(m)
		require.NoError(f.t, m.Start())
		require.NoError(f.t, m.AwaitReady(f.t.Context()))
	}
}

func (f *fleet) configure(m *member) { require.NoError(f.t, m.Configure(f.configuration(m.Env))) }

// metric returns one series of a node, or 0.
func (f *fleet) metric(m *member, series string) float64 {
	page, _ := f.admin(m.Env, "/metrics")
	return child.Metric(page, series)
}
