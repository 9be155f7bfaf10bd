package pebblestore

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// carrierIDs returns keys of which the first few pairs share a hash.
func carrierIDs(pairs, others int) (keys []store.Key) {
	seen := map[uint32]string{}
	for n := 0; len(keys) < 2*pairs; n++ {
		name := strconv.Itoa(n)
		if twin, taken := seen[hashOf(name)]; taken {
			keys = append(keys, store.Key{Space: store.CarrierIDs, Name: twin}, store.Key{Space: store.CarrierIDs, Name: name})
		}
		seen[hashOf(name)] = name
	}
	for n := range others {
		keys = append(keys, store.Key{Space: store.CarrierIDs, Name: "id" + strconv.Itoa(n)})
	}
	return keys
}

// Ids are set, reused and deleted, while they age out of the log and the store restarts.
func TestCarrierIDsFollowAPlainMap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs, random, keys := vfs.NewMem(), rand.New(rand.NewPCG(7, 8)), carrierIDs(4, 400)
		s, want := open(t, "data", fs), map[string]string{}
		read := func() []store.Entry {
			entries, err := s.Entries(t.Context(), keys)
			require.NoError(t, err)
			got := map[string]string{}
			for _, entry := range entries {
				if entry.Version != 0 {
					got[entry.Name] = string(entry.Value)
				}
			}
			require.Equal(t, want, got)
			return entries
		}
		for step := range 400 {
			var batch store.Batch
			oneIn := 2 + random.IntN(30)
			for i, entry := range read() {
				if i >= 8 && random.IntN(oneIn) > 0 || random.IntN(3) == 0 {
					continue
				}
				w := store.EntryWrite{Entry: entry, Delete: random.IntN(3) == 0, Checked: random.IntN(3) == 0}
				if !w.Checked && random.IntN(2) == 0 {
					w.Version = 0
				}
				if w.Value = []byte(entry.Name + "@" + strconv.Itoa(step)); w.Delete {
					delete(want, w.Name)
				} else {
					want[w.Name] = string(w.Value)
				}
				batch.Entries = append(batch.Entries, w)
			}
			require.NoError(t, store.Write(t.Context(), s, &batch))
			if time.Sleep(idLogLife / 8); step%37 == 36 {
				require.NoError(t, s.Close())
				s = open(t, "data", fs)
			}
		}
		require.Positive(t, s.engine.ids.places.count)
		require.Less(t, s.engine.ids.places.count, len(want), "some have left the log")

		scanned, err := s.ScanEntries(t.Context(), store.EntryRange{Space: store.CarrierIDs, Limit: len(keys)})
		require.NoError(t, err)
		var names []string
		for _, entry := range scanned {
			names = append(names, entry.Name)
		}
		require.Equal(t, slices.Sorted(maps.Keys(want)), names)
		read()
	})
}

func TestWhatHasFinishedWaitingLeavesNoKeys(t *testing.T) {
	s := open(t, "data", vfs.NewMem())
	keys := carrierIDs(0, 200)
	var writes []store.RecordWrite
	for chunk := range slices.Chunk(keys, 50) {
		var batch store.Batch
		for _, key := range chunk {
			place := store.Place{Stage: store.Waiting, Wake: int64(1000 - len(writes))}
			record := store.Record{ID: protocol.ID(1 + len(writes)), Place: place, Body: []byte(key.Name)}
			batch.Records = append(batch.Records, store.RecordWrite{Record: record})
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: key}})
			writes = append(writes, store.RecordWrite{Record: store.Record{ID: record.ID, Version: 1}, Was: place})
		}
		require.NoError(t, store.Write(t.Context(), s, &batch))
	}
	require.Equal(t, "imptw", tablesInUse(t, s))

	for _, n := range rand.New(rand.NewPCG(9, 10)).Perm(len(keys)) {
		batch := store.Batch{Records: writes[n : n+1], Entries: []store.EntryWrite{{Entry: store.Entry{Key: keys[n]}, Delete: true}}}
		require.NoError(t, store.Write(t.Context(), s, &batch))
	}
	require.Equal(t, "m", tablesInUse(t, s))
	require.Empty(t, s.engine.ids.rows)
	require.Zero(t, s.engine.ids.places.count)
}

func tablesInUse(t *testing.T, s *Store) string {
	var tables []byte
	require.NoError(t, s.engine.view(func(v *view) error {
		return v.each(span{from: []byte{0}, to: []byte{0xff}}, func(key, _ []byte) (bool, error) {
			tables = append(tables, key[0])
			return true, nil
		})
	}))
	return string(slices.Compact(tables))
}
