//go:build unix

package pebblestore

import (
	"encoding/hex"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The benchmarks play the committer's part. An op is one message, and cpu-ns/op is
// the process's CPU time, flushes and compactions included.

const perCommit = 250

var (
	claimed = store.Place{Stage: store.Claimed}
	history = store.Place{Stage: store.History}
)

type driver struct {
	*testing.B
	store *Store
	ids   *protocol.IDSource
	now   time.Time
	batch store.Batch
	// bodies are half random, like a message with its addresses.
	bodies       [][]byte
	sent, events []store.Record
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func drive(b *testing.B, run func(d *driver, commits int)) {
	d := &driver{B: b, store: open(b, b.TempDir(), nil), ids: protocol.NewIDSource(1), now: time.Now()}
	for n := range 1024 {
		d.bodies = append(d.bodies, append(noise(n, 100), noise(0, 100)...))
	}
	b.ReportAllocs()
	b.ResetTimer()
	before := cpuTime(b)
	run(d, b.N/perCommit+1)
	require.NoError(b, d.store.engine.db.Flush())
	b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N), "cpu-ns/op")
}

func (d *driver) move(r store.Record, to store.Place) store.Record {
	was := r.Place
	r.Place = to
	d.batch.Records = append(d.batch.Records, store.RecordWrite{Record: r, Was: was})
	r.Version++
	return r
}

func (d *driver) create(at store.Place) store.Record {
	id := d.ids.Next(d.now, 1)
	return d.move(store.Record{ID: id, Body: d.bodies[id%1024]}, at)
}

// finish deletes the last commit's events, and ends records with an event each.
func (d *driver) finish(records []store.Record) {
	for _, event := range d.events {
		d.move(event, store.Place{})
	}
	d.events = d.events[:0]
	for _, r := range records {
		d.move(r, history)
		d.events = append(d.events, d.create(claimed))
	}
}

func (d *driver) commit() {
	d.now = d.now.Add(2 * time.Millisecond)
	d.batch.Counters = append(d.batch.Counters, store.Addition{Name: "sent", Delta: perCommit})
	tx := d.store.Begin(d.Context())
	_, err := tx.Due(d.now, perCommit)
	require.NoError(d, err)
	require.NoError(d, tx.Commit(&d.batch))
	d.batch.Reset()
}

func (d *driver) accept() {
	d.sent = d.sent[:0]
	for range perCommit {
		d.sent = append(d.sent, d.create(claimed))
	}
}

func (d *driver) inThreeDays(queue string) store.Place {
	return store.Place{Stage: store.Waiting, Queue: queue, Wake: d.now.Add(72 * time.Hour).UnixMilli()}
}

func BenchmarkRelay(b *testing.B) {
	drive(b, func(d *driver, commits int) {
		for range commits {
			d.finish(d.sent)
			d.accept()
			d.commit()
		}
	})
}

// The backlog is built, the store restarted, and the backlog sent.
func BenchmarkBacklog(b *testing.B) {
	drive(b, func(d *driver, commits int) {
		for range commits {
			for range perCommit {
				d.create(d.inThreeDays("carrier/marketing"))
			}
			d.commit()
		}
		require.NoError(b, d.store.Close())
		stopped := time.Now()
		d.store = open(b, d.store.disk.dir, nil)
		for n := range commits {
			taken, err := d.store.Begin(b.Context()).Take([]store.Want{{Queue: "carrier/marketing", Limit: perCommit}})
			require.NoError(b, err)
			require.Len(b, taken[0], perCommit)
			if n == 0 {
				b.ReportMetric(float64(time.Since(stopped).Milliseconds()), "restart-ms")
			}
			d.finish(d.sent)
			d.sent = d.sent[:0]
			for _, r := range taken[0] {
				d.sent = append(d.sent, d.move(r, claimed))
			}
			d.commit()
		}
	})
}

// Receipts come when half of the messages have been sent.
func BenchmarkLateReceipts(b *testing.B) {
	carrierID := func(n int) store.Key {
		return store.Key{Space: store.CarrierIDs, Name: hex.EncodeToString(noise(n, 16))}
	}
	drive(b, func(d *driver, commits int) {
		lag := commits/2 + 1
		for n := range commits + lag + 1 {
			for i, r := range d.sent {
				d.move(r, d.inThreeDays(""))
				entry := store.Entry{Key: carrierID((n-1)*perCommit + i), Value: be.AppendUint64(nil, uint64(r.ID))}
				d.batch.Entries = append(d.batch.Entries, store.EntryWrite{Entry: entry})
			}
			if d.sent = d.sent[:0]; n < commits {
				d.accept()
			}
			if n > lag {
				keys := make([]store.Key, perCommit)
				for i := range keys {
					keys[i] = carrierID((n-lag-1)*perCommit + i)
				}
				d.finish(d.match(keys))
			}
			d.commit()
		}
	})
}

func (d *driver) match(keys []store.Key) []store.Record {
	entries, err := d.store.Entries(d.Context(), keys)
	require.NoError(d, err)
	ids := make([]protocol.ID, len(entries))
	for i, entry := range entries {
		ids[i] = protocol.ID(be.Uint64(entry.Value))
		d.batch.Entries = append(d.batch.Entries, store.EntryWrite{Entry: entry, Delete: true})
	}
	records, err := d.store.Records(d.Context(), ids)
	require.NoError(d, err)
	return records
}
