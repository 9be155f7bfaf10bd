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
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const day = 24 * time.Hour

// boundedDisk is a disk in memory that the folder "data" and a neighbour can fill.
type boundedDisk struct {
	vfs.FS
	total     uint64
	neighbour atomic.Uint64
}

func newBoundedDisk(total uint64) *boundedDisk {
	d := &boundedDisk{total: total}
	d.FS = errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if (op.Kind == errorfs.OpFileWrite || op.Kind == errorfs.OpFileWriteAt) && d.free() == 0 {
			return syscall.ENOSPC
		}
		return nil
	}))
	return d
}

// used adds up the store's files with any of the suffixes.
func (d *boundedDisk) used(suffixes ...string) (bytes uint64) {
	names, _ := d.List("data")
	for _, name := range names {
		for _, suffix := range suffixes {
			if info, err := d.Stat("data/" + name); err == nil && strings.HasSuffix(name, suffix) {
				bytes += uint64(info.Size())
			}
		}
	}
	return bytes
}

func (d *boundedDisk) tables() uint64 { return d.used(".sst", ".blob") }

func (d *boundedDisk) free() uint64 { return d.total - min(d.used("")+d.neighbour.Load(), d.total) }

func (d *boundedDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{TotalBytes: d.total, AvailBytes: d.free()}, nil
}

// addHistory commits a hundred archived messages, and one that stays in its queue.
func addHistory(t *testing.T, s *Store, ids *protocol.IDSource, at time.Time) (straggler protocol.ID, _ error) {
	straggler = ids.Next(at, 1)
	batch := store.Batch{Changes: []*store.Change{created(straggler, queued, "still here")}}
	for range 100 {
		id := ids.Next(at, 1)
		batch.Changes = append(batch.Changes, created(id, archived, noise(int(id), 1000)))
	}
	return straggler, store.Write(t.Context(), s, &batch)
}

func TestAShorterRetentionGivesSpaceBackUnaided(t *testing.T) {
	for name, leave := range map[string]func(*disk) uint64{
		"refusing new messages": func(d *disk) uint64 { return d.reserve() - 1 },
		"refusing every commit": func(d *disk) uint64 { return d.minimum() * 9 / 10 },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fs, ids, at := newBoundedDisk(16<<20), protocol.NewIDSource(1), time.Now().Add(-20*day)
				s := open(t, "data", fs)
				var stragglers []protocol.ID
				for {
					at = at.Add(time.Hour)
					straggler, err := addHistory(t, s, ids, at)
					if synctest.Wait(); errors.Is(err, store.ErrFull) {
						break
					}
					require.NoError(t, err)
					stragglers = append(stragglers, straggler)
				}
				full := fs.tables()
				fs.neighbour.Store(fs.free() - min(leave(s.disk), fs.free()))

				require.NoError(t, s.Sweep(t.Context(), time.Now(), at.Add(-10*time.Hour)))
				synctest.Wait()
				require.Less(t, fs.tables(), full/4)
				_, err := addHistory(t, s, ids, at)
				require.NoError(t, err)
				for _, id := range stragglers {
					require.Equal(t, "still here", record(t, s, id).Message.Content.Body)
				}
			})
		})
	}
}

// steadyTraffic plays the committer's part at a steady rate.
type steadyTraffic struct {
	*testing.T
	store  *Store
	random *rand.Rand
	ids    *protocol.IDSource
	now    time.Time
	// owed are the receipts that are to come, and events those that the tenant has yet to take.
	owed   []message.ReceiptKey
	events []store.Record
}

const (
	steadyRetention      = 2 * day
	steadyReceiptTimeout = day
	// A scheduled message stays live for longer than history is kept.
	steadySchedule = 4 * day
)

func (x *steadyTraffic) after(d time.Duration) store.Place {
	return waitingUntil(message.At(x.now.Add(d)))
}

func (x *steadyTraffic) send() {
	batch := store.Batch{Changes: []*store.Change{created(x.ids.Next(x.now, 1), x.after(steadySchedule), "scheduled")}}
	for range 300 {
		id := x.ids.Next(x.now, 1)
		batch.Changes = append(batch.Changes, created(id, inFlight, noise(int(id), 160)))
		batch.Entries = append(batch.Entries, store.Answer("acme", id.String()).Write([]byte("ok"), message.At(x.now.Add(day))))
	}
	require.NoError(x, store.Write(x.Context(), x.store, &batch))
	var answered []*store.Change
	for _, c := range batch.Changes[1:] {
		key := message.ReceiptKey(x.random.Uint64())
		answered = append(answered, awaiting(moved(c.Record, x.after(steadyReceiptTimeout)), key))
		if x.random.IntN(100) >= 3 {
			x.owed = append(x.owed, key)
		}
	}
	commit(x, x.store, answered...)
}

// end archives the messages that have receipts or are due, each with an event.
func (x *steadyTraffic) end() {
	tx := x.store.Begin(x.Context())
	reported, err := tx.Awaiting(x.owed)
	require.NoError(x, err)
	due, _, err := tx.Due(message.At(x.now), 1<<20)
	require.NoError(x, err)
	var batch store.Batch
	for _, event := range x.events {
		batch.Changes = append(batch.Changes, moved(event, store.Place{}))
	}
	x.owed, x.events = nil, nil
	for _, r := range append(reported, due...) {
		event := store.Record{ID: x.ids.Next(x.now, 1), Place: x.after(steadySchedule + day), Event: &message.Event{Message: r.Message.ID}}
		event.Queue = "outbox"
		batch.Changes, x.events = append(batch.Changes, moved(r, archived), &store.Change{Record: event}), append(x.events, event)
	}
	require.NoError(x, tx.Commit(&batch))
}

// footprint is what a store takes up.
type footprint struct{ tableBytes, keys, remembered int }

func (f *footprint) raiseTo(t *testing.T, s *Store, fs *boundedDisk) {
	e, keys := s.engine, 0
	require.NoError(t, e.view(func(v *view) error {
		return v.eachKey(span{from: []byte{0}, to: []byte{0xff}}, func() (bool, error) {
			keys++
			return true, nil
		})
	}))
	remembered := len(e.timers.armed) + len(e.garbage) + len(e.queues)
	for _, table := range []*recentTable{&e.tickets, &e.inFlight} {
		remembered += table.index.count + len(table.rows)
	}
	*f = footprint{max(f.tableBytes, int(fs.tables())), max(f.keys, keys), max(f.remembered, remembered)}
}

func TestSpaceIsFlatOnceRetentionIsReached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := newBoundedDisk(16 << 20)
		s := open(t, "data", fs)
		x := &steadyTraffic{T: t, store: s, random: rand.New(rand.NewPCG(1, 2)), ids: protocol.NewIDSource(1), now: time.Now()}
		straggler := x.ids.Next(x.now, 1)
		commit(t, s, created(straggler, queued, "still here"))
		const stepsInADay, daysInAPeriod = 4, 8
		var periods [5]footprint
		for step := range len(periods) * daysInAPeriod * stepsInADay {
			x.send()
			// The store's own clock only ages what is in memory, so it need not keep up.
			time.Sleep(recentFor / 2)
			x.now = x.now.Add(day / stepsInADay)
			x.end()
			require.NoError(t, s.Sweep(t.Context(), x.now, x.now.Add(-steadyRetention)))
			synctest.Wait()
			periods[step/stepsInADay/daysInAPeriod].raiseTo(t, s, fs)
		}
		t.Logf("%+v", periods)
		// Compaction reclaims the first expired tables in the third period.
		early, late := periods[2], periods[4]
		require.LessOrEqual(t, late.tableBytes, early.tableBytes*23/20)
		require.LessOrEqual(t, late.keys, early.keys*21/20)
		require.LessOrEqual(t, late.remembered, early.remembered*5/4)
		require.Equal(t, "still here", record(t, s, straggler).Message.Content.Body)

		// Once traffic has stopped and retention has passed, only the straggler is left.
		for range 3 {
			time.Sleep(recentFor)
			x.now = x.now.Add(steadySchedule)
			x.end()
			require.NoError(t, s.Sweep(t.Context(), x.now, x.now.Add(-steadyRetention)))
		}
		synctest.Wait()
		var idle footprint
		idle.raiseTo(t, s, fs)
		t.Logf("%+v", idle)
		ids, err := s.MessageIDs(t.Context(), store.IDRange{To: lastID, Limit: 10})
		require.NoError(t, err)
		require.Equal(t, []protocol.ID{straggler}, ids)
		require.LessOrEqual(t, idle.keys, 10)
	})
}
