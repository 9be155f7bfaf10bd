package cluster_test

import (
	"encoding/pem"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

var allHealthy = map[string]bool{"a": true, "b": true, "c": true}

func (r *rig) awaitRegistered(n int) *api.Client {
	r.Helper()
	client, err := api.NewClient(&api.Config{Address: r.consul.Address(), Token: string(r.settings.Token)})
	require.NoError(r, err)
	require.Eventually(r, func() bool {
		entries, _, err := client.Health().Service("shortwire", "", true, nil)
		return err == nil && len(entries) == n
	}, patience, poll)
	return client
}

func TestMembershipFreezesWithoutConsul(t *testing.T) {
	r := newRig(t)
	a, b, c := r.startThree()
	r.awaitHealth(a, allHealthy)

	r.consul.Stop()
	time.Sleep(5 * times.Beat)
	require.Equal(t, allHealthy, healthy(a))
	require.NoError(t, r.consul.Start())
	client := r.awaitRegistered(3)
	fewest, opened := r.neverExceeded()
	require.Equal(t, r.limits, fewest)
	require.Zero(t, opened)

	require.NoError(t, client.Agent().EnableServiceMaintenance(c.ID(), "test"))
	r.settle(a, b)

	// A dead node's slots are taken over even so.
	r.consul.Stop()
	b.cable.sever(t)
	r.settle(a)
	r.neverExceeded()
}

func TestANodeThatFailsItsCheckHandsOver(t *testing.T) {
	r := newRig(t)
	a, b := r.start("a"), r.start("b")
	toConsul := newCable(t, r.consul.Address())
	r.settings.Consul = toConsul.address
	c := r.start("c")
	r.settle(a, b, c)

	mend := toConsul.sever(t)
	r.settle(a, b)
	mend()
	r.settle(a, b, c)
	r.neverExceeded()

	require.NoError(t, c.Drain(t.Context()))
	r.awaitRegistered(2)
}

func TestConsulWithATokenAndTLS(t *testing.T) {
	r := newRig(t, `primary_datacenter = "dc1"`, `acl { enabled = true, default_policy = "deny", tokens { master = "secret", agent = "secret" } }`)
	front := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.consul.Address()}))
	t.Cleanup(front.Close)
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}), 0o600))
	r.settings.Consul, r.settings.TLS = front.Listener.Addr().String(), &model.ClientTLS{CA: ca}

	// While no node is a member, traffic goes through those that are running.
	tokenless := r.start("tokenless")
	r.settle(tokenless)
	r.settings.Token = "secret"
	a := r.start("a")
	r.awaitHealth(a, map[string]bool{"a": true, "tokenless": false})
	r.settle(a)
}
