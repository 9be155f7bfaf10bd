package pebblestore

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

// heldCompactions stops each compaction at its first file, until release is closed.
type heldCompactions struct {
	vfs.FS
	release chan struct{}
	begun   atomic.Bool
}

func (h *heldCompactions) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if category == compactionFiles {
		h.begun.Store(true)
		<-h.release
	}
	return h.FS.Create(name, category)
}

func TestAStartDoesNotWaitForTheCompactionThatIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, release := smallDisk(), make(chan struct{})
		defer close(release)
		first := &heldCompactions{FS: disk, release: release}
		s, n := open(t, "data", first), 0
		for ; !first.begun.Load(); n++ {
			require.NoError(t, accept(t, s, n))
			synctest.Wait()
		}
		require.NoError(t, accept(t, s, n))

		second := &heldCompactions{FS: disk.CrashClone(vfs.CrashCloneCfg{}), release: release}
		require.Equal(t, n+1, rounds(t, open(t, "data", second)))
		synctest.Wait()
		require.True(t, second.begun.Load(), "the compaction follows by itself")
	})
}
