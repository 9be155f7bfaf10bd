package clustertest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestANodeReturnsThroughAnotherAgent(t *testing.T) {
	t.Parallel()
	server, carrier := testenv.Consul(t), newCarrier(t)
	common := localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir(), Postgres: testenv.Postgres(t).URL(), Consul: server.Address()}
	a, b := newNode(t, common, "a"), newNode(t, common, "b")
	// Consul lists entries in the order of their agents' names.
	doomed := testenv.ConsulClient(t, server, "first")
	b.Consul = doomed.Address()
	yaml := shopYAML + oneChannelYAML(carrier, password)
	(&site{nodes: []*node{a, b}}).start(t, yaml)
	client, err := api.NewClient(&api.Config{Address: server.Address()})
	require.NoError(t, err)
	passing := func() int {
		entries, _, err := client.Health().Service("shortwire", "", true, nil)
		require.NoError(t, err)
		return len(entries)
	}
	eventually(t, "both nodes to register", func() bool { return passing() == 2 })

	b.Kill()
	doomed.Stop()
	eventually(t, "Consul to miss the agent", func() bool { return passing() == 1 })
	b.Consul = testenv.ConsulClient(t, server, "second").Address()
	require.NoError(t, b.Configure(yaml))
	b.start(t)
	eventually(t, "the node to take its share", func() bool { return b.bound(t) > 0 })
	eventually(t, "the other to list it once, as healthy", func() bool {
		members := decode[struct{ Nodes []member }](t, a.admin(t, http.MethodGet, "/admin/nodes")).Nodes
		return len(members) == 2 && members[0].Healthy && members[1].Healthy
	})
}

func TestANodeThatCannotSeeItselfInConsulSaysWhy(t *testing.T) {
	t.Parallel()
	server := testenv.Consul(t, `primary_datacenter = "dc1"`, `acl { enabled = true, default_policy = "deny", tokens { master = "secret", agent = "secret" } }`)
	client, err := api.NewClient(&api.Config{Address: server.Address(), Token: "secret"})
	require.NoError(t, err)
	policy := &api.ACLPolicy{Name: "gateway", Rules: `service "shortwire" { policy = "write" }`}
	eventually(t, "Consul to take a policy", func() bool {
		created, _, err := client.ACL().PolicyCreate(policy, nil)
		if err == nil {
			policy = created
		}
		return err == nil
	})
	token, _, err := client.ACL().TokenCreate(&api.ACLToken{Policies: []*api.ACLLink{{ID: policy.ID}}}, nil)
	require.NoError(t, err)

	n := newNode(t, localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir(), Postgres: testenv.Postgres(t).URL(), Consul: server.Address()}, "a")
	n.Env["CONSUL_HTTP_TOKEN"] = token.SecretID
	require.NoError(t, n.Configure(shopYAML))
	n.start(t)
	const cause = "read on nodes"
	eventually(t, "the log to name the cause", func() bool { return strings.Contains(n.Tail(), cause) })
	assert.Contains(t, n.admin(t, http.MethodGet, "/admin/nodes").body, cause)

	policy.Rules += "\n" + `node_prefix "" { policy = "read" }`
	_, _, err = client.ACL().PolicyUpdate(policy, nil)
	require.NoError(t, err)
	eventually(t, "the node to be healthy", func() bool {
		listed := n.admin(t, http.MethodGet, "/admin/nodes").body
		return strings.Contains(listed, `"healthy":true`) && !strings.Contains(listed, cause)
	})
}
