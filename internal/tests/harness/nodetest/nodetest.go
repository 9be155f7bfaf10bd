// Package nodetest runs a whole node inside a test.
package nodetest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

// Bubble runs a test in virtual time, on a network in memory.
func Bubble(t *testing.T, test func(t *testing.T, network *testkit.Network)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		// Libraries leave goroutines that sleep before they notice the end.
		t.Cleanup(func() { time.Sleep(time.Minute) })
		test(t, testkit.NewNetwork())
	})
}

// Node is a running node whose store is in memory. The test's end stops it.
type Node struct {
	*node.Node
	// Faults makes the store's commits fail.
	Faults *rig.FaultyStore

	t       testing.TB
	network testkit.Transport
	disk    *vfs.MemFS
	client  *http.Client
	log     logBuffer
	key     keyHolder
	stopped bool
}

// Start runs a node on a testkit.Network, or on testkit.TCP.
func Start(t testing.TB, network testkit.Transport, yaml string) *Node {
	t.Helper()
	n := &Node{t: t, network: network, disk: vfs.NewCrashableMem()}
	n.client = &http.Client{Transport: &http.Transport{DialContext: network.DialContext, DisableKeepAlives: true}}
	n.start(node.Options{Config: rig.Parse(t, yaml)})
	t.Cleanup(func() {
		n.stop()
		if t.Failed() {
			log := n.Log()
			t.Logf("the node's log ends:\n%s", log[max(0, len(log)-4000):])
		}
	})
	return n
}

func (n *Node) start(o node.Options) {
	n.t.Helper()
	require.NoError(n.t, n.tryStart(o))
}

// DataDir is the store's folder on a node's disk.
const DataDir = "data"

func (n *Node) tryStart(o node.Options) error {
	o.Network, o.Log, o.KeyHolder = n.network, zerolog.New(&n.log), &n.key
	s, err := pebblestore.Open(DataDir, pebblestore.Options{FS: n.disk, Log: o.Log})
	if err != nil {
		return err
	}
	n.Faults = &rig.FaultyStore{Store: s}
	o.Store = n.Faults
	started, err := node.Start(context.Background(), o)
	if err == nil {
		n.Node, n.stopped = started, false
	}
	return err
}

// StopWithDisk drains the node, and returns its disk.
func (n *Node) StopWithDisk() *vfs.MemFS {
	n.stop()
	return n.disk
}

// RestartOn is Restart on another disk. After an error the node stays stopped.
func (n *Node) RestartOn(disk *vfs.MemFS) error {
	n.stop()
	n.disk = disk
	return n.tryStart(node.Options{Config: n.Config()})
}

func (n *Node) stop() {
	if n.stopped {
		return
	}
	n.stopped = true
	ctx, cancel := context.WithTimeout(context.Background(), n.Config().Node.DrainTimeout)
	defer cancel()
	if err := n.Stop(ctx); ctx.Err() == nil {
		require.NoError(n.t, err)
	}
}

// Restart drains the node and starts it again on the same data.
func (n *Node) Restart() {
	n.t.Helper()
	n.stop()
	n.start(node.Options{Config: n.Config()})
}

// RestartWith is Restart with another configuration.
func (n *Node) RestartWith(yaml string) {
	n.t.Helper()
	n.stop()
	n.start(node.Options{Config: rig.Parse(n.t, yaml)})
}

// CutPower starts the node again on what had been synced at this moment.
func (n *Node) CutPower() {
	n.t.Helper()
	// Nothing that is committed after the copy may be acknowledged or sent.
	n.Faults.Fail(io.ErrClosedPipe)
	n.disk = n.disk.CrashClone(vfs.CrashCloneCfg{})
	now, cancel := context.WithCancel(context.Background())
	cancel()
	_ = n.Stop(now) // It has no time to drain, and says so.
	n.start(node.Options{Config: n.Config()})
}

// Reload applies another configuration, which must be accepted.
func (n *Node) Reload(yaml string) {
	n.t.Helper()
	require.NoError(n.t, n.Apply(rig.Parse(n.t, yaml)))
}

// Log returns all that the node has logged, at every level.
func (n *Node) Log() string { return n.log.String() }

// Answer is an HTTP response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// API calls the tenants' port with an API key. headers are name, value pairs.
func (n *Node) API(key, method, path, body string, headers ...string) Answer {
	n.t.Helper()
	return n.call(method, "http://"+n.Config().API.Listen+path, body, append(headers, "Authorization", "Bearer "+key))
}

// Admin calls the operators' port. headers are name, value pairs.
func (n *Node) Admin(method, path, body string, headers ...string) Answer {
	n.t.Helper()
	return n.call(method, "http://"+n.Config().Admin.Listen+path, body, headers)
}

func (n *Node) call(method, url, body string, headers []string) Answer {
	n.t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(n.t, err)
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := n.client.Do(request)
	require.NoError(n.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(n.t, err)
	return Answer{response.StatusCode, response.Header, answer}
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
