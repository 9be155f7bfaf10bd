package chaos

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

var soak = flag.Bool("chaos.soak", false, "run the soak tests")

func TestSoakOfSingleNode(t *testing.T) { runSoak(t, 1) }
func TestSoakOfCluster(t *testing.T)    { runSoak(t, *clusterSize) }

// runSoak uses only faults that leave the processes running.
func runSoak(t *testing.T, nodes int) {
	if !*soak {
		t.Skip("the soak runs only with -chaos.soak")
	}
	t.Parallel()
	p := planOf(t, nodes, 10*time.Minute)
	p.only = []string{"cut", "tenant-cut", "reload"}
	f := newFleet(t, p, testenv.Binary(t))
	f.revive()
	var sampling sync.WaitGroup
	defer sampling.Wait()
	for _, m := range f.members {
		for _, g := range gauges {
			sampling.Go(func() { expectFlat(f, m, g) })
		}
	}
	f.judge(f.run(f.revive, f.faults(), f.linkFaults()))
	for _, m := range f.members {
		assert.Equal(t, 1, m.starts, "starts of node %s", m.Name)
	}
}

func expectFlat(f *fleet, m *member, g gauge) {
	samples := make([]float64, 60)
	for i := range samples {
		time.Sleep(f.duration / time.Duration(len(samples)))
		if g.series == descriptors {
			samples[i] = countDescriptors(f.t, m.PID())
		} else {
			samples[i] = f.metric(m, g.series)
		}
	}
	before, after, flat := g.flat(samples)
	f.t.Logf("node %s: %s went from %.0f to %.0f", m.Name, g.series, before, after)
	assert.True(f.t, flat, "node %s: %s is not flat: %.0f", m.Name, g.series, samples)
}

// countDescriptors leaves out one for each data file of the embedded store, as those grow in number with
// history, up to the store's own bound. A file that is open twice, or has been deleted, still counts.
func countDescriptors(t testing.TB, pid int) (count float64) {
	links, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	assert.NoError(t, err)
	dataFiles := map[string]bool{}
	for _, link := range links {
		target, _ := os.Readlink(link) // It may have been closed since.
		if pebblefiles.IsData(filepath.Base(target)) && !dataFiles[target] {
			dataFiles[target] = true
		} else {
			count++
		}
	}
	assert.LessOrEqual(t, len(dataFiles), telemetry.Machine().StoreDescriptors())
	return count
}
