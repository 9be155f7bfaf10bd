package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mountDisk puts a single node's data on a tmpfs, and returns the fault that fills it.
// It returns none where mounting is not permitted.
func (f *fleet) mountDisk() []fault {
	const base, perMessage = 256 << 20, 8 << 10
	dir := filepath.Join(f.members[0].Dir, "data")
	size := fmt.Sprint("size=", base+int(f.duration.Seconds())*f.rate*perMessage)
	require.NoError(f.t, os.Mkdir(dir, 0o700))
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, size); err != nil {
		f.t.Logf("skipping the fault full-disk: mounting a tmpfs: %v", err)
		return nil
	}
	f.t.Cleanup(func() { assert.NoError(f.t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	resize := func(size string) error { return syscall.Mount("tmpfs", dir, "tmpfs", syscall.MS_REMOUNT, size) }
	// Shrinking the disk to what it holds takes no memory, as filling it would.
	shrink := func() bool {
		var disk syscall.Statfs_t
		return syscall.Statfs(dir, &disk) == nil && resize(fmt.Sprint("nr_blocks=", disk.Blocks-disk.Bfree)) == nil
	}
	return []fault{{"full-disk", time.Second, 4 * time.Second, false, func(int) func() {
		assert.NoError(f.t, f.members[0].Await(f.t.Context(), "a full disk", shrink))
		return func() {
			assert.NoError(f.t, resize(size))
			f.revive()
		}
	}}}
}
