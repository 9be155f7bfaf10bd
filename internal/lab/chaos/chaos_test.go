package chaos

import (
	"cmp"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

var (
	seed     = flag.Uint64("chaos.seed", 3, "seed of the faults and the load")
	duration = flag.Duration("chaos.duration", 0, "how long faults go on (default: a short run)")
	rate     = flag.Int("chaos.rate", 100, "messages a second")
	scale    = flag.Float64("chaos.nuisance", 0, "size of the clients that misbehave, up to 1 (default: 0.01 in a short run, else 0.05)")
	only     = flag.String("chaos.faults", "", "the only faults to use, separated by commas")
)

// planOf reads the flags. If the test fails, it prints how to run it again.
func planOf(t *testing.T, nodes int, short time.Duration) plan {
	p := plan{seed: *seed, duration: cmp.Or(*duration, short), nodes: nodes, rate: *rate, nuisance: cmp.Or(*scale, 0.01)}
	if p.duration > 20*time.Second {
		p.nuisance = cmp.Or(*scale, 0.05)
	}
	if *only != "" {
		p.only = strings.Split(*only, ",")
	}
	t.Cleanup(func() {
		var flags strings.Builder
		flag.VisitAll(func(f *flag.Flag) {
			if strings.HasPrefix(f.Name, "chaos.") {
				fmt.Fprintf(&flags, " -%s=%s", f.Name, f.Value)
			}
		})
		if t.Failed() {
			t.Logf("seed %d; to repeat:\ngo test ./internal/lab/chaos -v -timeout 0 -run '^%s$'%s", p.seed, t.Name(), flags.String())
		}
	})
	return p
}

// TestPowerLoss runs a node in this process, in virtual time, on a disk that forgets
// whatever was not synced. It runs alone, as it takes the processor from the
// carriers and links that this process plays for the tests in real time.
func TestPowerLoss(t *testing.T) {
	p := planOf(t, 1, 20*time.Second)
	p.virtualTime = true
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		defaults := rig.Parse(t, "{}")
		at := site{"API": defaults.API.Listen, "ADMIN": defaults.Admin.Listen}
		for i, port := range ports {
			at[port] = fmt.Sprint("127.0.0.1:", 7000+i)
		}
		w := newWorld(t, p, network, at)
		node := nodetest.Start(t, network, w.configuration(at))
		now := func(strike func()) func(int) func() { return func(int) func() { return strike } }
		faults := []fault{
			{name: "power-loss", longest: 3 * time.Second, breaks: true, begin: now(node.CutPower)},
			{name: "reload", begin: now(func() {
				w.reloads++
				node.Reload(w.configuration(at))
			})},
		}
		w.judge(w.run(func() {}, faults, w.linkFaults(), w.carrierFaults(), w.clientFaults()))
	})
}
