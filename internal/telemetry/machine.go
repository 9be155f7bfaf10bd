package telemetry

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// Limits are what the process may use. The defaults of its bounds follow from them.
type Limits struct {
	// Memory is in bytes, and is for the whole process: the least of the machine's,
	// the container's and GOMEMLIMIT.
	Memory      int64
	Descriptors int
	Cores       int
}

// Machine returns the limits that the process had when it was first asked.
func Machine() Limits { return machine() }

var machine = sync.OnceValue(func() Limits {
	// The runtime has read GOMEMLIMIT and the container's CPU quota, and has raised
	// the soft limit on descriptors to the hard one.
	l := Limits{Memory: debug.SetMemoryLimit(-1), Descriptors: 1024, Cores: runtime.GOMAXPROCS(0)}
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if size, err := source(); err == nil && size < uint64(l.Memory) {
			l.Memory = int64(size)
		}
	}
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil {
		l.Descriptors = int(min(files.Cur, math.MaxInt32))
	}
	return l
})

// StoreMemory is the part of Memory that the embedded store may keep outside Go's heap.
func (l Limits) StoreMemory() int64 { return l.Memory / 4 }

// StoreDescriptors is the part of Descriptors that the store may have open.
func (l Limits) StoreDescriptors() int { return min(l.Descriptors/8, 1000) }

// WebhookDescriptors is the part of Descriptors for connections to webhooks, idle ones included.
func (l Limits) WebhookDescriptors() int { return min(l.Descriptors/8, 4096) }

// LimitHeap has the collector keep Go's memory within what the store and the
// program's own code leave.
func (l Limits) LimitHeap() { debug.SetMemoryLimit(l.Memory - l.StoreMemory() - l.Memory/8) }
