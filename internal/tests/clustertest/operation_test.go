package clustertest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/config"
	gateway "github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/testkit"
)

func oneChannelYAML(carrier *testkit.Carrier, secret string) string {
	return fmt.Sprintf("channels: [{name: out, protocol: smpp, address: %q, accounts: [{name: m, login: up, password: %q, connections: 3}]}]\n",
		carrier.Address(), secret)
}

type member struct {
	Name                    string
	Healthy, Draining, Self bool
	Version                 string `json:"config_version"`
	Error                   string `json:"config_error"`
}

// awaitMembers waits until the node sees three healthy members of which all is true.
func (n *node) awaitMembers(t *testing.T, what string, all func(member) bool) (members []member) {
	t.Helper()
	eventually(t, what, func() bool {
		members = decode[struct{ Nodes []member }](t, n.admin(t, http.MethodGet, "/admin/nodes")).Nodes
		return len(members) == 3 && !slices.ContainsFunc(members, func(m member) bool { return !m.Healthy || !all(m) })
	})
	return members
}

func TestOperation(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	const extraKey = "a-key-that-node-c-lacks"
	for _, n := range s.nodes {
		n.Env["SECRET"] = "s3cr3t"
	}
	s.a.Env["EXTRA_KEY"], s.b.Env["EXTRA_KEY"] = extraKey, extraKey
	s.start(t, "")
	channels := oneChannelYAML(carrier, "${SECRET}")
	var first string

	t.Run("O1 a push reaches every node, with its secrets as references", func(t *testing.T) {
		require.ErrorContains(t, s.a.Push(t.Context(), shopYAML+"chanels: []"), "chanels")
		require.ErrorContains(t, s.a.Push(t.Context(), ""), "no tenant and no channel")
		require.NoError(t, s.a.Push(t.Context(), shopYAML+channels))
		members := s.b.awaitMembers(t, "the first version", func(m member) bool { return m.Version != "" })
		first = members[0].Version
		assert.Equal(t, []member{{"a", true, false, false, first, ""}, {"b", true, false, true, first, ""}, {"c", true, false, false, first, ""}}, members)
		s.c.awaitStatus(t, s.b.send(t, numbers("86138", 1)...)[0], "delivered")

		cfg, err := config.Parse(fmt.Appendf(nil, "store: {postgres: %q}", s.postgres.URL()), "")
		require.NoError(t, err)
		stored, err := gateway.OpenStore(t.Context(), cfg, zerolog.Nop())
		require.NoError(t, err)
		defer stored.Close()
		text, _, err := cluster.Shared(t.Context(), stored)
		require.NoError(t, err)
		assert.Contains(t, string(text), "${SECRET}")
		assert.NotContains(t, string(text), "s3cr3t")
	})

	t.Run("a node that cannot read a version keeps the old, and does not start on it", func(t *testing.T) {
		extra := `  - {name: extra, api_key: "${EXTRA_KEY}"}` + "\n"
		require.NoError(t, s.a.Push(t.Context(), shopYAML+extra+channels))
		members := s.a.awaitMembers(t, "the second version", func(m member) bool { return m.Version != first || m.Error != "" })
		assert.Equal(t, members[0].Version, members[1].Version)
		assert.Equal(t, first, members[2].Version)
		assert.Contains(t, members[2].Error, "EXTRA_KEY is not set")
		assert.Equal(t, http.StatusOK, s.b.get(t, extraKey, "/v1/messages").status)
		s.c.awaitStatus(t, s.c.send(t, numbers("86138", 1)...)[0], "delivered")

		s.c.drain(t)
		require.NoError(t, s.c.Start())
		require.ErrorContains(t, s.c.Wait(t.Context()), "EXTRA_KEY is not set")
		s.c.Env["EXTRA_KEY"] = extraKey
		s.c.start(t)
		assert.Equal(t, http.StatusOK, s.c.get(t, extraKey, "/v1/messages").status)
		s.a.awaitMembers(t, "one version", func(m member) bool { return m.Version == members[0].Version })
	})

	t.Run("a node's own file no longer decides the shared sections", func(t *testing.T) {
		require.NoError(t, s.a.Configure("tenants: [{name: local, api_key: a-key-in-one-file-only}]\n"))
		eventually(t, "the reload", func() bool {
			return strings.Contains(s.a.admin(t, http.MethodGet, "/metrics").body, `config_reloads_total{result="applied"} 1`)
		})
		assert.Equal(t, http.StatusUnauthorized, s.a.get(t, "a-key-in-one-file-only", "/v1/messages").status)
		assert.Equal(t, http.StatusOK, s.a.get(t, shopKey, "/v1/messages").status)
	})

	t.Run("a route is carried out on another node, with the caller's token", func(t *testing.T) {
		assert.Equal(t, "b", decode[struct{ Node string }](t, s.a.admin(t, http.MethodGet, "/admin/overview?node=b")).Node)
		block := "http://" + s.a.Env["ADMIN"] + "/admin/lists/blocked/add?node=b"
		assert.Equal(t, http.StatusUnauthorized, call(t, http.MethodPost, block, "+8613900139000").status)
		added := call(t, http.MethodPost, block, "+8613900139000", "Authorization", "Bearer "+adminToken)
		assert.Equal(t, 1, decode[struct{ Applied int }](t, added).Applied)
		eventually(t, "a third node to know the number", func() bool {
			return decode[struct{ Listed bool }](t, s.c.admin(t, http.MethodGet, "/admin/lists/blocked?number=8613900139000")).Listed
		})
	})

	t.Run("the tree shows every node, and which did not answer", func(t *testing.T) {
		var tree status.Node
		shows := func(states ...string) func() bool {
			return func() bool {
				tree = decode[status.Node](t, s.a.admin(t, http.MethodGet, "/debug/actors?scope=cluster"))
				return slices.EqualFunc(tree.Children, states, func(n status.Node, state string) bool { return n.State == state })
			}
		}
		eventually(t, "three nodes", shows("up", "up", "up"))
		assert.Equal(t, "cluster", tree.Kind)
		for i, child := range tree.Children {
			assert.Equal(t, []string{s.nodes[i].Name, "node", "channel"}, []string{child.Name, child.Kind, child.Children[0].Kind})
		}
		require.NoError(t, s.c.Signal(syscall.SIGSTOP))
		eventually(t, "a silent node", shows("up", "up", "unreachable"))
		assert.NotEmpty(t, tree.Children[2].LastError)
		s.c.Kill()
		s.a.Env["SHORTWIRE_ADMIN_TOKEN"] = adminToken
		printed, err := s.a.Run(t.Context(), "tree", "--cluster", "--admin", "http://"+s.a.Env["ADMIN"])
		require.NoError(t, err)
		assert.Regexp(t, `c +node +unreachable`, printed)
		assert.Equal(t, http.StatusBadGateway, s.a.admin(t, http.MethodGet, "/admin/overview?node=c").status)
	})

	t.Run("any node drains any node", func(t *testing.T) {
		assert.Equal(t, http.StatusNotFound, s.a.admin(t, http.MethodPost, "/admin/drain?node=d").status)
		require.Equal(t, http.StatusAccepted, s.a.admin(t, http.MethodPost, "/admin/drain?node=b").status)
		assert.False(t, s.b.Ready())
		require.NoError(t, s.b.Wait(t.Context()))
		assert.True(t, s.a.Ready())
	})
}
