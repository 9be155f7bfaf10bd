package actors

import (
	"cmp"
	"io"
	"net"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

const crowdSize = 100_000

// crowd is the tenants' ends of many pipes. One goroutine plays them all.
type crowd struct {
	*testing.B
	network *testkit.Network
	conns   [crowdSize]net.Conn
}

// logIn sends every login before it reads an answer. Like a real peer, one that is
// refused tries again.
func (c *crowd) logIn() {
	login := rawSMPP(0x09, 0, 1, "shop\x00secret12\x00\x00\x34\x00\x00\x00")
	clear(c.conns[:])
	for missing := crowdSize; missing > 0; {
		var dialled []int
		for i := range c.conns {
			if c.conns[i] == nil {
				conn, err := c.network.DialContext(c.Context(), "tcp", listenerAddress)
				require.NoError(c, err)
				_, _ = conn.Write(login) // A refusal shows in the read.
				c.conns[i], dialled = conn, append(dialled, i)
			}
		}
		answer := make([]byte, 64)
		for _, i := range dialled {
			if _, err := c.conns[i].Read(answer); err == nil {
				missing--
			} else {
				c.conns[i].Close()
				c.conns[i] = nil
			}
		}
	}
}

func (c *crowd) probe() {
	probe, answer := rawSMPP(0x15, 0, 2, ""), make([]byte, 16)
	var failed error // To require success of each would cost a twentieth of a probe.
	for _, conn := range &c.conns {
		_, err := conn.Write(probe)
		failed = cmp.Or(failed, err)
	}
	for _, conn := range &c.conns {
		_, err := io.ReadFull(conn, answer)
		failed = cmp.Or(failed, err)
	}
	require.NoError(c, failed)
}

// cost runs a step, and returns its length and the process's CPU time.
func (c *crowd) cost(step func()) (elapsed, cpu time.Duration) {
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(c, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start, before := time.Now(), used()
	step()
	return time.Since(start), used() - before
}

func memoryInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse + stats.StackInuse)
}

// BenchmarkCrowd has 100,000 tenant sessions log in, probe and reconnect, each all at
// once. The figures include both ends of the pipes. Run it with -benchtime 1x.
func BenchmarkCrowd(b *testing.B) {
	r := rig.New(b, "listeners: [{name: in, protocol: smpp, listen: '"+listenerAddress+"', keepalive: {interval: 1h}}]\n"+
		"tenants: [{name: shop, login: shop, password: secret12}]")
	c := &crowd{B: b, network: testkit.NewNetwork()}
	machine := telemetry.Machine()
	machine.Descriptors = 4 * crowdSize // A pipe needs none, but counts as if it did.
	bounds := edge.New(machine, r.Metrics, zerolog.Nop())
	g, err := Start(Env{Committer: r.Committer, Admission: r.Admission, IDs: r.IDs, Network: c.network, Bounds: bounds, Metrics: r.Metrics, Log: zerolog.Nop()}, r.Config)
	require.NoError(b, err)

	empty := memoryInUse()
	elapsed, _ := c.cost(c.logIn)
	b.ReportMetric(elapsed.Seconds(), "login-s")
	b.ReportMetric((memoryInUse()-empty)/crowdSize/1024, "KB/session")
	elapsed, cpu := c.cost(c.probe)
	b.ReportMetric(elapsed.Seconds(), "probe-s")
	b.ReportMetric(100*cpu.Seconds()/30, "%core-probing-every-30s")
	c.network.Cut(listenerAddress)
	elapsed, _ = c.cost(c.logIn)
	b.ReportMetric(elapsed.Seconds(), "reconnect-s")

	c.network.Cut(listenerAddress)
	require.NoError(b, g.Drain(b.Context()))
}
