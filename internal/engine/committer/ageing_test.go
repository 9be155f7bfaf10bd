package committer_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	day           = 24 * time.Hour
	batchesInADay = 4
	batchSize     = 100
)

// meteredDisk counts the bytes that are read from it.
type meteredDisk struct {
	vfs.FS
	read atomic.Int64
}

func (d *meteredDisk) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := d.FS.Open(name, options...)
	if err != nil {
		return nil, err
	}
	return meteredFile{file, d}, nil
}

type meteredFile struct {
	vfs.File
	disk *meteredDisk
}

func (f meteredFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.disk.read.Add(int64(n))
	return n, err
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	f.disk.read.Add(int64(n))
	return n, err
}

// steadyGateway has the same traffic every day.
type steadyGateway struct {
	*world
	disk       *vfs.MemFS
	random     *rand.Rand
	link, hook *sender
	sent       int
}

func nthPhone(n int) string { return fmt.Sprintf("+86139%08d", n) }

// runDay sends to new phones, some of them codes. 3% of the receipts never come.
func (g *steadyGateway) runDay() {
	for batch := range batchesInADay {
		numbers := make([]string, batchSize)
		for i := range numbers {
			g.sent++
			numbers[i] = nthPhone(g.sent)
		}
		// Erasing the codes' texts replaces the logs. They come last, so that each day ends with the logs alike.
		kind := []model.Class{model.Marketing, model.Transactional, model.Transactional, model.OTP}[batch]
		work, _ := g.work("shop", fmt.Sprint("Your number is ", g.random.Uint64()), to(numbers...), class(kind),
			func(r *admission.Request) { r.Reference = fmt.Sprint("order ", g.sent) })
		g.do(work)
		var answers, receipts committer.Work
		for _, delivery := range g.link.take() {
			id := fmt.Sprintf("%016X", g.random.Uint64())
			answers.Outcomes = append(answers.Outcomes, g.acceptances(delivery, id)...)
			if g.random.IntN(100) >= 3 {
				receipts.Receipts = append(receipts.Receipts, message.Receipt{Account: "a/main", CarrierID: id, Report: message.Report{State: protocol.Delivered}})
			}
		}
		require.Len(g.t, answers.Outcomes, batchSize)
		g.do(&answers)
		g.do(&receipts)
		g.hook.drain()
		wait(day / batchesInADay)
	}
	// Reports stop growing only after 13 months, which would take too long to reach.
	require.NoError(g.t, g.Committer.Reports.Trim(g.t.Context(), time.Now().AddDate(0, reports.MonthsKept, -5)))
}

// The costs that must not grow. A start and a search are in bytes read from a disk, with nothing cached.
const diskBytes, heapObjects, heapBytes, startBytes, searchBytes = "disk", "heap objects", "heap bytes", "start", "search"

func (g *steadyGateway) measure(yaml string) map[string]int64 {
	costs := map[string]int64{}
	names, err := g.disk.List("data")
	require.NoError(g.t, err)
	for _, name := range names {
		info, err := g.disk.Stat("data/" + name)
		require.NoError(g.t, err)
		costs[diskBytes] += info.Size()
	}
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	costs[heapObjects], costs[heapBytes] = int64(memory.HeapObjects), int64(memory.HeapAlloc)

	// Another gateway starts on what a crash would leave, so that this one's memory goes on ageing.
	copied := &meteredDisk{FS: g.disk.CrashClone(vfs.CrashCloneCfg{})}
	scope := &cleanups{TB: g.t}
	restarted := rig.NewOn(scope, copied, yaml)
	defer scope.run()
	synctest.Wait()
	costs[startBytes] = copied.read.Swap(0)
	// A phone with no messages is looked for in the whole index.
	for number, want := range map[string]int{nthPhone(g.sent - 5*batchesInADay*batchSize): 1, nthPhone(0): 0} {
		page, err := search.Find(g.t.Context(), restarted.Store, restarted.Committer, search.Query{Phone: number})
		require.NoError(g.t, err)
		require.Len(g.t, page.Messages, want)
	}
	costs[searchBytes] = copied.read.Load()
	return costs
}

// cleanups lets a rig stop before the test ends.
type cleanups struct {
	testing.TB
	run func()
}

func (c *cleanups) Cleanup(f func()) { c.run = f }

func TestCostsAreFlatFor190DaysOnceAShorterRetentionIsReached(t *testing.T) {
	// A sweep each minute would be a quarter of a million.
	defer func(usual time.Duration) { *committer.SweepEvery = usual }(*committer.SweepEvery)
	*committer.SweepEvery = day / batchesInADay
	synctest.Test(t, func(t *testing.T) {
		const yaml, shorter = shop + oneChannel, shop + oneChannel + "store: {retention: 10d}\n"
		g := &steadyGateway{disk: vfs.NewCrashableMem(), random: rand.New(rand.NewPCG(1, 2))}
		g.world = &world{Rig: rig.NewOn(t, g.disk, yaml), t: t}
		g.link, g.hook = g.carrier("a", 10*batchSize), g.webhook()
		// The MANIFEST and the index fill and are rewritten, so each period is the mean of several days.
		const period, samples, daysApart = 50, 10, 100
		var unshortened int64
		early, late := map[string]int64{}, map[string]int64{}
		for today := 1; today <= 190; today++ {
			g.runDay()
			switch {
			case today == 30:
				unshortened = g.measure(yaml)[diskBytes]
				g.Reload(shorter)
			case today%(period/samples) != 0:
			case today > 190-period:
				addTo(late, g.measure(shorter), samples)
			case today > 190-period-daysApart && today <= 190-daysApart:
				addTo(early, g.measure(shorter), samples)
			}
		}
		t.Logf("disk on day 30: %d\ndays 41 to 90: %v\ndays 141 to 190: %v", unshortened, early, late)
		require.Less(t, early[diskBytes], unshortened*3/4, "the shorter retention gave space back")
		require.Positive(t, g.usage()[usage.Unknown], "messages with no receipt have ended")
		// A little grows with the days, as their usage outlives history. Nothing may grow with the messages.
		const sentBetween = daysApart * batchesInADay * batchSize
		for cost, mostGrowth := range map[string]int64{
			diskBytes: 4 * sentBetween, startBytes: 4 * sentBetween, heapBytes: 16 * sentBetween, heapObjects: sentBetween / 20,
			searchBytes: early[searchBytes] / 5,
		} {
			require.Positive(t, early[cost], cost)
			require.Less(t, late[cost], early[cost]+mostGrowth, cost)
		}
	})
}

func addTo(means, sample map[string]int64, samples int64) {
	for cost, value := range sample {
		means[cost] += value / samples
	}
}
