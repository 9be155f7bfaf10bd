package pebblestore

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// smallDisk gets the smallest memtables, so that logs are replaced and tables are
// flushed and compacted every few rounds.
func smallDisk() *vfs.MemFS {
	fs := vfs.NewCrashableMem()
	fs.TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 8 << 20, AvailBytes: 8 << 20})
	return fs
}

// fault breaks a disk at the first write that it matches, until that is lifted.
type fault struct {
	match         func(errorfs.Op) bool
	err           error
	readsToo      bool
	armed, broken atomic.Bool
}

func (f *fault) inject(op errorfs.Op) error {
	isWrite := op.Kind.ReadOrWrite() == errorfs.OpIsWrite
	if isWrite && f.match(op) && f.armed.CompareAndSwap(true, false) {
		f.broken.Store(true)
	}
	if f.broken.Load() && (isWrite || f.readsToo) {
		return f.err
	}
	return nil
}

func (f *fault) on(fs vfs.FS) vfs.FS { return errorfs.Wrap(fs, errorfs.InjectorFunc(f.inject)) }

func touching(part string, kinds ...errorfs.OpKind) func(errorfs.Op) bool {
	return func(op errorfs.Op) bool {
		for _, kind := range kinds {
			if op.Kind == kind && strings.Contains(op.Path, part) {
				return true
			}
		}
		return false
	}
}

var syncs = []errorfs.OpKind{errorfs.OpFileSync, errorfs.OpFileSyncData}

// acceptUntilRefused returns the number of the round that failed, and its error.
func acceptUntilRefused(t *testing.T, s *Store, from int) (int, error) {
	for n := from; n < from+5000; n++ {
		if err := accept(t, s, n); err != nil {
			return n, err
		}
	}
	require.FailNow(t, "no write was refused")
	return 0, nil
}

func TestSurvivesAFailingDisk(t *testing.T) {
	for name, match := range map[string]func(errorfs.Op) bool{
		"log write":      touching(".log", errorfs.OpFileWrite),
		"log sync":       touching(".log", syncs...),
		"new log":        touching(".log", errorfs.OpCreate, errorfs.OpReuseForWrite),
		"new table":      touching(".sst", errorfs.OpCreate),
		"table write":    touching(".sst", errorfs.OpFileWrite),
		"table sync":     touching(".sst", syncs...),
		"new pages":      touching(".blob", errorfs.OpCreate),
		"pages write":    touching(".blob", errorfs.OpFileWrite),
		"pages sync":     touching(".blob", syncs...),
		"manifest write": touching("MANIFEST", errorfs.OpFileWrite),
		"manifest sync":  touching("MANIFEST", syncs...),
		"folder sync":    func(op errorfs.Op) bool { return op.Kind == errorfs.OpFileSync && op.Path == "data" },
	} {
		for kind, f := range map[string]*fault{
			"full": {match: match, err: syscall.ENOSPC},
			"gone": {match: match, err: syscall.EIO, readsToo: true},
		} {
			t.Run(name+"/"+kind, func(t *testing.T) { synctest.Test(t, f.survive) })
		}
	}
}

func (f *fault) survive(t *testing.T) {
	fs := smallDisk()
	s := open(t, "data", f.on(fs))
	f.armed.Store(true)
	acknowledged, refusal := acceptUntilRefused(t, s, 0)
	for range 3 {
		time.Sleep(retryInterval)
		err := accept(t, s, acknowledged)
		require.ErrorIs(t, err, f.err)
		require.Equal(t, !f.readsToo, errors.Is(err, store.ErrFull))
	}
	if !f.readsToo {
		require.GreaterOrEqual(t, rounds(t, s), acknowledged)
	}

	f.broken.Store(false)
	time.Sleep(retryInterval)
	held := rounds(t, s)
	if _, doubtful := errors.AsType[doubtError](refusal); doubtful && held > acknowledged {
		acknowledged++
	}
	require.Equal(t, acknowledged, held)
	require.NoError(t, accept(t, s, held))
	require.Equal(t, held+1, rounds(t, open(t, "data", fs.CrashClone(vfs.CrashCloneCfg{}))))
}

// The disk fails at any step, those of the reopening included.
func TestSurvivesRandomFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var countdown atomic.Int64
		fs, random := smallDisk(), rand.New(rand.NewPCG(3, 4))
		s := open(t, "data", errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if left := countdown.Add(-1); left == 0 || left > 0 && left%41 == 0 {
				return syscall.EIO
			}
			return nil
		})))
		const total = 150
		for n := 0; n < total; time.Sleep(retryInterval) {
			countdown.Store(random.Int64N(120) - 20)
			if err := accept(t, s, n); err == nil {
				n++
			} else if errors.Is(err, store.ErrConflict) {
				// A try that was in doubt may have been applied.
				countdown.Store(0)
				held := rounds(t, s)
				require.Contains(t, []int{n, n + 1}, held)
				n = held
			}
		}
		countdown.Store(0)
		require.NoError(t, accept(t, s, total))
		require.Equal(t, total+1, rounds(t, open(t, "data", fs.CrashClone(vfs.CrashCloneCfg{}))))
	})
}

func TestAFailedListingWhileOpeningLosesNothing(t *testing.T) {
	written := smallDisk()
	require.NoError(t, accept(t, open(t, "data", written), 0))
	for failing := int64(1); ; failing++ {
		var listings atomic.Int64
		fs := written.CrashClone(vfs.CrashCloneCfg{})
		s, err := Open("data", Options{FS: errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind == errorfs.OpList && listings.Add(1) == failing {
				return syscall.EIO
			}
			return nil
		}))})
		if err == nil {
			require.Equal(t, 1, rounds(t, s), "listing %d", failing)
			require.NoError(t, s.Close())
		} else {
			require.ErrorIs(t, err, syscall.EIO, "listing %d", failing)
		}
		if listings.Load() < failing {
			require.Greater(t, failing, int64(1))
			return
		}
		require.Equal(t, 1, rounds(t, open(t, "data", fs)), "listing %d", failing)
	}
}

func TestReopeningAbandonsNothing(t *testing.T) {
	f := &fault{match: touching(".log", syncs...), err: syscall.EIO}
	s := open(t, "data", f.on(vfs.NewMem()))
	commit(t, s, created(1<<40, inFlight, "hello"))
	f.armed.Store(true)
	require.Error(t, accept(t, s, 0))
	abandoned, err := s.Begin(t.Context()).Abandoned(10)
	require.NoError(t, err)
	require.Empty(t, abandoned)
	ours, err := s.Begin(t.Context()).InFlight()
	require.NoError(t, err)
	require.Equal(t, []protocol.ID{1 << 40}, ours)
}

func TestWhatWasReadBeforeAReopeningIsNotCommitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fault{match: touching(".log", syncs...), err: syscall.EIO}
		s := open(t, "data", f.on(vfs.NewMem()))
		commit(t, s, created(1<<40, inFlight, "hello"))
		tx, read := s.Begin(t.Context()), record(t, s, 1<<40)
		f.armed.Store(true)
		require.Error(t, accept(t, s, 0))
		f.broken.Store(false)
		time.Sleep(retryInterval)
		require.ErrorIs(t, tx.Commit(&store.Batch{Changes: []*store.Change{moved(read, archived)}}), store.ErrConflict)
		require.Equal(t, inFlight, record(t, s, 1<<40).Place)
	})
}

func TestAFailedBackupLeavesTheStoreAlone(t *testing.T) {
	s := open(t, "data", errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if touching("backup", errorfs.OpFileWrite)(op) {
			return syscall.ENOSPC
		}
		return nil
	})))
	before := s.engine
	require.ErrorIs(t, s.Backup("backup"), syscall.ENOSPC)
	require.NoError(t, accept(t, s, 0))
	require.Same(t, before, s.engine)
}

func TestABackupOpensThoughCommitsOvertakeItsCopyOfTheLog(t *testing.T) {
	disk, pieces := vfs.NewMem(), 0
	// The very first log has an older format, in which a hole goes unnoticed.
	require.NoError(t, open(t, "data", disk).Close())
	var s *Store
	s = open(t, "data", errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) (err error) {
		if touching("backup/", errorfs.OpFileWrite)(op) && strings.HasSuffix(op.Path, ".log") {
			// The log ends in the second piece of 32 KB.
			for n := 2; pieces == 1 && n < 10; n++ {
				err = errors.Join(err, accept(t, s, n))
			}
			pieces++
		}
		return err
	})))
	require.NoError(t, errors.Join(accept(t, s, 0), accept(t, s, 1), s.Backup("backup")))
	require.Equal(t, 10, rounds(t, s))
	require.Equal(t, 2, rounds(t, open(t, "backup", disk)))
}

// Power is cut while commits are in progress, with some unsynced blocks surviving.
func TestPowerLossKeepsEveryCommitWhole(t *testing.T) {
	fs, random := smallDisk(), rand.New(rand.NewPCG(5, 6))
	s := open(t, "var/data", fs)
	returned, failed := make(chan int), make(chan error, 1)
	go func() {
		defer close(returned)
		var err error
		for n := 0; n < 150 && err == nil; n++ {
			if err = accept(t, s, n); err == nil && n%7 == 0 {
				returned <- n + 1
			}
		}
		failed <- err
	}()
	for acknowledged := range returned {
		crashed := fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * random.IntN(3), RNG: random})
		after := open(t, "var/data", crashed)
		require.GreaterOrEqual(t, rounds(t, after), acknowledged)
		require.NotEqual(t, s.Code(), after.Code())
		require.NoError(t, after.Close())
	}
	require.NoError(t, <-failed)
}

func TestAReadNeverSeesWhatIsBeingSynced(t *testing.T) {
	var hold atomic.Bool
	syncing, resume := make(chan struct{}), make(chan struct{})
	s := open(t, "data", errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if touching(".log", syncs...)(op) && hold.Swap(false) {
			close(syncing)
			<-resume
		}
		return nil
	})))
	require.NoError(t, accept(t, s, 0))
	hold.Store(true)
	committed, seen := make(chan error, 1), make(chan int64)
	go func() { committed <- accept(t, s, 1) }()
	<-syncing
	var synced atomic.Bool
	go func() {
		defer close(seen)
		for !synced.Load() {
			if sums, err := s.Counters(t.Context(), []string{"accepted"}); err == nil && !synced.Load() {
				seen <- sums[0]
			}
		}
	}()
	// Pebble shows the batch at about the time that it begins the sync.
	time.AfterFunc(50*time.Millisecond, func() {
		synced.Store(true)
		close(resume)
	})
	for sum := range seen {
		assert.EqualValues(t, perRound, sum)
	}
	require.NoError(t, <-committed)
	require.Equal(t, 2, rounds(t, s))
}
