package migration_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/migration"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/released"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestAReleasedFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.withIndex = true
	x, cfg := w.fill(), w.config()

	t.Run("keeps each state", func(t *testing.T) {
		s, err := pebblestore.Open("data", pebblestore.Options{FS: inMemory(t, w.dataDir)})
		require.NoError(t, err)
		defer s.Close()
		index, err := s.ScanEntries(t.Context(), store.EntryRange{Space: released.Search, Limit: 1})
		require.NotEmpty(t, index, err)
		_, err = migration.Folder(t.Context(), s, cfg, zerolog.Nop())
		require.NoError(t, err)

		record := func(name string) store.Record {
			id, err := protocol.ParseID(x.ids[name])
			require.NoError(t, err)
			records, err := s.Records(t.Context(), []protocol.ID{id})
			require.NoError(t, err)
			return records[0]
		}
		require.True(t, record("awaiting").Message.ValidityAsked)
		require.False(t, record("scheduled").Message.ValidityAsked)
		require.Equal(t, record("scheduled").Message.SendAt, record("scheduled").Wake)
		require.True(t, record("queued code").Message.Ephemeral)
		require.Equal(t, queuedCode, record("queued code").Message.Content.Body)
		require.True(t, record("ended code").Message.TextDropped)
		require.Equal(t, message.InFlight, record("in flight").Stage)
		require.Empty(t, record("cancelled half").Message.Fragments)
		require.Zero(t, record("first holder").Message.Current().Parts[0].Key)
		require.NotZero(t, record("lingering").Message.Current().Parts[0].Key)

		ids, err := s.OtherIDs(t.Context(), 0, math.MaxInt)
		require.NoError(t, err)
		others, err := s.Records(t.Context(), ids)
		require.NoError(t, err)
		orphans := slices.DeleteFunc(others, func(r store.Record) bool { return r.Receipt == nil })
		require.Len(t, orphans, 1)
		require.Equal(t, []string{"main/one", "DEADDEADDEAD"}, []string{orphans[0].Receipt.Account, orphans[0].Receipt.CarrierID})

		rows, err := s.ReleasedRows(t.Context(), []byte("c"), []byte{0xff}, math.MaxInt)
		require.NoError(t, err)
		for _, row := range rows {
			require.Contains(t, "emnx", string(row.Key[0]), "a released table is left")
			// A row of expiries begins with the length and the key of an entry.
			require.False(t, row.Key[0] == 'x' && store.Space(row.Value[2]) == released.Search, "the old index's expiries are left")
			require.False(t, row.Key[0] == 'e' && store.Space(row.Key[1]) == released.Contents, "a shared text is left")
		}
	})

	t.Run("opens from a backup", func(t *testing.T) {
		s := migrated(t, inMemory(t, x.backup), cfg)
		defer s.Close()
		ids, err := s.MessageIDs(t.Context(), store.IDRange{To: math.MaxUint64, Limit: math.MaxInt})
		require.NoError(t, err)
		require.Greater(t, len(ids), len(manyPerKind)*many)
	})

	t.Run("can be verified, and repaired into a copy that migrates to the same", func(t *testing.T) {
		fs := inMemory(t, x.backup)
		report, err := pebblestore.Verify(t.Context(), "data", pebblestore.Options{FS: fs})
		require.NoError(t, err)
		require.True(t, report.Sound() && report.Unmigrated, "%+v", report)

		require.NoError(t, fs.Rename("data", "old"))
		_, err = pebblestore.Repair(t.Context(), "old", "data", pebblestore.Options{FS: fs})
		require.NoError(t, err)
		require.Equal(t, contents(t, inMemory(t, x.backup), cfg), contents(t, fs, cfg))
	})

	t.Run("is left as it was on a disk that lacks room", func(t *testing.T) {
		fs := inMemory(t, w.dataDir)
		// The store works with this much free, but the migration needs more.
		_, err := pebblestore.Open("data", pebblestore.Options{FS: smallDisk{fs, 96<<20 + 100_000}})
		require.ErrorIs(t, err, store.ErrFull)
		require.ErrorContains(t, err, "has not been changed")

		refused := w.settings
		refused.dataDir = filepath.Join(t.TempDir(), "data")
		_, err = vfs.Clone(fs, vfs.Default, "data", refused.dataDir)
		require.NoError(t, err)
		p := w.run(releasedProgram(t), refused, "serve")
		defer p.Kill()
		w.awaitReady(p, refused.admin)
	})

	t.Run("is refused by the released program from the first write on", func(t *testing.T) {
		begun := w.settings
		begun.dataDir = filepath.Join(t.TempDir(), "data")
		require.NoError(t, os.CopyFS(begun.dataDir, os.DirFS(w.dataDir)))
		s, err := pebblestore.Open(begun.dataDir, pebblestore.Options{})
		require.NoError(t, err)
		require.NoError(t, s.Close())
		p := w.run(releasedProgram(t), begun, "serve")
		require.Error(t, p.Wait(t.Context()))
		require.Contains(t, output(p), "its data has format 4")
	})

	t.Run("comes out the same after a power cut at any point", func(t *testing.T) {
		want, writes := contents(t, inMemory(t, w.dataDir), cfg), 0
		cutAt(t, inMemory(t, w.dataDir), cfg, nil, func() bool { writes++; return false })
		const cuts = 12
		for seed := range uint64(cuts) {
			random, fs := rand.New(rand.NewPCG(seed, 0)), inMemory(t, w.dataDir)
			// The first cuts are spread over the whole, and a second may come early in what is left.
			for _, left := range []int{(int(seed)*writes + random.IntN(writes)) / cuts, random.IntN(writes / 2)} {
				fs = cutAt(t, fs, cfg, random, func() bool { left--; return left < 0 })
			}
			require.Equal(t, want, contents(t, fs, cfg), "seed %d", seed)
		}
	})
}

type smallDisk struct {
	vfs.FS
	free uint64
}

func (d smallDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: d.free, TotalBytes: 1 << 30}, nil
}

// inMemory copies a folder to one named data.
func inMemory(t *testing.T, dir string) *vfs.MemFS {
	fs := vfs.NewCrashableMem()
	_, err := vfs.Clone(vfs.Default, fs, dir, "data", vfs.CloneSync)
	require.NoError(t, err)
	root, err := fs.OpenDir("/")
	require.NoError(t, err)
	require.NoError(t, root.Sync())
	return fs
}

func migrated(t *testing.T, fs vfs.FS, cfg *model.Config) *pebblestore.Store {
	s, err := pebblestore.Open("data", pebblestore.Options{FS: fs})
	require.NoError(t, err)
	_, err = migration.Folder(t.Context(), s, cfg, zerolog.Nop())
	require.NoError(t, err)
	return s
}

// cutAt migrates, and returns what a power cut leaves at the first write to the disk for which now is true.
func cutAt(t *testing.T, fs *vfs.MemFS, cfg *model.Config, random *rand.Rand, now func() bool) *vfs.MemFS {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var mu sync.Mutex
	left := fs
	watched := errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if left == fs && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && now() {
			left = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: random.IntN(2) * 50, RNG: random})
			stop()
		}
		return nil
	}))
	s, err := pebblestore.Open("data", pebblestore.Options{FS: watched})
	require.NoError(t, err)
	if _, err = migration.Folder(ctx, s, cfg, zerolog.Nop()); ctx.Err() == nil {
		require.NoError(t, err)
	}
	require.NoError(t, s.Close())
	return left
}

// contents finishes a migration, and gives a digest of each kind of thing that the store then holds.
func contents(t *testing.T, fs vfs.FS, cfg *model.Config) map[string]uint64 {
	s, ctx := migrated(t, fs, cfg), t.Context()
	defer s.Close()
	digests := map[string]uint64{}
	add := func(kind string, err error, values ...any) {
		require.NoError(t, err)
		digests[kind] = xxhash.Sum64(fmt.Append(nil, digests[kind], values))
	}
	messages, err := s.MessageIDs(ctx, store.IDRange{To: math.MaxUint64, Limit: math.MaxInt})
	others, othersErr := s.OtherIDs(ctx, 0, math.MaxInt)
	records, recordsErr := s.Records(ctx, append(messages, others...))
	require.NoError(t, errors.Join(err, othersErr, recordsErr))
	for _, r := range records {
		awaiting, err := s.Begin(ctx).Awaiting(r.AppendAwaited(nil))
		if add("records", err, r.ID, r.Place, encoding.AppendState(nil, &r)); r.Message != nil {
			add("bodies", nil, encoding.AppendBody(nil, r.Message), encoding.AppendText(nil, r.Message))
		}
		for _, holder := range awaiting {
			add("receipt keys", nil, holder.ID)
		}
	}
	for space := range store.Space(math.MaxUint8) {
		// The index is laid out by when it was folded, so searches stand for it.
		entries, err := s.ScanEntries(ctx, store.EntryRange{Space: space, Limit: math.MaxInt})
		for _, e := range entries {
			// A cut after the last step may leave the position, which nothing reads again.
			if space != store.Search && e.Name != "migration" {
				add(fmt.Sprint("space ", space), err, e.Name, e.Value, e.Expires)
			}
		}
	}
	counters, err := s.ScanCounters(ctx, "", "\xff")
	add("counters", err, counters)
	queues, err := s.Queues(ctx)
	add("queues", err, queues)
	for _, query := range []search.Query{{Tenant: "shop"}, {Phone: phone}, {Phone: "+8613820000007"}, {CarrierID: "A11A11A11"}} {
		page, err := search.Find(ctx, s, history.NewReader(s), query)
		require.NotEmpty(t, page.Messages)
		for _, m := range page.Messages {
			add("searches", err, m.ID)
		}
	}
	return digests
}
