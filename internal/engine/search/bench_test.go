//go:build unix

package search

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/protocol"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkIndex indexes b.N messages with different phones and carrier ids, as if 120,000
// came each second, and then searches with a full journal. Try -benchtime 20000000x. Its CPU time
// is the whole process's, the store's included. Journal entries are written many to a
// commit, since in the gateway they join commits that are made anyway.
func BenchmarkIndex(b *testing.B) {
	s, err := pebblestore.Open(b.TempDir(), pebblestore.Options{})
	require.NoError(b, err)
	defer s.Close()
	random, ids, began := rand.New(rand.NewPCG(1, 2)), protocol.NewIDSource(1), time.Now()
	digits := make([]byte, 0, 1<<20)
	for len(digits) < 1<<20 {
		digits = strconv.AppendUint(digits, random.Uint64(), 16)
	}
	// Terms are slices of one text, so that making them costs nothing.
	text := string(digits)
	term := func(n int) string { return text[n%1_000_000:][:10+n/1_000_000%50] }
	var postings Postings
	var batch store.Batch
	m, unfolded, before := message.Message{Tenant: "shop"}, 0, cpuTime(b)
	for n := 0; n < b.N+66_000; {
		now := began.Add(time.Duration(n) * time.Second / 120_000)
		// Two connections' messages are committed out of order.
		earlier, later := ids.Next(now, 250), ids.Next(now, 250)
		for _, first := range []protocol.ID{later, earlier} {
			for i := range protocol.ID(250) {
				m.ID, m.To = first+i, term(n)
				postings.AddMessage(&m)
				postings.AddCarrierID(term(n+500_000), m.ID)
				n++
			}
		}
		batch.Entries, unfolded = append(batch.Entries, postings.Journal(ids.Next(now, 1))), unfolded+postings.Len()
		postings.Reset()
		due := n < b.N+500 && (unfolded >= 200_000 || n >= b.N)
		if len(batch.Entries) == 12 || due {
			require.NoError(b, store.Write(b.Context(), s, &batch))
			batch.Reset()
		}
		if due {
			require.NoError(b, Fold(b.Context(), s, retention))
			unfolded = 0
		}
	}
	b.StopTimer()
	b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N+66_000), "cpu-ns/message")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
	listed, err := readManifest(b.Context(), s)
	require.NoError(b, err)
	b.ReportMetric(float64(len(listed.runs)), "runs")
	before = cpuTime(b)
	for n := range 100 {
		_, err := Find(b.Context(), s, history{}, Query{Phone: fmt.Sprint("+86", n)})
		require.NoError(b, err)
	}
	b.ReportMetric((cpuTime(b)-before).Seconds()*1000/100, "cpu-ms/search")
}
