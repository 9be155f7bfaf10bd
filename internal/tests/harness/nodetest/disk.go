package nodetest

import (
	"math/rand/v2"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Disk returns a copy of all that the running node has written, synced or not.
func (n *Node) Disk() *vfs.MemFS {
	return n.disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: rand.New(rand.NewPCG(0, 0))})
}
