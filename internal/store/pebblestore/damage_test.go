package pebblestore

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
	"github.com/shortwire-sms/shortwire/protocol"
)

var seed = flag.Uint64("seed", 1, "where files are corrupted")

// files is a folder's contents, by name.
type files map[string][]byte

func filesOf(t *testing.T, fs vfs.FS, dir string) files {
	names, err := fs.List(dir)
	require.NoError(t, err)
	all := files{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "damaged" }) {
		all[name], err = pebblefiles.Folder{FS: fs, Dir: dir}.Read(name)
		require.NoError(t, err)
	}
	return all
}

func (f files) names() (names []string) {
	for name := range f {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// with returns a new disk whose folder "data" has the files, one of them corrupted.
func (f files) with(t *testing.T, corrupted string, corrupt func([]byte) []byte) vfs.FS {
	folder := pebblefiles.Folder{FS: vfs.NewMem(), Dir: "data"}
	folder.FS.(*vfs.MemFS).TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 8 << 20, AvailBytes: 8 << 20})
	require.NoError(t, folder.Make())
	for name, data := range f {
		if name == corrupted {
			if data = corrupt(append([]byte{}, data...)); data == nil {
				continue
			}
		}
		require.NoError(t, folder.Write(name, data))
	}
	return folder.FS
}

// corruptions change a file's contents; nil removes it.
func corruptions(random *rand.Rand) map[string]func([]byte) []byte {
	return map[string]func([]byte) []byte{
		"removed": func([]byte) []byte { return nil },
		"cut":     func(data []byte) []byte { return data[:random.IntN(len(data))] },
		"flipped": func(data []byte) []byte {
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			return data
		},
		"overwritten": func(data []byte) []byte {
			at := random.IntN(len(data))
			data[at] ^= 0xff
			copy(data[at+1:], noise(at, 15))
			return data
		},
	}
}

const (
	sampleRounds, sampleRound = 10, 64
	sampleQueued              = sampleRounds * sampleRound
	firstQueued               = protocol.ID(1 << 40)
)

func sampleText(id protocol.ID) string { return noise(int(id), 100) }

// samples are a store of every kind of data, in tables and in its log, in each state that a folder can be left in.
func samples(t *testing.T) map[pebblefiles.State]files {
	fs := smallDisk()
	s := open(t, "data", fs)
	for n := range protocol.ID(sampleRounds) {
		batch := store.Batch{Counters: []store.Addition{{Name: "accepted", Delta: sampleRound}}}
		for id := firstQueued + n*sampleRound; id < firstQueued+(n+1)*sampleRound; id++ {
			c := created(id, queued, sampleText(id))
			c.Message.Ephemeral = id%16 == 0
			batch.Changes = append(batch.Changes, c, created(id-firstQueued/2, archived, "history"))
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: store.Key{Space: store.Catalog, Name: id.String()}}})
		}
		batch.Changes = append(batch.Changes, awaiting(created(2*firstQueued+n, waitingUntil(message.Never-1), "sent"), message.ReceiptKey(n+1)))
		require.NoError(t, store.Write(t.Context(), s, &batch))
		if n == sampleRounds-3 {
			time.Sleep(recentFor)
			// As when a code has been sent: the sweep then leaves no old log.
			s.engine.draft.droppedText = true
			require.NoError(t, s.Sweep(t.Context(), time.Now(), time.Unix(0, 0)))
		}
	}
	synctest.Wait()
	require.NoError(t, s.Backup("backup"))
	all := map[pebblefiles.State]files{pebblefiles.Backup: filesOf(t, fs, "backup"), pebblefiles.Running: filesOf(t, fs, "data")}
	require.NoError(t, s.Close())
	all[pebblefiles.Stopped] = filesOf(t, fs, "data")
	return all
}

// deliver empties the queue as the committer would, and counts what it had. No message may be wrong or come twice.
func deliver(t *testing.T, s *Store) int {
	delivered := map[protocol.ID]bool{}
	for failures := 0; ; {
		tx := s.Begin(t.Context())
		taken, err := tx.Take([]store.Want{{Queue: "q", Limit: 256}})
		var batch store.Batch
		if err == nil {
			for _, r := range taken[0] {
				require.Equal(t, sampleText(r.ID), r.Message.Content.Body)
				require.False(t, delivered[r.ID])
				batch.Changes = append(batch.Changes, moved(r, archived))
			}
			err = tx.Commit(&batch)
		}
		if err != nil {
			failures++
			require.Less(t, failures, 4, err)
			time.Sleep(retryInterval)
			continue
		}
		for _, c := range batch.Changes {
			delivered[c.ID] = true
		}
		if batch.Empty() {
			queues, err := s.Queues(t.Context())
			require.NoError(t, err)
			require.Empty(t, queues)
			return len(delivered)
		}
	}
}

func listedDamage(s *Store) (places string, records int) {
	for _, d := range s.Damage() {
		places, records = places+d.Where+" "+d.Detail+"\n", records+int(d.Records)
	}
	return places, records
}

func TestNoDamageToAFileOfABackupOrAStoppedStoreGoesUnnamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all, outcomes := samples(t), map[string]int{}
		for _, state := range []pebblefiles.State{pebblefiles.Backup, pebblefiles.Stopped} {
			for i, name := range all[state].names() {
				for j, kind := range []string{"removed", "cut", "flipped", "overwritten"} {
					// A backup is refused for its checksum, whatever the damage.
					if name == pebblefiles.LockFile || j > 0 && len(all[state][name]) == 0 || j > 2 && state == pebblefiles.Backup {
						continue
					}
					t.Log(state, name, kind)
					fs := all[state].with(t, name, corruptions(rand.New(rand.NewPCG(*seed+uint64(i), uint64(j))))[kind])
					outcomes[startCorrupted(t, fs, name)]++
				}
			}
		}
		t.Log(outcomes)
		require.Len(t, outcomes, 3, "refused, corrected, and corrected with a loss")
	})
}

func startCorrupted(t *testing.T, fs vfs.FS, name string) (outcome string) {
	before := filesOf(t, fs, "data")
	report, err := Verify(t.Context(), "data", Options{FS: fs})
	require.NoError(t, err)
	require.ErrorContains(t, report.Faults, name)
	s, err := Open("data", Options{FS: fs})
	if err != nil {
		require.ErrorContains(t, err, name)
		require.Equal(t, before, filesOf(t, fs, "data"))
		return "refused"
	}
	defer func() { require.NoError(t, s.Close()) }()
	time.Sleep(time.Minute)
	delivered := deliver(t, s)
	places, givenUp := listedDamage(s)
	require.Contains(t, places, name)
	require.Equal(t, sampleQueued, delivered+givenUp-lostAwaiting(t, s, givenUp), places)
	commit(t, s, created(firstQueued+sampleQueued, queued, sampleText(firstQueued+sampleQueued)))
	require.Equal(t, 1, deliver(t, s))
	require.NoError(t, s.Backup("backup"))
	if strings.Contains(places, "no loss") {
		require.Equal(t, sampleQueued, delivered)
		return "corrected"
	}
	return "corrected with a loss"
}

// lostAwaiting counts the given-up messages that were in no queue.
func lostAwaiting(t *testing.T, s *Store, givenUp int) (count int) {
	if givenUp == 0 {
		return 0
	}
	for name, data := range filesOf(t, s.disk.fs, "data/damaged") {
		for n := range protocol.ID(sampleRounds) {
			if strings.HasPrefix(name, "given-up") && strings.Contains(string(data), (2*firstQueued+n).String()) {
				count++
			}
		}
	}
	return count
}

func TestARepairedCopyIsSoundAndSaysWhatItLacks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backup := samples(t)[pebblefiles.Backup]
		for i, name := range backup.names() {
			kinds := []string{"removed", "cut", "flipped", "overwritten"}
			if len(backup[name]) == 0 {
				kinds = kinds[:1]
			} else if pebblefiles.IsData(name) {
				kinds = kinds[i%2:][:1]
			}
			for j, kind := range kinds {
				t.Log(name, kind)
				fs := backup.with(t, name, corruptions(rand.New(rand.NewPCG(*seed+uint64(i), uint64(j))))[kind])
				before := filesOf(t, fs, "data")
				report, err := Repair(t.Context(), "data", "copy", Options{FS: fs})
				require.NoError(t, err)
				require.Equal(t, before, filesOf(t, fs, "data"))
				require.ErrorContains(t, report.Faults, name)

				verified, err := Verify(t.Context(), "copy", Options{FS: fs})
				require.NoError(t, err)
				require.Equal(t, Report{State: pebblefiles.Stopped, Messages: report.Messages, Unfinished: report.Unfinished}, verified)
				s := open(t, "copy", fs)
				if delivered := deliver(t, s); kind == "flipped" || !pebblefiles.IsData(name) && !strings.HasSuffix(name, ".log") {
					require.Equal(t, sampleQueued, delivered)
				} else if delivered < sampleQueued {
					require.Contains(t, fmt.Sprint(report.Damage), name)
				}
				require.NoError(t, s.Close())
			}
		}
	})
}

func TestACrashedStoreThatLacksAFileIsRefusedButATornLogIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crashed, newestLog := samples(t)[pebblefiles.Running], ""
		refused := func(name string, corrupt func([]byte) []byte) error {
			fs := crashed.with(t, name, corrupt)
			before := filesOf(t, fs, "data")
			_, err := Open("data", Options{FS: fs})
			require.Error(t, err, name)
			require.Equal(t, before, filesOf(t, fs, "data"))
			return err
		}
		remove, halve := corruptions(nil)["removed"], func(data []byte) []byte { return data[:len(data)/2] }
		for _, name := range crashed.names() {
			switch {
			case strings.HasSuffix(name, ".log"):
				newestLog = name
			case strings.HasPrefix(name, "marker."):
				marker, _, _ := strings.Cut(name, ".0")
				require.ErrorContains(t, refused(name, remove), marker)
			case pebblefiles.IsData(name), name == pebblefiles.InventoryFile, strings.HasPrefix(name, "MANIFEST"):
				require.ErrorContains(t, refused(name, remove), name)
				require.ErrorContains(t, refused(name, halve), name)
			}
		}
		require.ErrorContains(t, refused(newestLog, remove), newestLog)

		fs := crashed.with(t, newestLog, func(data []byte) []byte { return data[:len(data)-10] })
		report, err := Verify(t.Context(), "data", Options{FS: fs})
		require.NoError(t, err)
		require.Empty(t, report.Faults)
		require.Equal(t, sampleQueued-sampleRound, deliver(t, open(t, "data", fs)))
	})
}

func TestAnArchiveThatIsCutShortOrUnpackedOverAStoreIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := samples(t)
		backup, names := all[pebblefiles.Backup], all[pebblefiles.Backup].names()
		random := rand.New(rand.NewPCG(*seed, 1))
		for count := 1; count < len(names); count++ {
			random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			unpacked := files{}
			for _, name := range names[:count] {
				unpacked[name] = backup[name]
			}
			_, err := Open("data", Options{FS: unpacked.with(t, "", nil)})
			require.ErrorContains(t, err, "is damaged", names[:count])
		}
		backup["999999.log"] = []byte("left from the store that was there")
		_, err := Open("data", Options{FS: backup.with(t, "", nil)})
		require.ErrorContains(t, err, "999999.log is not in the inventory")
	})
}

func TestDamageThatAppearsWhileRunningFailsOneBackupAndStopsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopped := samples(t)[pebblefiles.Stopped]
		for kind, corrupt := range map[string]func(data []byte){
			"a value":    func(data []byte) { copy(data[100:], "overwritten") },
			"the footer": func(data []byte) { data[len(data)-20] ^= 1 },
		} {
			for _, backUp := range []bool{true, false} {
				fs := stopped.with(t, "", nil)
				s := open(t, "data", fs)
				time.Sleep(time.Minute)
				names := slices.DeleteFunc(stopped.names(), func(name string) bool { return !pebblefiles.IsBlob(name) })
				data := slices.Clone(stopped[names[0]])
				corrupt(data)
				require.NoError(t, s.disk.folder().Write(names[0], data))
				if backUp {
					require.ErrorContains(t, s.Backup("backup"), names[0], kind)
					require.NoError(t, s.Backup("backup"))
				}
				require.NoError(t, store.EachPage(t.Context(), s, func([]store.Record) error { return nil }))
				delivered := deliver(t, s)
				require.NoError(t, s.Close())

				places, givenUp := listedDamage(open(t, "data", fs))
				require.Contains(t, places, names[0], "after a restart")
				require.Equal(t, sampleQueued, delivered+givenUp, kind)
				require.Greater(t, delivered, 0)
			}
		}
	})
}

func TestARecordThatCannotBeDecodedIsGivenUpAndTheRestFlows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := samples(t)[pebblefiles.Stopped].with(t, "", nil)
		s, bad, badHistory := open(t, "data", fs), firstQueued+70, firstQueued/2+3
		require.NoError(t, s.write(t.Context(), 0, func(e *engine, _ *view) error {
			for _, id := range []protocol.ID{bad, badHistory} {
				e.draft.writePage(bodyTable, groupOf(id), bitOf(id), func(protocol.ID) []byte { return []byte{0xff} })
			}
			return nil
		}))
		require.Equal(t, sampleQueued-1, deliver(t, s))
		require.Equal(t, store.Record{ID: badHistory}, record(t, s, badHistory))
		places, givenUp := listedDamage(s)
		require.Contains(t, places, bad.String())
		require.Contains(t, places, badHistory.String())
		require.Equal(t, 1, givenUp)
		require.NoError(t, s.Close())

		report, err := Verify(t.Context(), "data", Options{FS: fs})
		require.NoError(t, err)
		require.Contains(t, fmt.Sprint(report.Damage), badHistory.String())
		_, err = Repair(t.Context(), "data", "copy", Options{FS: fs})
		require.NoError(t, err)
		report, err = Verify(t.Context(), "copy", Options{FS: fs})
		require.NoError(t, err)
		require.Empty(t, report.Damage)
	})
}

func TestAScheduledMessageThatCannotBeDecodedLeavesItsQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, scheduled := open(t, "data", smallDisk()), store.Place{Stage: message.Waiting, Queue: store.TimedPrefix + "later", Wake: 5}
		commit(t, s, created(1, scheduled, "bad"), created(2, scheduled, "good"))
		require.NoError(t, s.write(t.Context(), 0, func(e *engine, _ *view) error {
			e.draft.writePage(bodyTable, 0, bitOf(1), func(protocol.ID) []byte { return []byte{0xff} })
			return nil
		}))
		due, _, err := s.Begin(t.Context()).Due(5, 10)
		require.NoError(t, err)
		require.Len(t, due, 1)
		queues, err := s.Queues(t.Context())
		require.NoError(t, err)
		require.Equal(t, []store.QueueStat{{Queue: scheduled.Queue, Depth: 1, Oldest: 2}}, queues)
		require.EqualValues(t, 1, store.GivenUp(s.Damage()))
	})
}

func TestOtherFilesInTheFolderAreNeitherCheckedNorRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := samples(t)[pebblefiles.Stopped].with(t, "", nil)
		others := []string{"shortwire.log", "._000005.sst", "MANIFEST-000001.bak"}
		for _, content := range []string{"one", "and another"} {
			for _, name := range others {
				require.NoError(t, pebblefiles.Folder{FS: fs, Dir: "data"}.Write(name, []byte(content)))
			}
			require.NoError(t, open(t, "data", fs).Close())
			require.Subset(t, filesOf(t, fs, "data").names(), others)
		}
	})
}
