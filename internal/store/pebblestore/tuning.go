package pebblestore

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// cacheSize bounds the block cache and the memtables together.
var cacheSize = min(60<<20, telemetry.Machine().StoreMemory()/2)

func (e *engine) options(lock *pebble.Lock, log zerolog.Logger) *pebble.Options {
	memTable := e.fs.disk.memTable
	o := &pebble.Options{
		FS:                 e.fs,
		Lock:               lock,
		ReadOnly:           e.readOnly,
		Logger:             pebbleLog{log},
		EventListener:      e.listener(log),
		FormatMajorVersion: pebble.FormatValueSeparation,

		CacheSize:                   cacheSize,
		MaxOpenFiles:                telemetry.Machine().StoreDescriptors(),
		MemTableSize:                memTable,
		MemTableStopWritesThreshold: 3,
		L0CompactionThreshold:       16,
		L0CompactionFileThreshold:   200,
		// Pebble would wait for ever on compactions that fail; see engine.awaitCompactions.
		L0StopWritesThreshold: math.MaxInt32,
		LBaseMaxBytes:         int64(4 * memTable),
		FlushSplitBytes:       int64(memTable),
		// A start reads the whole MANIFEST, to which each flush adds. The default lets it reach 128 MiB.
		// Pebble keeps a larger one until its changes outnumber the files.
		MaxManifestFileSize: 32 << 10,
	}
	for level := range o.Levels {
		// Each compaction rewrites the newest file of a table, so those start small.
		o.TargetFileSizes[level] = int64(memTable / 4 << min(max(level-1, 0), 3))
		o.Levels[level] = pebble.LevelOptions{
			BlockSize:      4 << 10,
			IndexBlockSize: 64 << 10,
			FilterPolicy:   bloom.FilterPolicy(10),
			Compression:    func() *sstable.CompressionProfile { return sstable.FastestCompression },
		}
	}
	o.Experimental.SpanPolicyFunc = splitByTable
	// Pages are written once, to files of their own, and compactions move only their keys.
	o.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		depth := 1000
		if e.movingValues.Load() {
			depth = 0
		}
		return pebble.ValueSeparationPolicy{
			Enabled: true, MinimumSize: 1 << 10, MaxBlobReferenceDepth: depth,
			RewriteMinimumAge: 15 * time.Minute, TargetGarbageRatio: 0.2,
		}
	}
	// The lower bounds keep reads away from tombstones, so these can wait their turn.
	o.Experimental.TombstoneDenseCompactionThreshold = -1
	// Reads here follow the writes closely, so compacting for their sake is waste.
	o.Experimental.ReadSamplingMultiplier = -1
	// The default scheduler looks for work ten times a second, which makes days of virtual time slow.
	if _, inMemory := e.fs.disk.fs.(*vfs.MemFS); inMemory {
		o.Experimental.CompactionScheduler = pebble.NewConcurrencyLimitSchedulerWithNoPeriodicGrantingForTest()
	}
	return o
}

// splitByTable gives each large table, and each space of entries, files of its own.
// Most grow at one end only, so what is old is not rewritten to make room for the new.
func splitByTable(start []byte) (policy pebble.SpanPolicy, end []byte, err error) {
	if len(start) > 1 && start[0] == entryTable {
		return policy, be.AppendUint16(nil, be.Uint16(start)+1), nil
	}
	// A file of values is not rewritten when one of them is deleted, so it must hold no text that may be dropped.
	if len(start) > 0 && start[0] == textTable {
		policy.ValueStoragePolicy = pebble.ValueStorageLowReadLatency
	}
	for _, boundary := range [...]byte{inFlightLog, ticketLog, oldTickets, progressLog, progressTable, queueTable, textTable, timerTable, waitingTable, entryTable, expiryTable} {
		if len(start) == 0 || start[0] < boundary {
			return policy, []byte{boundary}, nil
		}
	}
	return policy, nil, nil
}

// markTops makes the flushes of a table that grows at its top all overlap there, by
// deleting a key that nothing uses. Otherwise each overlaps only the one before: never
// deep enough to be compacted, yet each in a new sublevel, which every read pays for.
func (d *draft) markTops() {
	for i, top := range &tops {
		// A mark alone would cost each flush a file.
		if d.written[top[0]] && !d.marked[i] {
			d.marked[i] = true
			d.delete(top)
		}
	}
	clear(d.written[:])
}

var tops = [...][]byte{
	topOf(bodyTable), topOf(inFlightLog), topOf(ticketLog), topOf(progressLog), topOf(progressTable), topOf(timerTable),
	topOf(waitingTable), topOf(expiryTable), topOf(entryTable, byte(store.Usage)), topOf(entryTable, byte(store.Postings)),
	topOf(entryTable, byte(store.Deliveries)),
}

// topOf is above every id, and is no journal entry's name.
func topOf(prefix ...byte) []byte { return append(prefix, bytes.Repeat([]byte{0xff}, 9)...) }

func (e *engine) listener(log zerolog.Logger) *pebble.EventListener {
	return &pebble.EventListener{
		WALCreated: func(pebble.WALCreateInfo) { e.rotated.Store(true) },
		BackgroundError: func(err error) {
			if !errors.Is(err, errCompactionPutOff) && !errors.Is(err, pebble.ErrCancelledCompaction) {
				e.fs.fail(err)
			}
		},
		// The default ends the process. The read that met the damage fails anyway.
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			if e.fs.failure() == nil {
				log.Error().Str("file", info.Path).Msg("a file of the store is damaged")
			}
		},
	}
}

// pebbleLog passes Pebble's messages on.
type pebbleLog struct{ log zerolog.Logger }

func (l pebbleLog) Infof(format string, args ...any)  { l.log.Debug().Msgf(format, args...) }
func (l pebbleLog) Errorf(format string, args ...any) { l.log.Error().Msgf(format, args...) }

// Fatalf must not return. Behind failStop, only a broken invariant calls it.
func (l pebbleLog) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
