package actors

import (
	"net"
	"runtime"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/rig"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

// BenchmarkIdleSession reports the heap and stack that a logged-in tenant session
// holds on a real socket. Run it with -benchtime 5000x or so: each takes two descriptors.
func BenchmarkIdleSession(b *testing.B) {
	r := rig.New(b, "listeners: [{name: in, protocol: smpp, listen: '127.0.0.1:0'}]\n"+
		"tenants: [{name: shop, login: shop, password: secret12}]")
	g, err := Start(Env{Ledger: r.Ledger, Admission: r.Admission, IDs: r.IDs, Network: transport.OS, Metrics: r.Metrics, Log: zerolog.Nop()}, r.Config)
	require.NoError(b, err)
	inUse := func() (heap, stack float64) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapInuse), float64(stats.StackInuse)
	}
	heapBefore, stackBefore := inUse()
	login, answer := rawSMPP(0x09, 0, 1, "shop\x00secret12\x00\x00\x34\x00\x00\x00"), make([]byte, 64)
	var conns []net.Conn
	for range min(b.N, 5000) {
		conn, err := net.Dial("tcp", g.Address("in"))
		require.NoError(b, err)
		conns = append(conns, conn)
		_, err = conn.Write(login)
		require.NoError(b, err)
		_, err = conn.Read(answer)
		require.NoError(b, err)
	}
	heap, stack := inUse()
	b.ReportMetric((heap-heapBefore)/float64(len(conns)), "heap-B/session")
	b.ReportMetric((stack-stackBefore)/float64(len(conns)), "stack-B/session")
	for _, conn := range conns {
		conn.Close()
	}
	require.NoError(b, g.Drain(b.Context()))
}
