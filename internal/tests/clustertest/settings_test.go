package clustertest

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// consulFront stands before Consul with TLS, admits one token, and counts the nodes' beats.
type consulFront struct {
	address, ca string
	beats       atomic.Int64
}

func newConsulFront(t *testing.T, consul, token string) *consulFront {
	front, agent := &consulFront{}, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: consul})
	agent.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Consul-Token") != token {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/v1/agent/check/update/") {
			front.beats.Add(1)
		}
		agent.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	front.address, front.ca = server.Listener.Addr().String(), filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(front.ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return front
}

// The lease's times here are about half their defaults, and each bound lies between the two.
func TestTheClusterSettingsTakeEffect(t *testing.T) {
	t.Parallel()
	const moveInterval, takeoverWait = 2 * time.Second, 3 * time.Second
	s, carrier := newSite(t), newCarrier(t)
	front := newConsulFront(t, s.consul.Address(), "cell-token")
	start := func(n *node) {
		yaml := fmt.Sprintf(`node: {name: %s}
api: {listen: "${API}"}
admin: {listen: "${ADMIN}", token: %s}
store: {postgres: %q}
cluster:
  {consul: %q, token: cell-token, tls: {ca: %q}, service: cell-two, advertise: %q, move_interval: %s,
   lease: {beat: 250ms, fence: 3s, kill: 3500ms, takeover: 4s}}
channels:
  - name: out
    protocol: smpp
    address: %s
    accounts:
      - {name: one, login: one, password: %s, connections: 4}
      - {name: three, login: three, password: %[9]s, connections: 2, takeover_wait: %s}
`, n.Name, adminToken, n.Postgres, front.address, front.ca, advertised(n), moveInterval, carrier.Address(), password, takeoverWait)
		require.NoError(t, os.WriteFile(filepath.Join(n.Dir, "shortwire.yaml"), []byte(yaml), 0o600))
		n.start(t)
	}
	// loginsSince returns how long after a moment an account logged in, each time.
	loginsSince := func(moment time.Time, account string) (after []time.Duration) {
		for _, login := range carrier.Logins() {
			if login.Name == account && login.Time.After(moment) {
				after = append(after, login.Time.Sub(moment))
			}
		}
		return after
	}

	start(s.a)
	carrier.ExpectConnections(t, 6)
	joined, beats := time.Now(), front.beats.Load()
	start(s.b)
	eventually(t, "half the connections to move", func() bool { return s.b.bound(t) == 3 })
	moves := loginsSince(joined, "one")
	require.Len(t, moves, 2)
	assert.Greater(t, moves[1]-moves[0], moveInterval*3/4, "move_interval")
	assert.Greater(t, float64(front.beats.Load()-beats)/time.Since(joined).Seconds(), 3.0, "beat")
	assert.Contains(t, call(t, http.MethodGet, "http://"+s.consul.Address()+"/v1/health/service/cell-two?passing", "").body, advertised(s.b))

	stalls, frozen := watchStalls(t.Context()), time.Now()
	require.NoError(t, s.b.Signal(syscall.SIGSTOP))
	if runtime.GOOS != "linux" { // Only there does the kernel keep the timer.
		s.b.Kill()
	}
	eventually(t, "the frozen node to be killed", func() bool { _, ended := s.b.ExitCode(); return ended })
	killed := time.Since(frozen)
	eventually(t, "the takeover", func() bool { return s.a.bound(t) == 6 })
	slack := stalls()
	assert.Less(t, killed, 5500*time.Millisecond+slack, "kill")
	assert.Less(t, slices.Min(loginsSince(frozen, "one")), 6500*time.Millisecond+slack, "takeover")
	assert.Greater(t, slices.Min(loginsSince(frozen, "three")), 3*time.Second+takeoverWait, "takeover_wait")

	stalls, lost := watchStalls(t.Context()), time.Now()
	s.postgres.Stop()
	testkit.Eventually(t, patience, "the fence", func() bool { return carrier.Counts().Connections == 0 })
	assert.Less(t, time.Since(lost), 4800*time.Millisecond+stalls(), "fence")
}

func advertised(n *node) string {
	return "http://" + strings.Replace(n.Env["ADMIN"], "127.0.0.1", "localhost", 1)
}
