package chaos

import (
	"flag"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

var clusterSize = flag.Int("chaos.nodes", 3, "nodes in the cluster, 2 or more")

func TestSingleNode(t *testing.T) {
	t.Parallel()
	f := newFleet(t, planOf(t, 1, 15*time.Second), testenv.Binary(t))
	faults := append(f.faults(), f.mountDisk()...)
	f.revive()
	f.judge(f.run(f.revive, faults, f.linkFaults(), f.carrierFaults(), f.clientFaults()))
}

func TestCluster(t *testing.T) {
	t.Parallel()
	f := newFleet(t, planOf(t, *clusterSize, 15*time.Second), testenv.Binary(t))
	f.revive()
	f.judge(f.run(f.revive, f.faults(), f.linkFaults(), f.carrierFaults(), f.clientFaults()))
}
